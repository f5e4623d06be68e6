import type { Assembly } from '@ms/assembly';
import type { AssemblyOptions } from '@ms/timing';

/** Options of {@link tuneAssembly}. */
export interface TuneAssemblyOptions extends Omit<AssemblyOptions, 'expansion' | 'isSafe'> {
  /** The work that the search may do, as a multiple of the usual. */
  readonly effort?: number;
  readonly seed?: number;
  /** Leaves each block alone in which llc's comments show a scheduling hint, or inline assembly. */
  readonly keepsHints?: boolean;
  readonly keepsInlineAssembly?: boolean;
}

/** The options for another version of the input. Those that name lines follow their loops and branches. */
export function optionsFor(version: Assembly, input: Assembly, options: AssemblyOptions): AssemblyOptions {
  const moved = (byLine: ReadonlyMap<number, number> | undefined, marksOf: (of: Assembly) => Map<string, number>) => {
    if (byLine === undefined) return undefined;
    const now = marksOf(version);
    const lines = new Map([...marksOf(input)].map(([mark, line]) => [line, now.get(mark)]));
    return new Map([...byLine].flatMap(([line, value]) => (lines.get(line) ? [[Number(lines.get(line)), value]] : [])));
  };
  const headers = ({ functions }: Assembly): Map<string, number> =>
    new Map(functions.flatMap(({ name, blocks }) => blocks.map(({ line }, at) => [`${name} ${at}`, line])));
  const branches = ({ functions }: Assembly): Map<string, number> => {
    const marks = new Map<string, number>();
    for (const { name, blocks } of functions) {
      for (const { mnemonic, operands, line } of blocks.flatMap(({ statements }) => statements.slice(-1))) {
        let mark = `${name} ${mnemonic} ${operands}`;
        while (marks.has(mark)) mark += '+';
        marks.set(mark, line);
      }
    }
    return marks;
  };
  return {
    ...options,
    tripsByLine: moved(options.tripsByLine, headers),
    branches: moved(options.branches, branches),
    isSafe: true,
    ranges: false,
  };
}

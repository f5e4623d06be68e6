// Versions of single functions, which the tuning loop ranks one by one and then puts into one file.
import { AssemblyError, proveAssembly } from '@ms/assembly';
import type { AssemblyFunction } from '@ms/assembly/internal';
import { type FunctionTiming, timeAssembly } from '@ms/timing';
import { addressTakenIn, Draft } from './draft.js';
import { FunctionSearch } from './function.js';
import { optionsFor, type TuneAssemblyOptions } from './options.js';
import type { Pool } from './rename.js';
import { declareRegisters, ownRegisters, sharedCountWarnings } from './rewrite.js';
import { oneTripFewer, withLongRun } from './rotate.js';
import { tuneAssembly } from './tune.js';

/** The code of a function, as plain data. */
export interface Version {
  /** From its first instruction to its last. */
  readonly code: string;
  readonly registers: Pool;
  /** By their places among its loops. */
  readonly rotated: readonly number[];
}

/** What to make of a function: a version as it is, the best that a search finds from it, or one near to it. */
export interface Wish {
  /** By default the input's. */
  readonly from?: Version;
  readonly change?: 'search' | 'vary';
}

export interface MadeFunction {
  readonly fn: AssemblyFunction;
  /** Undefined for the input's. */
  readonly version: Version | undefined;
  readonly timing: FunctionTiming;
  /** Why a search has left it as it was. */
  readonly kept?: string;
}

function extentOf({ blocks }: AssemblyFunction): [first: number, last: number] {
  const ends = blocks.flatMap(({ statements }) => [statements[0].line, statements[statements.length - 1].line]);
  return [ends.reduce((a, b) => Math.min(a, b)) - 1, ends.reduce((a, b) => Math.max(a, b)) - 1];
}

const codeOf = ({ lines, subject: { fn } }: Draft, [first, last] = extentOf(fn)): string =>
  lines.slice(first, last + 1).join('\n');

/** The functions in which another text of a file differs from the input. */
export function versionsIn(text: string, input: string, options: TuneAssemblyOptions): Map<string, Version> {
  const [drafts, own] = [text, input].map((each) => Draft.all(each, options));
  return new Map(
    drafts
      .filter((draft, at) => codeOf(draft) !== codeOf(own[at]))
      .map((draft) => [
        draft.subject.fn.name,
        { code: codeOf(draft), registers: ownRegisters(draft.subject), rotated: [] },
      ]),
  );
}

function combined(drafts: readonly Draft[], wishes: ReadonlyMap<string, Wish>): string {
  const lines: (string | undefined)[] = [...drafts[0].lines];
  let isChanged = false;
  for (const { subject } of drafts) {
    const version = wishes.get(subject.fn.name)?.from;
    if (version === undefined) continue;
    const [first, last] = extentOf(subject.fn);
    lines.fill(undefined, first, last + 1)[first] = version.code;
    if (version.registers.vgprs > ownRegisters(subject).vgprs) declareRegisters(lines, subject.fn, version.registers);
    isChanged = true;
  }
  return isChanged ? drafts[0].repaired(lines) : drafts[0].text;
}

/**
 * Makes one text of a safe input, and times it as `first` was. Throws an `AssemblyError` unless it is proved to do what
 * the input does.
 */
export function makeVersions(
  input: string,
  wishes: ReadonlyMap<string, Wish>,
  options: TuneAssemblyOptions,
  first?: ReadonlyMap<string, FunctionTiming>,
): { text: string; functions: MadeFunction[]; warnings: readonly string[] } {
  const drafts = Draft.all(input, options);
  const [{ assembly: given }] = drafts;
  const named = (change: Wish['change']): string[] =>
    [...wishes].flatMap(([name, wish]) => (wish.change === change ? name : []));
  const rotated = new Map([...wishes].map(([name, { from }]) => [name, from?.rotated ?? []]));
  const timedAs = (draft: Draft): TuneAssemblyOptions => {
    const all = optionsFor(draft.assembly, given, options);
    if (first === undefined) return all;
    const trips = [...first].map(([name, { loops }]) => [name, oneTripFewer(loops, rotated.get(name) ?? [])] as const);
    return { ...all, trips: undefined, tripsByLine: undefined, tripsByFunction: new Map(trips) };
  };
  let text = combined(drafts, wishes);
  const reasons = new Map<string, string | undefined>();
  if (named('search').length > 0) {
    const tuned = tuneAssembly(text, { ...timedAs(new Draft(text, options)), function: named('search') });
    text = tuned.text;
    for (const { name, kept, rotated: own = [] } of tuned.functions) {
      reasons.set(name, kept);
      rotated.set(name, own);
    }
  }
  for (const name of addressTakenIn(input, options) === undefined ? named('vary') : []) {
    const draft = new Draft(text, options);
    text = new FunctionSearch(text, draft.assembly, { ...timedAs(draft), function: name }).vary();
  }
  const versions = text === input ? new Map<string, Version>() : versionsIn(text, input, options);
  if (versions.size > 0) {
    const changed = { ...options, function: [...versions.keys()] };
    const [wrong] = proveAssembly({ ...changed, text: input }, { ...changed, file: 'the result', text }).differences;
    if (wrong) throw new AssemblyError(`the new order cannot be proved: ${wrong.message}`);
  }
  const result = new Draft(text, options);
  const { functions, warnings } = timeAssembly(result.assembly, { ...timedAs(result), doubts: true });
  return {
    text,
    warnings: [...warnings, ...sharedCountWarnings(input, options.file)],
    functions: functions.map((timing) => {
      const { name } = timing;
      const [version, loops] = [versions.get(name), rotated.get(name) ?? []];
      return {
        fn: result.assembly.functions.find((fn) => fn.name === name) as AssemblyFunction,
        version: version && { ...version, rotated: loops },
        timing: withLongRun(timing, loops),
        kept: reasons.get(name),
      };
    }),
  };
}

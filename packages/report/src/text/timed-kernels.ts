// What `ms time` says: of a few kernels in full, of two versions side by side, and of many in one table.
import type { FunctionTiming, LoopTiming } from '@ms/timing';
import { changeText, compareLoops, describeLoop, describeResidency, LIMITERS, percent } from './clocks.js';
import { clocksText, count, indent, table } from './words.js';

export interface TimedKernel extends FunctionTiming {
  readonly file: string;
  readonly cpu: string;
  readonly demangled: string;
  /** As much of that as tells it from the others. */
  readonly shortName: string;
}

export function describeKernel({ file, shortName, cpu, waves, residency, clocks, loops }: TimedKernel): string[] {
  return [
    `${file}: ${shortName} on ${cpu}`,
    ...indent([
      describeResidency(residency) + (waves === residency.waves ? '' : `; timed with ${waves}`),
      `${clocks} clocks from start to end${loops.length > 0 ? ", with each loop's trips" : '; it has no loop'}`,
      ...loops.flatMap((loop) => ['', ...describeLoop(loop)]),
    ]),
    '',
  ];
}

/** Functions pair by name and, in a file for several, by processor; or with each other if each side has only one. */
export function compareKernels(
  before: readonly TimedKernel[],
  after: readonly TimedKernel[],
): { lines: string[]; alone: TimedKernel[] } {
  const partnerOf = ({ name, cpu }: TimedKernel, others: readonly TimedKernel[]): TimedKernel | undefined => {
    const namesakes =
      before.length === 1 && after.length === 1 ? others : others.filter((other) => other.name === name);
    return namesakes.find((other) => other.cpu === cpu) ?? namesakes[0];
  };
  const alone = [...before.filter((fn) => !partnerOf(fn, after)), ...after.filter((fn) => !partnerOf(fn, before))];
  const pairs = before.flatMap((old) => {
    const now = partnerOf(old, after);
    if (now === undefined) return [];
    const waves = `${old.waves} → ${count(now.waves, 'wave')}`;
    const clocks = `${old.clocks} → ${now.clocks} clocks from start to end (${changeText(old.clocks, now.clocks)})`;
    return [
      `${old.shortName}: ${old.file} → ${now.file}`,
      ...indent([`${waves}, ${clocks}`, ...compareLoops(old, now)]),
      '',
    ];
  });
  return { lines: [...pairs, ...alone.flatMap(describeKernel)], alone };
}

/** Triton names each kernel's folder by a long hash, of which the start is enough. */
const TRITON_HASH = /(?<=(?:^|\/)[A-Z2-7]{8})[A-Z2-7]{44}(?=\/)|(?<=(?:^|\/)[\da-f]{8})[\da-f]{56}(?=\/)/;

/** The paths without the folders that they share. */
function shortPaths(paths: readonly string[]): string[] {
  let shared = paths[0].slice(0, paths[0].lastIndexOf('/') + 1);
  for (const path of paths) while (!path.startsWith(shared)) shared = shared.replace(/[^/]*\/$/, '');
  return paths.map((path) => path.slice(shared.length).replace(TRITON_HASH, '*'));
}

const timeIn = ({ clocks, weight }: LoopTiming): number => clocks * weight;

/** One row for each kernel, the slowest first, with the innermost loop in which it spends most. */
export function rankKernels(kernels: readonly TimedKernel[]): string[] {
  const ranked = kernels.toSorted((a, b) => b.clocks - a.clocks);
  const files = shortPaths(ranked.map(({ file }) => file));
  const rows = ranked.map(({ shortName, cpu, waves, residency, clocks, loops }, at) => {
    const [loop] = loops.filter(({ isInnermost }) => isInnermost).sort((a, b) => timeIn(b) - timeIn(a));
    return [
      ...[clocks, waves, LIMITERS[residency.limiter].replace('the ', '')],
      ...(loop ? [clocksText(loop.clocks), clocksText(loop.floor), percent(loop.matrixUse)] : ['-', '-', '-']),
      ...[Object.keys(loop?.stalls ?? {})[0] ?? '-', cpu, shortName, files[at]],
    ];
  });
  const heading = [
    'clocks',
    'waves',
    'limit',
    'main loop',
    'floor',
    'matrix',
    'largest stall',
    'processor',
    'function',
    'file',
  ];
  const isShown = (column: number): boolean =>
    !['processor', 'file'].includes(heading[column]) || rows.some((row) => row[column] !== rows[0][column]);
  const cells = [heading, ...rows].map((row) => row.filter((_, column) => isShown(column)));
  return [
    `${count(ranked.length, 'function')}${isShown(heading.indexOf('processor')) ? '' : ` on ${ranked[0].cpu}`}, the slowest first`,
    ...indent(table(cells, [2, 6, 7, 8, 9])),
    '',
  ];
}

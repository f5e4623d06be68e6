// What `ms time` says: of a few kernels in full, of two versions side by side, and of many in one table.
import { equalWork, type FunctionTiming } from '@ms/timing';
import { mainLoopOf, type TracedFunction, type TracedLoop, type WorkUnit } from '@ms/timing/internal';
import {
  changeText,
  compareLoops,
  describeLoop,
  describeResidency,
  LIMITERS,
  launchSentences,
  percent,
} from './clocks.js';
import { clocksText, count, indent, table } from './words.js';

export interface TimedKernel extends FunctionTiming, Partial<Pick<TracedFunction, 'measured' | 'fitted'>> {
  readonly loops: readonly TracedLoop[];
  readonly file: string;
  readonly cpu: string;
  readonly demangled: string;
  /** As much of that as tells it from the others. */
  readonly shortName: string;
}

export interface Versions {
  readonly ranked: readonly { readonly kernel: TimedKernel; readonly relative?: number }[];
  /** One of these two. */
  readonly by?: WorkUnit;
  readonly refusal?: string;
}

export function describeKernel(kernel: TimedKernel): string[] {
  const { file, shortName, cpu, waves, residency, clocks, loops, measured, fitted } = kernel;
  return [
    `${file}: ${shortName} on ${cpu}`,
    ...indent([
      measured === undefined
        ? describeResidency(residency) + (waves === residency.waves ? '' : `; timed with ${waves}`)
        : `${count(waves, 'wave')} per SIMD, in workgroups of ${residency.workgroupSize}`,
      measured === undefined
        ? `${clocks} clocks from start to end${loops.length > 0 ? ", with each loop's trips" : '; it has no loop'}`
        : `${measured} clocks from start to end as measured, and ${fitted} as fitted`,
      ...launchSentences(kernel),
      ...loops.flatMap((loop) => ['', ...describeLoop(loop)]),
    ]),
    '',
  ];
}

const WORK: Record<WorkUnit, string> = {
  launch: 'the whole grid',
  wave: 'the whole kernel, taking each wave to do the same work',
  tile: "the same tile, which is one workgroup's work",
  products: 'the same matrix operations',
};

/** Two versions of a function. `work` has a `refusal` where they cannot be compared. */
export interface KernelPair {
  readonly before: TimedKernel;
  readonly after: TimedKernel;
  readonly work: ReturnType<typeof equalWork>;
}

function workOf(versions: readonly TimedKernel[], hasDevices = false): KernelPair['work'] {
  const cpus = [...new Set(versions.map(({ cpu }) => cpu))];
  if (cpus.length === 1 || hasDevices) return equalWork(versions);
  return { refusal: `they are for ${cpus.join(' and ')}; to compare their times, name each GPU with --device A,B` };
}

/** Functions pair by name and, in a file for several, by processor; or with each other if each side has only one. */
export function pairKernels(
  before: readonly TimedKernel[],
  after: readonly TimedKernel[],
  hasDevices: boolean,
): { pairs: KernelPair[]; alone: TimedKernel[] } {
  const partnerOf = ({ name, cpu }: TimedKernel, others: readonly TimedKernel[]): TimedKernel | undefined => {
    const namesakes =
      before.length === 1 && after.length === 1 ? others : others.filter((other) => other.name === name);
    return namesakes.find((other) => other.cpu === cpu) ?? namesakes[0];
  };
  const alone = [...before.filter((fn) => !partnerOf(fn, after)), ...after.filter((fn) => !partnerOf(fn, before))];
  const pairs = before.flatMap((old) => {
    const now = partnerOf(old, after);
    return now ? { before: old, after: now, work: workOf([old, now], hasDevices) } : [];
  });
  return { pairs, alone };
}

export function describePair({ before, after, work }: KernelPair): string[] {
  if ('refusal' in work) return [];
  const main = [before, after].map((fn) => mainLoopOf(fn)?.measured);
  const devices =
    before.device.name === after.device.name ? '' : `, in time on ${before.device.name} → ${after.device.name}`;
  const facts = [
    `${before.waves} → ${count(after.waves, 'wave')}, ${before.clocks} → ${after.clocks} clocks from start to end`,
    `${changeText(work.costs[0], work.costs[1])} for ${WORK[work.by]}${devices}`,
    ...(main.includes(undefined) ? [] : [`measured in the main loop: ${main.join(' → ')} clocks per iteration`]),
    ...[before, after].flatMap((fn) => launchSentences(fn).map((sentence) => `${fn.file}: ${sentence}`)),
  ];
  return [
    `${before.shortName}: ${before.file} → ${after.file}`,
    ...indent([...facts, ...compareLoops(before, after, undefined, work.costOf)]),
    '',
  ];
}

/** Functions of one name and processor, as from a run of Triton's autotuner, each with its cost over the least. */
export function versionsOf(kernels: readonly TimedKernel[]): Versions[] {
  const groups = new Map<string, TimedKernel[]>();
  for (const fn of kernels) if (!groups.get(`${fn.name} ${fn.cpu}`)?.push(fn)) groups.set(`${fn.name} ${fn.cpu}`, [fn]);
  return [...groups.values()].flatMap((versions): Versions | [] => {
    if (versions.length === 1) return [];
    const work = equalWork(versions);
    if ('refusal' in work) return { ranked: versions.map((kernel) => ({ kernel })), refusal: work.refusal };
    const ranked = versions.map((kernel, at) => ({ kernel, relative: work.costs[at] / Math.min(...work.costs) }));
    return { ranked: ranked.sort((a, b) => a.relative - b.relative), by: work.by };
  });
}

export function describeVersions({ ranked, by, refusal }: Versions): string[] {
  const heading = `${ranked.length} versions of ${ranked[0].kernel.shortName} on ${ranked[0].kernel.cpu}`;
  if (by === undefined) return [`${heading} are not ranked, as ${refusal}.`, ''];
  const files = shortPaths(ranked.map(({ kernel }) => kernel.file));
  const rows = ranked.map(({ kernel, relative = 1 }, at) => {
    const { waves, residency, spills = 0, matrixUse = 0 } = { ...mainLoopOf(kernel), ...kernel };
    return [
      relative.toFixed(2),
      waves,
      residency.workgroupSize,
      residency.ldsBytes,
      percent(matrixUse),
      spills,
      files[at],
    ];
  });
  return [
    `${heading}, the fastest first, for ${WORK[by]}`,
    ...indent(table([['time', 'waves', 'workgroup', 'LDS', 'matrix', 'spills', 'file'], ...rows], [6])),
    '',
  ];
}

/** Triton names each kernel's folder by a long hash, of which the start is enough. */
const TRITON_HASH = /(?<=(?:^|\/)[A-Z2-7]{8})[A-Z2-7]{44}(?=\/)|(?<=(?:^|\/)[\da-f]{8})[\da-f]{56}(?=\/)/;

/** The paths without the folders that they share. */
function shortPaths(paths: readonly string[]): string[] {
  let shared = paths[0].slice(0, paths[0].lastIndexOf('/') + 1);
  for (const path of paths) while (!path.startsWith(shared)) shared = shared.replace(/[^/]*\/$/, '');
  return paths.map((path) => path.slice(shared.length).replace(TRITON_HASH, '*'));
}

/** One row for each kernel, the slowest first, with the innermost loop in which it spends most. */
export function rankKernels(kernels: readonly TimedKernel[]): string[] {
  const ranked = kernels.toSorted((a, b) => b.clocks - a.clocks);
  const files = shortPaths(ranked.map(({ file }) => file));
  const rows = ranked.map(({ shortName, cpu, waves, residency, clocks, loops }, at) => {
    const loop = mainLoopOf({ loops });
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

// The words for what @ms/timing estimates.

import type { Residency } from '@ms/regpressure';
import { type FunctionTiming, type LoopTiming, pairLoops, type Unit } from '@ms/timing';
import type { TracedLoop, Unknown } from '@ms/timing/internal';
import { describeMeasured, lendingSentences } from './measured.js';
import { clocksText, count, indent, shortened, table } from './words.js';

const UNITS: Record<Unit, string> = {
  matrix: 'the matrix pipe',
  vector: 'the vector unit',
  transcendental: 'the transcendental unit',
  scalar: 'the scalar unit',
  lds: 'the LDS',
  memory: 'the path to memory',
  bandwidth: "the device's bandwidth",
  issue: "the waves' issue slots",
};

export const LIMITERS: Record<Residency['limiter'], string> = {
  hardware: 'the hardware',
  'workgroup-size': 'the workgroup size',
  lds: 'LDS',
  'waves-per-eu': 'amdgpu-waves-per-eu',
  vgprs: 'VGPRs',
  sgprs: 'SGPRs',
  grid: 'the grid',
};

const UNKNOWNS: Record<Unknown, string> = {
  memory: 'how often the caches hit',
  lds: 'LDS bank conflicts',
  queues: 'how deep the queues are',
  branches: 'which way its branches go',
};

const WAITS_SHOWN = 5;

export const percent = (share: number): string => `${Math.round(100 * share)}%`;

export function changeText(before: number, after: number): string {
  const change = before === after ? 0 : (100 * (after - before)) / before;
  return `${change > 0 ? '+' : ''}${change.toFixed(1)}%`;
}

export function describeResidency({ waves, limiter, workgroupSize, ldsBytes }: Residency): string {
  const launch = `workgroups of ${workgroupSize} with ${ldsBytes} bytes of LDS`;
  return `${count(waves, 'resident wave')} per SIMD, limited by ${LIMITERS[limiter]} (${launch})`;
}

/** The price of another wave, if one can be had. `vector` is what to call a vector register. */
export function nextWaveSentences({ nextWave }: Residency, vector: string): string[] {
  const toShed = [
    nextWave?.ldsBytes ? `${count(nextWave.ldsBytes, 'byte')} of LDS` : '',
    nextWave?.vgprs ? count(nextWave.vgprs, vector) : '',
    nextWave?.sgprs ? count(nextWave.sgprs, 'SGPR') : '',
  ].filter(Boolean);
  return toShed.length > 0 ? [`For another wave, shed ${toShed.join(' and ')}.`] : [];
}

/** A source line without its folders. */
const place = (source: string): string => source.replace(/.*[/\\]/, '');

export function rangeText({ range = [0, 0], spannedBy }: LoopTiming): string {
  return `${range.map(clocksText).join(' to ')}${spannedBy ? `, mostly by ${UNKNOWNS[spannedBy]}` : ''}`;
}

/** What the grid and a trace add to a function's figures. */
export function launchSentences({ microseconds, device, lent }: FunctionTiming): string[] {
  const time =
    microseconds === undefined
      ? []
      : [`Its grid takes ${microseconds} microseconds on ${device.name} at ${device.megahertz} MHz.`];
  return [...time, ...(lent ? lendingSentences(lent) : [])];
}

function tripsText({ trips, tripsFrom, measuredTrips }: TracedLoop): string {
  if (measuredTrips !== undefined) return `${measuredTrips} in the trace`;
  return `${Number(trips.toFixed(1))}, ${{ given: 'as given', code: 'by the code', assumed: 'assumed' }[tripsFrom]}`;
}

function causeText({ cause, on }: LoopTiming['waits'][number]): string {
  if (on === undefined) return cause;
  const details = [on.text.split(' ')[0], on.source && place(on.source)].filter(Boolean).join(', ');
  return `${cause}: line ${on.line} (${details})${on.wave === 'other' ? ' of another wave' : ''}`;
}

function drainSentences({ line, drains }: LoopTiming['waits'][number]): string[] {
  if (drains === undefined) return [];
  const prefetches = drains === 1 ? 'a prefetch' : `${drains} prefetches`;
  return [
    `The wait at line ${line} also drains ${prefetches} into LDS, as loads return in order. Issue its own load first.`,
  ];
}

export function describeLoop(loop: TracedLoop): string[] {
  const { line, depth, clocks, floor, busiestUnit, matrixUse, stalls, waits, spills } = loop;
  const contents = [
    count(loop.instructions, 'instruction'),
    loop.matrixInstructions > 0 && `${loop.matrixInstructions} on the matrix pipe`,
    spills > 0 && `${spills} for spills`,
    loop.accumulatorMoves > 0 && count(loop.accumulatorMoves, 'accumulator move'),
    !loop.isInnermost && 'and the loops inside it',
  ];
  const causes = Object.entries(stalls).map(([cause, time]) => `${cause} ${clocksText(time)}`);
  const facts = [
    ['clocks', `${clocksText(clocks)} per iteration`],
    ...(loop.range ? [['range', rangeText(loop)]] : []),
    ['floor', `${clocksText(floor)}, set by ${UNITS[busiestUnit]}`],
    ...(matrixUse > 0 ? [['matrix use', percent(matrixUse)]] : []),
    ['stalls', causes.join(', ') || 'none'],
    ...(loop.range ? [['trips', tripsText(loop)]] : []),
    ...(loop.partner ? [['assumed', `half of each workgroup runs the loop at line ${loop.partner} meanwhile`]] : []),
    ...loop.assumedBranches.map(({ line, saves }) => [
      'assumed',
      `the branch at line ${line} goes the longer way; the other saves ${percent(saves)} of the work (see --branch)`,
    ]),
  ];
  const hasSources = waits.some(({ source }) => source);
  const waiting = waits
    .slice(0, WAITS_SHOWN)
    .map((wait) => [
      ...[wait.line, clocksText(wait.clocks), shortened(wait.text), causeText(wait)],
      ...(hasSources ? [wait.source ? place(wait.source) : '-'] : []),
    ]);
  const heading = ['line', 'waits', 'instruction', 'for', ...(hasSources ? ['source'] : [])];
  return [
    `Loop at line ${line}, depth ${depth}: ${contents.filter(Boolean).join(', ')}`,
    ...indent(table(facts, [0, 1])),
    ...(waiting.length > 0 ? indent(table([heading, ...waiting], [2, 3, 4])) : []),
    ...indent(waits.slice(0, WAITS_SHOWN).flatMap(drainSentences)),
    ...indent(describeMeasured(loop)),
  ];
}

export function floorSentence({ floor, busiestUnit, matrixUse }: LoopTiming): string {
  const use = matrixUse > 0 ? ` The matrix pipe works ${percent(matrixUse)} of the time.` : '';
  return `The floor is ${clocksText(floor)}, set by ${UNITS[busiestUnit]}.${use}`;
}

/** One row for each loop. */
export function loopTable(loops: readonly LoopTiming[]): string[] {
  const rows = loops.map(({ line, depth, clocks, floor, matrixUse, stalls }) => [
    ...[line, depth, clocksText(clocks), clocksText(floor), percent(matrixUse)],
    Object.keys(stalls)[0] ?? '-',
  ]);
  return table([['loop at line', 'depth', 'clocks', 'floor', 'matrix use', 'largest stall'], ...rows], [5]);
}

/** Two versions of a function's loops side by side. The change is of `costOf`. */
export function compareLoops(
  before: Pick<FunctionTiming, 'loops'>,
  after: Pick<FunctionTiming, 'loops'>,
  isShown: (loop: LoopTiming) => boolean = () => true,
  costOf: (version: number, loop: LoopTiming) => number = (_, { clocks }) => clocks,
): string[] {
  const hasMoves = [...before.loops, ...after.loops].some((loop) => isShown(loop) && loop.accumulatorMoves > 0);
  const rows = pairLoops(before.loops, after.loops)
    .filter((pair) => pair.some((loop) => loop && isShown(loop)))
    .map(([old, now]) => {
      const both = (text: (loop: LoopTiming) => string | number): string =>
        `${old ? text(old) : '-'} → ${now ? text(now) : '-'}`;
      return [
        ...[both(({ line }) => line), (old ?? now)?.depth ?? 0, both(({ clocks }) => clocksText(clocks))],
        old && now && Number.isFinite(costOf(0, old) + costOf(1, now))
          ? changeText(costOf(0, old), costOf(1, now))
          : '',
        ...[both(({ floor }) => clocksText(floor)), both(({ matrixUse }) => percent(matrixUse))],
        both(({ spills }) => spills),
        ...(hasMoves ? [both(({ accumulatorMoves }) => accumulatorMoves)] : []),
      ];
    });
  const heading = ['loop at line', 'depth', 'clocks', 'change', 'floor', 'matrix use', 'spills'];
  return rows.length > 0 ? table([[...heading, ...(hasMoves ? ['accumulator moves'] : [])], ...rows], []) : [];
}

import type { Ranked, Tuned, TunedFunction, TuneProgress } from '@ms/driver';
import { gcnSubtarget } from '@ms/machine-model';
import { compareLoops, count, joinLines } from '@ms/report/internal';
import { residentOf } from '@ms/search/internal';
import type { LoopTiming } from '@ms/timing';
import { isHot } from '@ms/timing/internal';
import { formatTable } from '../table.js';

/** A loop whose floor is this share of its clocks has nothing left to gain. */
const AT_FLOOR = 0.95;

/** A column is shown if a function has a figure for it. */
const COLUMNS: [string, (it: Ranked) => number | string | undefined][] = [
  ['VGPRs', (it) => it.vgprs],
  ['SGPRs', (it) => it.sgprs],
  ['spills', (it) => it.spills],
  ['accumulator moves', (it) => it.accumulatorMoves],
  ['vsetvli', (it) => it.vsetvlis],
  ['waves', (it) => (it.vgprs === undefined ? undefined : (residentOf(it) ?? '-'))],
  ['clocks', (it) => (it.vgprs === undefined ? undefined : it.cycles)],
  ['cycles', (it) => (it.vgprs === undefined ? it.cycles : undefined)],
  ['measured', (it) => it.measured && Number(it.measured.toPrecision(6))],
];

const isLlvm = ({ scheduler }: Ranked): boolean => scheduler.startsWith('llc:');

const percent = (ratio: number): string => `${ratio > 1 ? '+' : ''}${(100 * (ratio - 1)).toFixed(1)}%`;

function nameOf({ scheduler, aids = {}, isReordered }: Ranked): string {
  const { renumber, leastWaves, accumulators, dropHints, pipelined } = aids;
  const used = [
    renumber && 'renumbered',
    leastWaves && `registers held to ${count(leastWaves, 'wave')}`,
    accumulators && `accumulators in ${accumulators === 'agprs' ? 'AGPRs' : 'VGPRs'}`,
    dropHints && 'no hints',
    pipelined && 'pipelined',
  ].filter(Boolean);
  return isReordered ? `${scheduler}, then its assembly` : scheduler + (used.length > 0 ? ` (${used.join(', ')})` : '');
}

function dataOf({ scheduler, aids, longRun, loops, vgprs = 0, sgprs = 0, ...figures }: Ranked): object {
  return { vgprs, sgprs, ...figures, clocks: figures.cycles, loops: loops?.map(({ waits, ...loop }) => loop) };
}

/** For `--json`. */
export function summarize(tuned: Tuned, top: readonly string[] | undefined): unknown {
  const { candidates, failures, interrupted, measurement, baselineWins } = tuned;
  const functions = tuned.functions.map(
    ({ name, notes, baseline, llc, ms, loops, unmetHints, withoutHints, ranked }) => ({
      name,
      scheduler: ms.scheduler,
      aids: ms.aids,
      baseline: baseline && dataOf(baseline),
      llc: dataOf(llc),
      ms: dataOf(ms),
      loops,
      notes,
      unmetHints,
      withoutHints: withoutHints && dataOf(withoutHints),
      ranked: ranked?.map((it) => ({ scheduler: it.scheduler, aids: it.aids, ...dataOf(it) })),
    }),
  );
  const goal = measurement ? 'measured' : tuned.goal;
  return { version: 1, goal, candidates, failures, interrupted, top, baselineWins, measurement, functions };
}

/** One line on the candidates so far, and on the first kernel's best. */
export function formatProgress(progress: TuneProgress): string {
  const compiled = `${progress.candidates} compiled`;
  if (progress.stage !== 'building') {
    return `${progress.stage}: ${compiled}, ${progress.timings} timings, ${progress.gains} times a new best`;
  }
  const { functions, failures } = progress;
  const { name, best } = functions.find(({ plain }) => plain.waves !== undefined) ?? functions[0];
  const { spills, cycles, vgprs } = best.figures;
  const waves = residentOf(best.figures);
  const time = vgprs === undefined ? `${cycles} cycles` : `${waves ? `${count(waves, 'wave')}, ` : ''}${cycles} clocks`;
  return `${compiled}${failures.length > 0 ? ` (${failures.length} dropped)` : ''}; best for ${name}: ${count(spills, 'spill')}, ${time}`;
}

function wavesText(
  wanted: number,
  { cpu = '', features, triple }: Tuned['target'],
  { name, ms }: TunedFunction,
): string {
  const { vgprs = 0, sgprs = 0, spills } = ms;
  const waves = residentOf(ms);
  if (waves === undefined) return '';
  if (waves >= wanted && spills === 0) return `${name}: reached ${count(wanted, 'wave')} without spills.\n`;
  const subtarget = gcnSubtarget(cpu, features, triple);
  const obstacles = [
    spills > 0 && `${spills} spills remain`,
    wanted > subtarget.maxWaves && `${cpu} holds at most ${subtarget.maxWaves}`,
    wanted <= subtarget.maxWaves &&
      subtarget.wavesWithVgprs(vgprs) < wanted &&
      `${wanted} need ${vgprs - subtarget.maxVgprs(wanted)} VGPRs fewer`,
    wanted <= subtarget.maxWaves && subtarget.wavesWithSgprs(sgprs) < wanted && `${sgprs} SGPRs are too many`,
  ].filter(Boolean);
  const reason = obstacles.join(', and ') || "registers are not the limit; 'ms stats' says what is";
  return `${name}: asked for ${count(wanted, 'wave')} without spills, and reached ${waves}: ${reason}.\n`;
}

function rowsOf(
  { name, baseline, llc, best, ms, ranked }: TunedFunction,
  columns: typeof COLUMNS,
): (string | number)[][] {
  const rival = ranked?.find(isLlvm);
  const isShown = rival !== undefined && !isLlvm(best) && nameOf(rival) !== 'llc:default';
  return [
    baseline,
    llc,
    isShown ? rival : undefined,
    best.scheduler === 'input' ? undefined : best,
    ms.isReordered ? ms : undefined,
  ].flatMap((it) => {
    if (it === undefined) return [];
    return [[name, it === llc && isLlvm(it) ? 'llc' : nameOf(it), ...columns.map(([, of]) => of(it) ?? '-')]];
  });
}

function loopsText({ name, baseline, llc, ms }: TunedFunction): string {
  const before = baseline ?? llc;
  const isShown = (loop: LoopTiming): boolean => isHot(loop, before.cycles);
  const table = compareLoops({ loops: before.loops ?? [] }, { loops: ms.loops ?? [] }, isShown);
  const heading = `Hot loops of ${name}, ${isLlvm(before) ? 'llc' : before.scheduler} → ${ms.scheduler}:`;
  const bound = (ms.loops ?? [])
    .filter((loop) => isShown(loop) && loop.busiestUnit === 'bandwidth' && loop.floor >= AT_FLOOR * loop.clocks)
    .map(
      ({ line }) => `The loop at line ${line} is bound by the bandwidth of memory, so no order will make it faster.`,
    );
  return table.length === 0 ? '' : joinLines(['', heading, ...table, ...bound, ...doubtSentences(before, ms)]);
}

function doubtSentences({ longRun: before }: Ranked, { longRun: after }: Ranked): string[] {
  const ratios = after?.map((clocks, at) => clocks / (before?.[at] ?? Number.NaN)) ?? [];
  if (!ratios.some((ratio) => ratio > 0 && ratio !== 1)) return [];
  const span = [Math.min(...ratios), Math.max(...ratios)].map(percent).join(' to ');
  return [`In a long run the change is ${span}, by how caches, bank conflicts and queues turn out.`];
}

function boundsText(functions: readonly TunedFunction[]): string {
  const rows = functions.flatMap(({ name, loops: { llc = [], ms = [] } = {} }) =>
    ms.map(({ label, cycles, resource = '-', recurrence = '-' }, at) => {
      const before = llc.length === ms.length ? llc[at].cycles : '-';
      return [name, label, `${before} → ${cycles}`, resource, recurrence];
    }),
  );
  const heading = ['function', 'loop', 'cycles', 'resource bound', 'recurrence bound'];
  return rows.length === 0 ? '' : `\nOne iteration of each innermost loop:\n${formatTable([heading, ...rows], 2)}`;
}

function hintsText({ name, ms, unmetHints, withoutHints }: TunedFunction): string {
  if (unmetHints === undefined) return '';
  const gain = withoutHints && withoutHints.cycles < ms.cycles && percent(withoutHints.cycles / ms.cycles);
  const times = (hint: string): number => unmetHints.filter((other) => other === hint).length;
  return joinLines([
    unmetHints.length === 0
      ? `${name} meets all its hints.`
      : `${name} does not do all that its hints ask ('ms explain --hints' says why):`,
    ...[...new Set(unmetHints)].map((hint) => `  ${hint}${times(hint) > 1 ? `, ${times(hint)} times` : ''}`),
    ...(gain ? [`With --ignore-hints it would take ${withoutHints.cycles} clocks (${gain}).`] : []),
    ...(withoutHints && !gain ? ['No order without its hints was faster.'] : []),
  ]);
}

function measurementText({ measurement, interrupted, functions: [{ llc }] }: Tuned): string {
  if (measurement === undefined) return '';
  const { ratio, interval, pairs, confirmed, timings, against } = measurement;
  const reference =
    against === 'baseline' ? 'the baseline' : llc.scheduler === 'input' ? 'the input' : 'a plain compile';
  const range = interval ? `95% interval ${interval.map(percent).join(' to ')}` : 'too few for an interval';
  const found =
    ratio && `The best candidate measures ${percent(ratio)} in ${pairs} fresh pairs (${range}) against ${reference}. `;
  const unconfirmed = interrupted
    ? 'No gain was confirmed before the interruption'
    : `No gain is confirmed, so ${reference} was written`;
  return `${found || ''}${confirmed ? 'The gain is confirmed' : unconfirmed}. The command ran ${count(timings, 'time')}.\n`;
}

function baselineText({ baselineWins, functions, measurement }: Tuned): string {
  if (!baselineWins) return '';
  if (functions[0].ms.scheduler !== 'baseline') {
    return 'The baseline is faster. It is not known to come from this input, so our best was written.\n';
  }
  return measurement ? '' : 'No candidate beat the baseline for every kernel, so the baseline was written.\n';
}

/** The before-and-after tables. */
export function formatSummary(tuned: Tuned): string {
  const { goal, functions, candidates, failures, target } = tuned;
  const isCpu = target.isInOrder !== undefined;
  const columns = COLUMNS.filter(([, of]) => functions.some(({ llc, best }) => (of(llc) ?? of(best)) !== undefined));
  const heading = ['function', 'scheduler', ...columns.map(([name]) => name)];
  const caveat = isCpu
    ? "Cycles are llvm-mca's estimate, with each loop counted ten times"
    : "Clocks are a model's estimate, not a GPU timing";
  return [
    formatTable([heading, ...functions.flatMap((fn) => rowsOf(fn, columns))], 2),
    ...functions.map(loopsText),
    boundsText(functions),
    '\n',
    joinLines(functions.flatMap(({ notes = [] }) => notes)),
    ...functions.map(hintsText),
    baselineText(tuned),
    !tuned.measurement && functions.every(({ ms }) => nameOf(ms) === 'llc:default')
      ? 'Nothing beat a plain compile.\n'
      : '',
    measurementText(tuned),
    ...(typeof goal === 'object' ? functions.map((fn) => wavesText(goal.waves, target, fn)) : []),
    `Candidates: ${candidates}, of which ${failures.length} failed. ${caveat}.\n`,
    ...failures.map((failure) => `  dropped: ${failure.split('\n')[0]}\n`),
  ].join('');
}

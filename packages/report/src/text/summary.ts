import { hintSentence } from '../facts/hints/index.js';
import { type HintOutcome, someLines } from '../facts/hints/outcome.js';
import type { RegionSummary, Summary } from '../facts/summary.js';
import { KIND_NAMES } from '../kinds.js';
import type { OrderCost } from '../trace/record.js';
import { compareLoops } from './clocks.js';
import { moveSentences } from './pick-sentences.js';
import { liveValues, pressureSection } from './registers.js';
import {
  causeSentence,
  change,
  cycleSentences,
  occupancySentences,
  outcomeOf,
  peakSentence,
  stallText,
} from './summary-sentences.js';
import { count, FEW, indent, joinLines, table } from './words.js';

/** A question that can be answered in detail. */
export type Topic = 'occupancy' | 'causes' | 'stages' | 'cycles' | 'moves' | 'hints';

/** A function after register allocation, as some compile left it. */
export interface FinalFigures {
  /** Whose schedule was compiled. */
  readonly scheduler: string;
  readonly waves?: number;
  readonly vgprs?: number;
  readonly sgprs?: number;
  readonly spills: number;
  readonly residentWaves?: number;
  readonly clocks?: number;
}

/** Options of {@link formatSummary}. */
export interface SummaryOptions {
  /** Answer only these, in full. By default every question gets a short answer. */
  readonly topics?: readonly Topic[];
  /** Shown beside the scheduler's own figures. */
  readonly final?: readonly FinalFigures[];
}

const SHORT_INTERLEAVE = 100;

const titleOf = ({ index, block, line, instructions, loopDepth }: RegionSummary): string =>
  `region ${index} (bb.${block}, line ${line}, ${count(instructions, 'instruction')}${loopDepth ? `, loop depth ${loopDepth}` : ''})`;

function finalLine({ scheduler, waves, residentWaves, vgprs, sgprs, spills, clocks }: FinalFigures): string {
  const resident = residentWaves === waves ? undefined : residentWaves;
  const figures = Object.entries({
    wave: waves,
    'resident wave': resident,
    VGPR: vgprs,
    SGPR: sgprs,
    spill: spills,
    clock: clocks,
  });
  const known = figures.flatMap(([noun, n]) => (n === undefined ? [] : count(n, noun)));
  return `Final code from ${scheduler}: ${known.join(', ')}.`;
}

function registersSection(
  { occupancy: facts, pressure }: Summary,
  final: readonly FinalFigures[],
  isFull: boolean,
): string[] {
  if (pressure?.length) return pressureSection(pressure, final.map(finalLine), isFull);
  if (facts === undefined) return [...(isFull ? ['Registers: no virtual ones to count'] : []), ...final.map(finalLine)];
  const { waves, inputWaves, peak, limits } = facts;
  const allowed = Object.entries(limits).map(([name, limit]) => `${name} ${limit}`);
  return [
    `Occupancy: ${count(waves, 'wave')}${inputWaves === waves ? '' : `, from ${inputWaves} in the input`}`,
    ...indent([
      ...occupancySentences(facts),
      ...final.map(finalLine),
      ...(isFull ? [`Waves that each limit allows: ${allowed.join(', ')}.`] : []),
      ...(peak ? [peakSentence(peak), ...indent(liveValues(peak, isFull))] : []),
    ]),
  ];
}

function causesSection({ causes }: Summary, isAsked: boolean): string[] {
  if (causes.length === 0) return isAsked ? ['Deciding inputs: no attribute, budget or cap bore on the order'] : [];
  return ['Deciding inputs', ...indent(causes.map((cause) => causeSentence(cause)))];
}

type Column = [heading: string, countOf: (cost: OrderCost) => number | undefined];

/** The register counts that the attempts have. */
function registerColumns({ occupancy, pressure, regions }: Summary): Column[] {
  if (occupancy?.peak === undefined) {
    return pressure?.slice(0, 2).map(({ name }) => [name, (cost) => cost.pressure?.[name] ?? 0]) ?? [];
  }
  const differs = regions.some(({ attempts }) => attempts.some((a) => a.before.judgedVgprs ?? a.after.judgedVgprs));
  const judged: Column = ['as LLVM adds them', ({ vgprs, judgedVgprs }) => judgedVgprs ?? vgprs];
  return [
    [occupancy.agprs > 0 ? 'vector registers' : 'VGPRs', ({ vgprs }) => vgprs],
    ...(differs ? [judged] : []),
    ['SGPRs', ({ sgprs }) => sgprs],
  ];
}

function stagesSection(summary: Summary, isFull: boolean): string[] {
  const { stages, regions, rematerialized, refusedMoves } = summary;
  const columns = registerColumns(summary);
  const attempts = regions.flatMap((region) => region.attempts.map((attempt) => ({ region, attempt })));
  const lines = [...new Set(stages)].flatMap((stage) => {
    const own = attempts.filter(({ attempt }) => attempt.stage === stage);
    const reverted = own.filter(({ attempt }) => attempt.reverted);
    const moved = rematerialized.filter((move) => move.stage === stage);
    const refusals = refusedMoves
      .filter((move) => move.stage === stage)
      .map((m) => `line ${m.line} (${m.opcode}) may not move to line ${m.readerLine}, because ${m.reason}`);
    const deeds = [
      own.length > 0 ? `${count(own.length, 'order')} tried, ${reverted.length} reverted` : '',
      moved.length > 0 ? `${count(moved.length, 'instruction')} moved to another region` : '',
      refusals.length > 0 ? `${count(refusals.length, 'move')} refused that llc wrongly allows` : '',
    ].filter(Boolean);
    const reverts = reverted.slice(0, FEW).map(({ region, attempt }) => `region ${region.index} ${outcomeOf(attempt)}`);
    const rows = own.map(({ region, attempt, attempt: { before, after } }) => [
      ...[region.index, `bb.${region.block}`, change(before.cycles, after.cycles)],
      ...columns.map(([, of]) => change(of(before), of(after))),
      outcomeOf(attempt),
    ]);
    const headings = ['region', 'block', 'cycles', ...columns.map(([heading]) => heading), 'outcome'];
    const details = [
      ...(rows.length > 0 ? table([headings, ...rows], [1, headings.length - 1]) : []),
      ...moved.map((m) => `line ${m.line} (${m.opcode}) left region ${m.fromRegion} for ${m.toRegion ?? 'a boundary'}`),
    ];
    return [
      `${stage}: ${deeds.join('; ') || 'changed nothing'}`,
      ...indent(isFull ? [...details, ...refusals] : [...reverts, ...refusals.slice(0, FEW)]),
    ];
  });
  return ['Stages', ...indent(lines)];
}

function picksSection({ picks }: Summary): string[] {
  const all = Object.entries(picks);
  const fired = all.filter(([, times]) => times > 0).map(([name, times]) => `${name} ${times}`);
  const idle = all.filter(([, times]) => times === 0).map(([name]) => name);
  const lines = [fired.join(', '), idle.length > 0 ? `None: ${idle.join(', ')}` : ''].filter(Boolean);
  return lines.length > 0 ? ['Picks that each heuristic decided', ...indent(lines)] : [];
}

function clocksSection({ timing, inputTiming }: Summary): string[] {
  if (timing === undefined || inputTiming === undefined) return [];
  return [
    `Clocks: an estimated ${timing.clocks} from start to end, from ${inputTiming.clocks} in the input`,
    ...indent([...(timing.caveat ? [`${timing.caveat}.`] : []), ...compareLoops(inputTiming, timing)]),
  ];
}

function cyclesSection(region: RegionSummary, isFull: boolean): string[] {
  const { cycles, inputCycles, stalls, resources, criticalPath } = region;
  const lines = [
    `An estimated ${count(cycles, 'cycle')}, from ${inputCycles} in the input.`,
    ...cycleSentences(region),
  ];
  const list = (heading: string, rows: (string | number)[][]): string[] =>
    isFull && rows.length > 0 ? [heading, ...indent(table(rows, [1, 2]))] : [];
  const worst = (line: number | undefined): string => `longest at ${line ? `line ${line}` : "the region's end"}`;
  return [
    `Cycles of ${titleOf(region)}`,
    ...indent([
      ...lines,
      ...list(
        'Stalls:',
        stalls.map((stall) => [stall.cycles, stallText(stall), worst(stall.worstLine)]),
      ),
      ...list(
        'Cycles on each resource:',
        resources.map((resource) => [resource.cycles, resource.name]),
      ),
      ...list(
        'The critical path, by earliest cycle:',
        criticalPath.steps.map((s) => [s.cycle, `line ${s.line}`, s.opcode]),
      ),
    ]),
  ];
}

function interleaveLines({ interleave, inputInterleave }: RegionSummary, isFull: boolean): string[] {
  if (interleave === '') return [];
  const clip = (text: string): string =>
    isFull || text.length <= SHORT_INTERLEAVE ? text : `${text.slice(0, SHORT_INTERLEAVE)}...`;
  const legend = Object.entries(KIND_NAMES).filter(([letter]) => interleave.includes(letter));
  return [
    `input      ${clip(inputInterleave)}`,
    `scheduled  ${clip(interleave)}`,
    `           (${legend.map((entry) => entry.join(' ')).join(', ')})`,
  ];
}

function movesSection(region: RegionSummary, isFull: boolean): string[] {
  if (region.interleave === '') return [];
  const moves = region.moves.slice(0, isFull ? undefined : FEW + 1).flatMap((move) => {
    const [what, ...why] = moveSentences(move);
    return [what, ...indent(why)];
  });
  return [`Moves in region ${region.index}`, ...indent([...interleaveLines(region, isFull), ...moves])];
}

const isUnmet = ({ stoppedBy }: HintOutcome): boolean => stoppedBy !== undefined;

function hintLines(hints: readonly HintOutcome[], isFull: boolean): string[] {
  const rows = hints.map(({ line, hint, asked, got, lines }) => {
    const isPlacing = !hint.startsWith('sched_barrier') && lines.length > 0;
    return [line, hint, asked, isPlacing ? `${got}: ${someLines(lines)}` : got];
  });
  const warnings = hints.filter(isUnmet).map((hint) => `warning: line ${hint.line}: ${hintSentence(hint)}`);
  if (isFull) return [...table([['line', 'hint', 'asked for', 'got'], ...rows], [1, 2, 3]), ...warnings];
  return [...warnings.slice(0, FEW), ...(warnings.length > FEW ? [`and ${warnings.length - FEW} more`] : [])];
}

function hintsSection({ hints, regions }: Summary, isFull: boolean): string[] {
  if (hints.length === 0) return isFull ? ['Hints: none'] : [];
  const inRegions = regions
    .toSorted((a, b) => a.line - b.line)
    .flatMap((region) => {
      const own = hints.filter((hint) => hint.region === region.index);
      if (!own.some((hint) => isFull || isUnmet(hint))) return [];
      const interleave = interleaveLines(region, isFull).slice(1);
      return [`In ${titleOf(region)}`, ...indent([...interleave, ...hintLines(own, isFull)])];
    });
  const outside = hints.filter((hint) => hint.region === undefined && (isFull || isUnmet(hint)));
  return [
    `Hints: ${hints.filter((hint) => !isUnmet(hint)).length} of ${hints.length} met`,
    ...indent([
      ...inRegions,
      ...(outside.length > 0 ? ['Between regions', ...indent(hintLines(outside, isFull))] : []),
    ]),
  ];
}

/** A summary as text for a terminal. A short answer describes the costliest region alone. */
export function formatSummary(summary: Summary, { topics, final = [] }: SummaryOptions = {}): string {
  const { name, cpu, strategy, llvm, phase, regions } = summary;
  const isFull = topics !== undefined;
  const shown = isFull ? regions : regions.slice(0, 1);
  const sections: Record<Topic, string[][]> = {
    occupancy: [registersSection(summary, final, isFull)],
    causes: [causesSection(summary, topics?.includes('causes') ?? false)],
    stages: [stagesSection(summary, isFull), picksSection(summary)],
    cycles: [clocksSection(summary), ...shown.map((region) => cyclesSection(region, isFull))],
    moves: shown.map((region) => movesSection(region, isFull)),
    hints: [hintsSection(summary, isFull)],
  };
  const when = phase === 'pre-ra' ? 'before' : 'after';
  const isAsked = (topic: Topic): boolean =>
    !isFull || topics.includes(topic) || (topic === 'causes' && (isAsked('occupancy') || isAsked('stages')));
  const chosen = (Object.keys(sections) as Topic[]).filter(isAsked).flatMap((topic) => sections[topic]);
  return [
    [`${name} on ${cpu}, scheduled by ${strategy} ${when} register allocation, under LLVM ${llvm}'s rules`],
    ...chosen,
  ]
    .filter((lines) => lines.length > 0)
    .map(joinLines)
    .join('\n');
}

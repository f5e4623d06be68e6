import type { RegionGraph } from '@ms/scheduler';
import type { Code, Instr } from '@ms/targets';
import { findLoops } from '@ms/timing/internal';
import { causeOf, cycleFacts } from '../facts/cycles.js';
import { hintSentence } from '../facts/hints/index.js';
import { OrderPressure, type RegisterSet } from '../facts/pressure.js';
import { originOf, regionReasons } from '../facts/reasons.js';
import { type RegionSummary, type Summary, summarize } from '../facts/summary.js';
import { briefText, letterOf, membersOf, sourceOf } from '../instructions.js';
import { describeResidency } from '../text/clocks.js';
import { moveSentences, reasonSentences } from '../text/pick-sentences.js';
import {
  adviceSentences,
  causeSentence,
  change,
  cycleSentences,
  limiterSentence,
  outcomeOf,
  registerSentences,
  stallText,
} from '../text/summary-sentences.js';
import { count, folded } from '../text/words.js';
import type { Trace } from '../trace/record.js';
import type { RegionSnapshot, Snapshot } from '../trace/snapshot.js';
import { finalNotes, type Version } from './final-data.js';
import { loopData } from './loop-data.js';
import type { PageFinal, PageFunction, PageOrder, PageRegion, PageSchedule, Span } from './page-data.js';
import { type Counted, peaksOf, plottedSets, registerFile, registerPlots } from './registers.js';

/** A search tries many orders; the last ones tell how it ended. */
const ATTEMPTS_SHOWN = 8;

function plotsOf(region: RegionSnapshot, counted: Counted | undefined, interleave: string): PageRegion {
  const { graph, timeline } = region;
  const { issueCycles, cycles } = timeline;
  const resources = graph.code.target.model.resources.map(({ name }) => ({ name, spans: [] as Span[] }));
  for (const [position, { schedClass }] of graph.instrs.entries()) {
    for (const { resource, acquireAt, releaseAt } of schedClass?.resources ?? []) {
      if (releaseAt > acquireAt)
        resources[resource].spans.push([position, issueCycles[position] + acquireAt, releaseAt - acquireAt]);
    }
  }
  return {
    lines: graph.instrs.map(({ mir }) => mir.line),
    boundary: graph.region.boundary?.mir.line,
    issueCycles,
    cycles,
    cycleNotes: cycleSentences(cycleFacts(region), folded),
    interleave,
    ...registerPlots(region, counted),
    resources: resources.filter(({ spans }) => spans.length > 0),
    stalls: timeline.stalls.map((stall) => {
      const { node, cycles: idle } = stall;
      return [node, issueCycles[node] - idle, idle, stallText(causeOf(graph, stall))];
    }),
  };
}

/** A link shows its instruction, so prose can do without. */
const withoutOpcodes = (text: string): string => text.replace(/(line \d+) \([^()]*\)/g, '$1');

function storyOf({ causes }: Summary, { index, attempts, moves }: RegionSummary): PageRegion['story'] {
  const stages = attempts.slice(-ATTEMPTS_SHOWN).map((attempt) => {
    const { stage, before, after } = attempt;
    const registers = before.vgprs === undefined ? '' : `, VGPRs ${change(before.vgprs, after.vgprs)}`;
    return `${stage}: cycles ${change(before.cycles, after.cycles)}${registers}; ${outcomeOf(attempt)}.`.replaceAll(
      '->',
      '→',
    );
  });
  const decisive = causes.filter(({ regions }) => !regions?.length || regions.includes(index));
  return [
    { heading: 'What decided it', items: decisive.map((cause) => causeSentence(cause, folded)) },
    { heading: 'Stages', items: stages },
    { heading: 'Longest moves', items: moves.map((move) => withoutOpcodes(moveSentences(move, folded).join(' '))) },
  ].filter(({ items }) => items.length > 0);
}

function edgesOf({ histories, result }: Trace, region: number): Pick<PageRegion, 'edges' | 'edgeNotes'> {
  const final = result.regions[region].graph;
  const kept = histories[region].kept?.graph;
  const notes = new Map<string, number>();
  const edgesInto = (graph: RegionGraph, node: number): number[] =>
    graph.dag.preds(node).flatMap((edge) => {
      const from = graph.dag.items[graph.dag.from(edge)];
      const position = from ? final.nodeOf(from) : -1;
      if (position < 0) return [];
      const note = `${originOf(graph, edge)}; latency ${graph.dag.latency(edge)}`;
      if (!notes.has(note)) notes.set(note, notes.size);
      return [position, notes.get(note) as number];
    });
  // The graph that was scheduled also has the mutations' edges, but not what came from another region later.
  const edges = final.instrs.map((instr, node) =>
    kept && kept.nodeOf(instr) >= 0 ? edgesInto(kept, kept.nodeOf(instr)) : edgesInto(final, node),
  );
  edges.push(edgesInto(kept ?? final, (kept ?? final).exit));
  return { edges, edgeNotes: [...notes.keys()] };
}

const byIndex = ({ regions }: Summary): RegionSummary[] => regions.toSorted((a, b) => a.index - b.index);

/** What the input and a strategy's result have alike. */
function orderData(
  code: Code,
  sets: readonly RegisterSet[],
  summary: Summary,
  snapshot: Snapshot,
  isInput: boolean,
  known: readonly (PageRegion | undefined)[] = [],
): Omit<PageOrder, 'label' | 'occupancy'> {
  const counted = sets.length > 0 ? { sets, pressure: new OrderPressure(code, snapshot) } : undefined;
  const timing = isInput ? summary.inputTiming : summary.timing;
  const { loops, innermost } = findLoops(code);
  return {
    waves: timing?.waves,
    clocks: timing?.clocks,
    loops: timing?.loops.map(loopData) ?? [],
    peaks: counted ? peaksOf(code, counted) : [],
    regions: byIndex(summary).map(({ index, interleave, inputInterleave }) => {
      const same = known[index];
      if (same) return same;
      const region = snapshot.regions[index];
      const loop = innermost[region.graph.region.block.index];
      return { ...plotsOf(region, counted, isInput ? inputInterleave : interleave), loop: loop && loops.indexOf(loop) };
    }),
  };
}

/** Once the final code is known, its card alone says what limits the waves, and the price of another. */
function occupancyNotes({ occupancy, timing }: Summary, final: PageFinal | undefined): string[] {
  if (occupancy === undefined) return [];
  const { residency, waves } = occupancy;
  const finalWaves = final?.figures.residentWaves;
  const limit =
    residency.waves === waves && residency.limiter === occupancy.limiter
      ? [limiterSentence(occupancy)]
      : [`${describeResidency(residency)}.`, ...(residency.waves === waves ? [] : [`LLVM counts ${waves}.`])];
  const forecast =
    finalWaves === residency.waves
      ? []
      : [`This is only a forecast: the final code has ${count(finalWaves ?? 0, 'wave')}.`];
  return [
    ...(finalWaves === undefined ? [...limit, ...adviceSentences(occupancy)] : forecast),
    ...registerSentences(occupancy),
    ...(timing?.caveat ? [`${timing.caveat}.`] : []),
  ];
}

function instrsOf({ code, input }: Trace): Pick<PageSchedule, 'instrs' | 'members'> {
  const all = input.blocks.flat();
  const bundles = all.filter(({ bundled }) => bundled.length > 0);
  const membersBelow = (bundle: Instr): Instr[] => membersOf(bundle).filter(({ mir }) => mir.line !== bundle.mir.line);
  const instrs = [...all, ...bundles.flatMap(membersBelow)].map((instr) => {
    const source = sourceOf(code.fn, instr);
    return [instr.mir.line, [briefText(instr), letterOf(code, instr), ...(source ? [source] : [])]];
  });
  const members = bundles.map((bundle) => [bundle.mir.line, membersBelow(bundle).map(({ mir }) => mir.line)]);
  return { instrs: Object.fromEntries(instrs), members: Object.fromEntries(members) };
}

/** A trace with its summary, and the orders that have been made of it. A caller that shows it again keeps this. */
export class Shown {
  readonly summary: Summary;
  private texts: Pick<PageSchedule, 'instrs' | 'members'> | undefined;
  private readonly orders = new Map<string, Omit<PageOrder, 'label' | 'occupancy'>>();

  /** `like` is of the same function at the same launch. What the two traces share is not worked out again. */
  constructor(
    readonly trace: Trace,
    private readonly like?: Shown,
  ) {
    const inputTiming = like?.summary.inputTiming;
    this.summary = summarize({ ...trace, timing: { ...trace.timing, timeline: true }, inputTiming });
  }

  instrs(): Pick<PageSchedule, 'instrs' | 'members'> {
    this.texts ??= this.like?.trace.input === this.trace.input ? this.like.instrs() : instrsOf(this.trace);
    return this.texts;
  }

  order(sets: readonly RegisterSet[], isInput: boolean): Omit<PageOrder, 'label' | 'occupancy'> {
    const { trace, summary } = this;
    const key = [isInput, ...sets.map(({ name }) => name)].join();
    const order =
      this.orders.get(key) ?? (isInput ? orderData(trace.code, sets, summary, trace.input, true) : this.result(sets));
    this.orders.set(key, order);
    return order;
  }

  private result(sets: readonly RegisterSet[]): Omit<PageOrder, 'label' | 'occupancy'> {
    const { trace, summary, like } = this;
    const regions = byIndex(summary);
    const known = trace.result.regions.map((region, index) =>
      like?.trace.result.regions[index] === region ? like.order(sets, false).regions[index] : undefined,
    );
    const order = orderData(trace.code, sets, summary, trace.result, false, known);
    return {
      ...order,
      hints: summary.hints.map((one) => [one.line, `${one.hint} ${hintSentence(one)}.`, one.stoppedBy === undefined]),
      regions: order.regions.map(
        (region, index) =>
          known[index] ?? {
            ...region,
            story: storyOf(summary, regions[index]),
            reasons: trace.result.regions[index].graph.instrs
              .map(regionReasons(trace, index, 0))
              .map((reasons) => reasonSentences(reasons, folded)),
            ...edgesOf(trace, index),
          },
      ),
    };
  }
}

/** `all` are of one function, each under another strategy. `versions` are its compiles. */
export function scheduleData(
  all: readonly Shown[],
  versions: readonly Version[],
): PageSchedule & Pick<PageFunction, 'finals'> {
  const [{ trace, summary }] = all;
  const sets = plottedSets(trace.code, summary);
  const labels = all.map(({ trace: { strategy } }, i) =>
    // A strategy that options have changed keeps its name.
    all.some((other, j) => j !== i && other.trace.strategy === strategy) ? `${strategy} (${i + 1})` : strategy,
  );
  const finals = versions.map(({ final, timing, trace: from }) => ({
    ...final,
    label: labels[from ?? -1] ?? final.label,
    notes: timing ? finalNotes(timing, summary.occupancy?.attributeWaves) : [],
  }));
  const scheduled = all.map((shown, i): PageOrder => {
    const final = versions.findIndex(({ trace: from }) => from === i);
    const occupancy = occupancyNotes(shown.summary, finals[final]);
    return { ...shown.order(sets, false), label: labels[i], occupancy, ...(final >= 0 && { final }) };
  });
  return {
    ...all[0].instrs(),
    finals,
    files: sets.map((set) => registerFile(trace.code, set)),
    regions: summary.regions.map(({ index, block, loopDepth, weightedCycles: cost }) => ({
      index,
      block,
      loopDepth,
      cost,
    })),
    orders: [{ label: 'input', occupancy: [], ...all[all.length - 1].order(sets, true) }, ...scheduled],
  };
}

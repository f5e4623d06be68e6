import type { GcnPressure } from '@ms/regpressure';
import { peakCounts, vectorRegisters } from '@ms/regpressure/internal';
import {
  type Attempt,
  type Observer,
  type Phase,
  type Region,
  type RegionGraph,
  type Run,
  type ScheduleOptions,
  timeline,
} from '@ms/scheduler';
import { type Placement, pickCounter } from '@ms/scheduler/internal';
import type { Code, Instr } from '@ms/targets';
import type { CodeTiming, TimingOptions } from '@ms/timing';
import { type InstrRef, refOf } from '../instructions.js';
import { costlyMutations, type MutedSchedule } from './ablation.js';
import { type Pick, PickLog } from './picks.js';
import { changedRules, type ScheduleUnder } from './releases.js';
import { type Snapshot, takeSnapshot } from './snapshot.js';

/** What one order of a region costs. The register counts are known before allocation. */
export interface OrderCost {
  readonly cycles: number;
  /** VGPRs and AGPRs, as they count towards occupancy. */
  readonly vgprs?: number;
  readonly sgprs?: number;
  /**
   * The count by which LLVM's stages judge the order, where it is above `vgprs`. They add the peak of the values that
   * must be VGPRs to the peak of those that may be AGPRs too, wherever each of the two is.
   */
  readonly judgedVgprs?: number;
  /** On a CPU, by pressure set. */
  readonly pressure?: Readonly<Record<string, number>>;
}

/** One order that a stage tried for a region. */
export interface StageAttempt {
  readonly stage: string;
  readonly before: OrderCost;
  readonly after: OrderCost;
  /** The rule by which it was reverted; absent if it was kept. */
  reverted?: string;
}

/** An instruction that a stage moved to another region. */
export interface Rematerialization extends InstrRef {
  readonly stage: string;
  readonly fromRegion?: number;
  readonly toRegion?: number;
}

/** A move that LLVM allows, and that would be wrong on a GPU. */
export interface RefusedMove extends InstrRef {
  readonly stage: string;
  readonly readerLine: number;
  /** It can follow "because". */
  readonly reason: string;
}

/** An input that bore on the order: an attribute, a field of the MIR, a budget or a cap. The texts are for people. */
export interface Cause {
  readonly input: string;
  /** It follows `input` in a sentence. */
  readonly effect: string;
  /** Where it decided. Both are absent if that is the whole function. */
  readonly stage?: string;
  readonly regions?: readonly number[];
}

/** An attempt, with all that is needed to explain its order. */
export interface Decision {
  readonly attempt: StageAttempt;
  readonly graph: RegionGraph;
  /** Empty where the order did not come from the picking loop. */
  readonly picks: readonly Pick[];
  /** The copies of physical registers that were moved, once placed, and the partner of each. */
  readonly gathered: ReadonlyMap<Instr, InstrRef>;
}

export interface RegionHistory {
  readonly attempts: StageAttempt[];
  /** The attempt whose order stands, if any was kept. */
  kept?: Decision;
  latest?: Decision;
  /** By attempt, if all were asked for. */
  readonly picks: (readonly Pick[])[];
}

/** The record of scheduling one function. Hand it to this package's functions; its fields may change. */
export interface Trace {
  readonly code: Code;
  readonly strategy: string;
  readonly phase: Phase;
  readonly stages: readonly string[];
  readonly input: Snapshot;
  readonly result: Snapshot;
  /** By region. */
  readonly histories: readonly RegionHistory[];
  readonly rematerialized: ReadonlyMap<Instr, Rematerialization>;
  readonly refusedMoves: readonly RefusedMove[];
  /** What stages said of their inputs, and the mutations that were found costly. */
  readonly cited: readonly Cause[];
  readonly picks: ReadonlyMap<string, number>;
  readonly timing?: TimingOptions;
  /** The time of the input, if it is known from another trace. */
  readonly inputTiming?: CodeTiming;
}

/** Options of {@link recordSchedule}. */
export interface RecordOptions {
  /** Also keep the picks of orders that were reverted or replaced. */
  readonly allPicks?: boolean;
  /** How many rivals of each pick to name; 12 by default. */
  readonly rivals?: number;
  /** With this, a function that spills or loses waves is scheduled again without each mutation, to find one at fault. */
  readonly scheduleWithout?: MutedSchedule;
  /** With this, it is scheduled again under the other release of LLVM, to name the changed rules that bear on it. */
  readonly scheduleUnder?: ScheduleUnder;
  /** The launch, and whatever else a GPU's waves and clocks depend on. */
  readonly timing?: TimingOptions;
}

function registersOf(graph: RegionGraph, order: readonly Instr[], judged: GcnPressure): Omit<OrderCost, 'cycles'> {
  const { liveness, code } = graph;
  if (liveness === undefined) return {};
  const pressure = peakCounts(liveness, order, graph.liveOut);
  if (code.gcn === undefined) return { pressure };
  const vgprs = vectorRegisters(code.gcn.subtarget, pressure.vgprs, pressure.agprs);
  const judgedVgprs = judged.vectorRegisters(code.gcn.subtarget);
  return { vgprs, sgprs: pressure.sgprs, ...(judgedVgprs > vgprs && { judgedVgprs }) };
}

class Recorder implements Observer {
  trace: Trace | undefined;
  private readonly counter = pickCounter();
  readonly tally = this.counter.tally;
  private run: Run | undefined;
  private input: Snapshot | undefined;
  private heuristics: readonly string[] = [];
  private histories: RegionHistory[] = [];
  private log: PickLog | undefined;
  private gathered = new Map<Instr, InstrRef>();
  private readonly stages: string[] = [];
  private readonly rematerialized = new Map<Instr, Rematerialization>();
  private readonly refused = new Map<Instr, RefusedMove>();
  private readonly cited: Cause[] = [];
  /** By region: what stands again if its latest attempt is reverted. */
  private readonly fallbacks: (Decision | undefined)[] = [];

  constructor(private readonly options: RecordOptions) {}

  stage(name: string, run: Run): void {
    this.start(run);
    this.stages.push(name);
  }

  graph(graph: RegionGraph): void {
    this.log = new PickLog(graph, this.heuristics, this.options.rivals);
    this.gathered = new Map();
  }

  pick(placement: Placement): void {
    this.log?.add(placement);
  }

  copyMoved(copy: number, partner: number, { instrs }: RegionGraph): void {
    this.gathered.set(instrs[copy], refOf(instrs[partner]));
  }

  attempt({ region, graph, pressureBefore, pressureAfter }: Attempt): void {
    // Stages differ in their mutations, whose edges would make one order seem to have two lengths.
    const plain = this.run?.graph(region, { mutations: [] }) ?? graph;
    const before = graph.instrs.map((instr) => plain.nodeOf(instr));
    const attempt: StageAttempt = {
      stage: this.stages[this.stages.length - 1],
      before: { cycles: timeline(plain, before).cycles, ...registersOf(graph, graph.instrs, pressureBefore) },
      after: { cycles: timeline(plain).cycles, ...registersOf(graph, region.instrs, pressureAfter) },
    };
    const picks = this.log?.graph === graph ? this.log.picks : [];
    const history = this.histories[region.index];
    this.fallbacks[region.index] = history.kept;
    history.latest = { attempt, graph, picks, gathered: this.gathered };
    history.kept = history.latest;
    history.attempts.push(attempt);
    if (this.options.allPicks) history.picks.push(picks);
  }

  revert({ region }: Attempt, rule: string): void {
    const history = this.histories[region.index];
    if (history.latest) history.latest.attempt.reverted = rule;
    history.kept = this.fallbacks[region.index];
  }

  move(instr: Instr, from: Region | undefined, to: Region | undefined): void {
    // An instruction moves away once, so a second move takes it back.
    if (this.rematerialized.delete(instr)) return;
    const stage = this.stages[this.stages.length - 1];
    this.rematerialized.set(instr, { ...refOf(instr), stage, fromRegion: from?.index, toRegion: to?.index });
  }

  refuseMove(instr: Instr, reader: Instr, reason: string): void {
    const stage = this.stages[this.stages.length - 1];
    this.refused.set(instr, { ...refOf(instr), stage, readerLine: reader.mir.line, reason });
  }

  cite(input: string, effect: string, region?: Region): void {
    this.cited.push({ input, effect, ...(region && { stage: this.stages.at(-1), regions: [region.index] }) });
  }

  finish(run: Run): void {
    const input = this.start(run);
    const { code, phase, strategy } = run;
    const { stages, histories, rematerialized, cited } = this;
    const result = takeSnapshot(run);
    const { timing } = this.options;
    const refusedMoves = [...this.refused.values()];
    this.trace = {
      code,
      phase,
      strategy: strategy.name,
      stages,
      input,
      result,
      histories,
      rematerialized,
      refusedMoves,
      cited,
      picks: this.counter.picks,
      timing,
    };
  }

  private start(run: Run): Snapshot {
    if (this.input !== undefined) return this.input;
    this.run = run;
    this.heuristics = run.strategy.heuristics?.map(({ name }) => name) ?? [];
    this.histories = run.regions.map(() => ({ attempts: [], picks: [] }));
    this.input = takeSnapshot(run);
    return this.input;
  }
}

/**
 * Records a dry run, which leaves the function as it is. `schedule` must hand the options that it gets to the function
 * of that name in `@ms/scheduler`. Returns undefined for a function that is never scheduled, being `optnone`.
 */
export function recordSchedule(
  schedule: (options: ScheduleOptions) => unknown,
  options: RecordOptions = {},
): Trace | undefined {
  const observer = new Recorder(options);
  schedule({ observer, dryRun: true });
  const { trace } = observer;
  if (trace === undefined) return undefined;
  const { scheduleWithout, scheduleUnder } = options;
  const costly = scheduleWithout ? costlyMutations(trace, scheduleWithout) : [];
  const changed = scheduleUnder ? changedRules(trace, schedule, scheduleUnder) : [];
  return { ...trace, cited: [...trace.cited, ...costly, ...changed] };
}

import type { GcnPressure, Liveness, LiveSet } from '@ms/regpressure';
import type { Code, Instr } from '@ms/targets';
import type { Direction } from '@ms/targets/internal';
import type { TimingOptions } from '@ms/timing';
import { mention } from '../check/problem.js';
import type { Edit } from '../edit.js';
import { Gate } from '../gate/gate.js';
import type { RegionState } from '../gate/regions.js';
import type { Graph } from '../graph/graph.js';
import type { GraphOptions } from '../graph/graph-builder.js';
import type { Observer } from '../observer.js';
import { favourCriticalPath } from '../picking/list-scheduler.js';
import type { Mutation, Phase, Region, Setting, UseDef } from '../region.js';
import { Scratch } from '../scratch.js';
import type { Attempt, RegionCrossing, RegionPlan, Run, Stage, StageHooks, Strategy } from '../strategy.js';
import { AppliedOrder } from './attempt.js';
import { blame, failure } from './blame.js';
import { Picker } from './ordering.js';
import { Rematerializer } from './rematerializer.js';

export interface RunOptions {
  readonly phase: Phase;
  readonly seed: number;
  readonly settings: Readonly<Record<string, Setting>>;
  readonly timing?: TimingOptions;
  readonly direction?: Direction;
  readonly observer?: Observer;
}

/** What one stage did to a function. */
export interface StageOutcome {
  readonly name: string;
  /** How many orders it tried. */
  readonly scheduled: number;
  readonly reverted: number;
}

/** Takes from the strategy whatever a stage leaves out. */
function completePlan(plan: RegionPlan, strategy: Strategy): RegionPlan {
  // Heuristics that a stage gives replace a whole-region order of the strategy's.
  const orderer = 'order' in plan || 'heuristics' in plan ? plan : strategy;
  return {
    direction: ('direction' in plan ? plan : strategy).direction,
    heuristics: ('heuristics' in plan ? plan : strategy).heuristics,
    pendingHeuristics: ('pendingHeuristics' in plan ? plan : strategy).pendingHeuristics,
    trackers: ('trackers' in plan ? plan : strategy).trackers,
    mutations: ('mutations' in plan ? plan : strategy).mutations ?? [],
    limits: ('limits' in plan ? plan : strategy).limits,
    ignoresLanes: ('ignoresLanes' in plan ? plan : strategy).ignoresLanes ?? false,
    ignoresWaits: plan.ignoresWaits,
    order: orderer.order?.bind(orderer),
  };
}

/** Runs the stages of one function, and takes what they ask for to the gate. */
export class FunctionRun implements Run {
  readonly gate: Gate;
  readonly phase: Phase;
  readonly seed: number;
  readonly settings: Readonly<Record<string, Setting>>;
  readonly timing: TimingOptions;
  readonly regions: readonly RegionState[];
  readonly shared: Map<string, unknown>;
  readonly edits: readonly Edit[];
  readonly cite: Run['cite'];
  occupancy: number;
  /** The strategy, as messages name it. */
  private readonly culprit: string;
  private readonly observer: Observer | undefined;
  private readonly direction: Direction | undefined;
  private readonly withLanes: GraphOptions;
  private readonly scratch = new Scratch();
  /** These two are made anew when the function gains or loses a register. */
  private picker: Picker | undefined = undefined;
  private mover: Rematerializer | undefined = undefined;
  private outcome = { name: '', scheduled: 0, reverted: 0 };

  constructor(
    readonly code: Code,
    readonly strategy: Strategy,
    options: RunOptions,
  ) {
    const gate = new Gate(code, options.phase, options.settings);
    this.gate = gate;
    this.phase = gate.phase;
    this.seed = options.seed;
    this.settings = gate.settings;
    this.timing = options.timing ?? {};
    this.regions = gate.layout.regions;
    this.shared = gate.shared;
    this.edits = gate.edits;
    this.culprit = `strategy '${strategy.name}'`;
    this.observer = options.observer;
    this.cite = options.observer?.cite?.bind(options.observer);
    this.direction = options.direction;
    this.occupancy = code.occupancy ?? 0;
    this.withLanes = {
      ignoresLanes: false,
      ignoresWaits: strategy.ignoresWaits === true,
      hugeRegion: Number(gate.settings['dag-maps-huge-region'] ?? code.target.llvmRules.hugeRegion.accesses),
    };
  }

  get liveness(): Liveness {
    return this.gate.liveness;
  }

  get useDef(): UseDef {
    return this.gate.useDef;
  }

  runStage(stage: Stage): StageOutcome {
    this.outcome = { name: stage.name, scheduled: 0, reverted: 0 };
    this.observer?.stage?.(stage.name, this);
    const culprit = `stage '${stage.name}' of strategy '${this.strategy.name}'`;
    const hooks = this.guard(culprit, undefined, () => stage.start(this));
    for (let index = 0; hooks !== undefined && index < this.regions.length; index++) {
      const region = this.regions[index];
      try {
        if (region.instrs.length >= 2) this.visit(region, hooks);
      } catch (thrown) {
        throw blame(this.code.fn, thrown, culprit, region);
      }
    }
    this.guard(culprit, undefined, () => {
      hooks?.finish?.();
      this.gate.layout.checkLists();
    });
    return this.outcome;
  }

  private visit(region: Region, hooks: StageHooks): void {
    const plan = hooks.startRegion === undefined ? {} : hooks.startRegion(region);
    if (plan === undefined) return;
    const attempt = this.schedule(region, plan);
    const rule = hooks.finishRegion?.(attempt);
    if (rule) this.revert(attempt, rule);
  }

  regionOf(instr: Instr): Region | undefined {
    return this.gate.layout.regionHolding(instr);
  }

  liveIn(region: Region): LiveSet {
    return this.liveness.liveBefore(region.instrs, this.liveOut(region));
  }

  liveOut(region: Region): LiveSet {
    return this.gate.layout.liveOut(region);
  }

  crossings(virtualReg: number): RegionCrossing[] {
    return this.gate.layout.crossings(virtualReg);
  }

  pressure(region: Region): GcnPressure {
    return this.gate.layout.pressure(region);
  }

  graph(region: Region, plan: RegionPlan = {}, observer?: Observer): Graph {
    const graph = this.gate.graph(this.stateOf(region), {
      ...this.withLanes,
      ignoresLanes: plan.ignoresLanes ?? this.strategy.ignoresLanes ?? false,
      ignoresWaits: plan.ignoresWaits ?? this.withLanes.ignoresWaits,
    });
    const mutations = plan.mutations ?? this.strategy.mutations ?? [];
    for (let i = 0; i < mutations.length; i++) this.mutate(graph, mutations[i]);
    observer?.graph?.(graph);
    favourCriticalPath(graph, this.scratch.reset());
    return graph;
  }

  private mutate(graph: Graph, mutation: Mutation): void {
    const { dag, region, exit } = graph;
    const { edgeCount, removedCount } = dag;
    try {
      mutation.apply(graph);
    } catch (thrown) {
      throw blame(this.code.fn, thrown, `under ${this.culprit}, mutation '${mutation.name}'`, region);
    }
    if (dag.removedCount > removedCount) graph.removers.push(mutation.name);
    if (dag.edgeCount === edgeCount) return;
    if (dag.succCount(exit) > 0) {
      throw failure(this.code.fn, `mutation '${mutation.name}'`, region, 'added an edge out of the exit node');
    }
    dag.attribute(mutation.name, edgeCount);
  }

  schedule(region: Region, stagePlan: RegionPlan = {}): Attempt {
    const { culprit, gate } = this;
    const plan = completePlan(stagePlan, this.strategy);
    const graph = this.graph(region, plan, this.observer);
    const state = this.regions[region.index];
    const { order, reachedLimit } = this.guard(culprit, region, () => {
      if (plan.order !== undefined) return { order: Array.from(plan.order(graph, this) ?? []), reachedLimit: false };
      this.picker ??= new Picker(gate.layout, gate.units, this.direction, this.observer);
      return this.picker.pick(graph, plan);
    });
    const { pressure } = state;
    const fault = gate.reorder(graph, order, plan.order && (plan.direction ?? 'topdown'));
    if (fault !== undefined) throw failure(this.code.fn, culprit, region, fault);
    const attempt = new AppliedOrder(gate.layout, graph, order, reachedLimit, pressure);
    state.wasScheduled = true;
    this.outcome.scheduled++;
    this.observer?.attempt?.(attempt);
    return attempt;
  }

  revert(attempt: Attempt, rule: string): void {
    const { graph, order } = attempt;
    const state = this.stateOf(attempt.region);
    if (state.instrs.length !== order.length || order.some((node, i) => graph.instrs[node] !== state.instrs[i])) {
      throw new Error('only the latest attempt at a region can be reverted');
    }
    this.gate.restore(state, graph.instrs, this.withLanes, 'topdown');
    this.outcome.reverted++;
    this.observer?.revert?.(attempt, rule);
  }

  rematerializationPoint(instr: Instr): Instr | undefined {
    this.mover ??= new Rematerializer(this.gate, this.observer);
    return this.mover.destination(instr);
  }

  rematerialize(given: Instr | readonly Instr[]): void {
    this.gate.layout.checkLists();
    const instrs = [given].flat();
    const userOf = (instr: Instr): Instr => {
      const user = this.rematerializationPoint(instr);
      if (user === undefined) throw new Error(`${mention(instr)} can't be rematerialized`);
      return user;
    };
    this.observeMoves(instrs, () => this.gate.moveAll(instrs, userOf, 'rematerialized'));
  }

  canRecompute(instr: Instr, region: Region): boolean {
    const { relocations } = this.gate;
    const state = this.regions[region.index];
    // A stage may be about to bring the other readers there too.
    const start = { block: state.block, index: state.start };
    return relocations.recomputeFault(instr, start, relocations.readersOf(instr)) === undefined;
  }

  sink(instr: Instr): void {
    this.gate.layout.checkLists();
    const { layout, relocations } = this.gate;
    const [reader] = relocations.readersOf(instr);
    const region = reader && layout.regionAt(layout.positionOf(reader));
    if (region === undefined)
      throw new Error(`${mention(instr)} can't be sunk: it is not cheap, or no region reads it`);
    this.observeMoves([instr], () => this.gate.move(instr, region.block.instrs[region.start], 'sunk'));
  }

  private observeMoves(instrs: readonly Instr[], move: () => void): void {
    const { edits } = this.gate;
    const homes = instrs.map((instr) => this.regionOf(instr));
    const earlier = edits.length;
    try {
      move();
    } finally {
      for (let at = 0; at < edits.length - earlier; at++) {
        this.observer?.move?.(instrs[at], homes[at], this.regionOf(instrs[at]));
      }
    }
  }

  canCopy(instr: Instr, region: Region): boolean {
    return this.gate.relocations.copyFault(instr, this.regions[region.index]) === undefined;
  }

  copy(instr: Instr, region: Region): Instr {
    this.gate.layout.checkLists();
    const copy = this.gate.copy(instr, this.regions[region.index]);
    this.picker = this.mover = undefined;
    this.observer?.copy?.(copy, instr, region);
    return copy;
  }

  undoRematerialization(given: Instr | readonly Instr[]): void {
    this.gate.layout.checkLists();
    const { gate } = this;
    const instrs = [given].flat();
    if (instrs.length > 1 && !instrs.some((instr) => gate.relocations.originals.has(instr))) {
      this.observeMoves(instrs, () => gate.undoMoves(instrs));
      return;
    }
    for (const instr of instrs) {
      const original = gate.relocations.originals.get(instr);
      if (original === undefined) {
        this.observeMoves([instr], () => gate.undo(instr));
      } else {
        gate.undo(instr);
        this.picker = this.mover = undefined;
        this.observer?.copy?.(instr, original, undefined);
      }
    }
  }

  /** The region, unless a plug-in has written to its block's list. */
  private stateOf({ index }: Region): RegionState {
    if (!this.gate.layout.isIntact(this.regions[index])) this.gate.layout.checkLists();
    return this.regions[index];
  }

  /** Runs code that may be a plug-in's, so that what it throws names it and the place. */
  private guard<Result>(culprit: string, region: Region | undefined, action: () => Result): Result {
    try {
      return action();
    } catch (thrown) {
      throw blame(this.code.fn, thrown, culprit, region);
    }
  }
}

import { MirError } from '@ms/mir';
import type { GcnPressure, Liveness, LiveSet } from '@ms/regpressure';
import { definesSubReg, normalizeFlags, repairUndefFlags } from '@ms/regpressure/internal';
import type { Code, Direction, Instr } from '@ms/targets';
import { Graph } from '../graph/graph.js';
import { GraphBuilder } from '../graph/graph-builder.js';
import { findFault } from '../graph/order-check.js';
import type { Observer } from '../observer.js';
import { favourCriticalPath } from '../picking/list-scheduler.js';
import type { Mutation, Phase, Region, Setting } from '../region.js';
import { Scratch } from '../scratch.js';
import type { Attempt, RegionCrossing, RegionPlan, Run, Stage, StageHooks, Strategy } from '../strategy.js';
import { AppliedOrder } from './attempt.js';
import { recomputeKillFlags } from './kill-flags.js';
import { Layout, type Position } from './layout.js';
import { movedInstrs, Picker } from './ordering.js';
import type { RegionState } from './regions.js';
import { Rematerializer } from './rematerializer.js';
import { Sinker } from './sinker.js';
import { UnitRanges } from './unit-ranges.js';

export interface RunOptions {
  readonly phase: Phase;
  readonly seed: number;
  readonly settings: Readonly<Record<string, Setting>>;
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
    mutations: ('mutations' in plan ? plan : strategy).mutations ?? [],
    limits: ('limits' in plan ? plan : strategy).limits,
    ignoresLanes: ('ignoresLanes' in plan ? plan : strategy).ignoresLanes ?? false,
    order: orderer.order?.bind(orderer),
  };
}

/** Carries out what stages ask for, and refuses whatever would make the function wrong. */
export class FunctionRun implements Run {
  readonly phase: Phase;
  readonly seed: number;
  readonly settings: Readonly<Record<string, Setting>>;
  readonly regions: readonly RegionState[];
  readonly shared = new Map<string, unknown>();
  occupancy: number;
  /** The strategy, as messages name it. */
  private readonly culprit: string;
  private readonly observer: Observer | undefined;
  private readonly layout: Layout;
  private readonly builder: GraphBuilder;
  private readonly units: UnitRanges | undefined;
  private readonly picker: Picker;
  private readonly scratch = new Scratch();
  private mover: Rematerializer | undefined = undefined;
  private sinker: Sinker | undefined = undefined;
  private outcome = { name: '', scheduled: 0, reverted: 0 };

  constructor(
    readonly code: Code,
    readonly strategy: Strategy,
    options: RunOptions,
  ) {
    this.phase = options.phase;
    this.seed = options.seed;
    this.settings = options.settings;
    this.culprit = `strategy '${strategy.name}'`;
    this.observer = options.observer;
    this.occupancy = code.gcn?.occupancy ?? 0;
    this.layout = new Layout(code);
    this.regions = this.layout.regions;
    this.builder = new GraphBuilder(code, this.liveness.references.defCounts);
    this.units = this.phase === 'pre-ra' ? new UnitRanges(code) : undefined;
    this.picker = new Picker(this.layout, this.units, options.direction, options.observer);
    if (this.phase === 'pre-ra') normalizeFlags(this.liveness);
  }

  get liveness(): Liveness {
    return this.layout.liveness;
  }

  /** How many instructions stand outside the region that they came from. */
  get rematerialized(): number {
    return this.mover?.homes.size ?? 0;
  }

  runStage(stage: Stage): StageOutcome {
    this.outcome = { name: stage.name, scheduled: 0, reverted: 0 };
    this.observer?.stage?.(stage.name, this);
    const culprit = `stage '${stage.name}' of strategy '${this.strategy.name}'`;
    const hooks = this.guard(culprit, undefined, () => stage.start(this));
    if (hooks === undefined) return this.outcome;
    for (let index = 0; index < this.regions.length; index++) {
      const region = this.regions[index];
      try {
        if (region.instrs.length >= 2) this.visit(region, hooks);
      } catch (thrown) {
        throw this.blame(thrown, culprit, region);
      }
    }
    this.guard(culprit, undefined, () => hooks.finish?.());
    return this.outcome;
  }

  private visit(region: Region, hooks: StageHooks): void {
    const plan = hooks.startRegion === undefined ? {} : hooks.startRegion(region);
    if (plan === undefined) return;
    const attempt = this.schedule(region, plan);
    const rule = hooks.finishRegion?.(attempt);
    if (rule) this.revert(attempt, rule);
  }

  /** Sets the last flags. */
  finish(): void {
    const { code } = this;
    if (code.gcn !== undefined && !(Number.isInteger(this.occupancy) && this.occupancy > 0)) {
      throw this.error(this.culprit, undefined, `set the occupancy to ${this.occupancy}`);
    }
    if (this.units === undefined) recomputeKillFlags(code);
    else this.units.dropKillFlags();
    this.observer?.finish?.(this);
  }

  /** Writes the result to the function's MIR. */
  commit(): void {
    const { code } = this;
    code.commit();
    if (code.gcn !== undefined && this.phase === 'pre-ra') code.fn.occupancy = this.occupancy;
  }

  liveIn(region: Region): LiveSet {
    return this.liveness.liveBefore(region.instrs, this.liveOut(region));
  }

  liveOut(region: Region): LiveSet {
    return this.layout.liveOut(region);
  }

  crossings(virtualReg: number): RegionCrossing[] {
    return this.layout.crossings(virtualReg);
  }

  pressure(region: Region): GcnPressure {
    return this.layout.pressure(region);
  }

  graph(region: Region, plan: RegionPlan = {}, observer?: Observer): Graph {
    const ignoresLanes = plan.ignoresLanes ?? this.strategy.ignoresLanes ?? false;
    const dag = this.builder.build(region, this.code.target.tracksLanes && !ignoresLanes);
    const graph = new Graph(this, region, this.regions[region.index].wasScheduled, dag);
    const mutations = plan.mutations ?? this.strategy.mutations ?? [];
    for (let i = 0; i < mutations.length; i++) this.mutate(graph, mutations[i]);
    observer?.graph?.(graph);
    favourCriticalPath(graph, this.scratch.reset());
    return graph;
  }

  private mutate(graph: Graph, mutation: Mutation): void {
    const { dag, region, exit } = graph;
    const { edgeCount } = dag;
    try {
      mutation.apply(graph);
    } catch (thrown) {
      throw this.blame(thrown, `mutation '${mutation.name}'`, region);
    }
    if (dag.edgeCount === edgeCount) return;
    if (dag.succCount(exit) > 0) {
      throw this.error(`mutation '${mutation.name}'`, region, 'added an edge out of the exit node');
    }
    dag.attribute(mutation.name, edgeCount);
  }

  schedule(region: Region, stagePlan: RegionPlan = {}): Attempt {
    const state = this.regions[region.index];
    const { culprit } = this;
    const plan = completePlan(stagePlan, this.strategy);
    const graph = this.graph(state, plan, this.observer);
    const { order, reachedLimit } = this.guard(culprit, region, () =>
      plan.order === undefined
        ? this.picker.pick(graph, plan)
        : { order: Array.from(plan.order(graph, this) ?? []), reachedLimit: false },
    );
    const fault =
      state.instrs === graph.instrs
        ? findFault(graph, order, this.scratch.reset())
        : 'changed the region while ordering it';
    if (fault !== undefined) throw this.error(culprit, region, fault);
    const attempt = new AppliedOrder(this.layout, graph, order, reachedLimit, state.pressure);
    this.reorder(state, attempt.instrs, plan.order && (plan.direction ?? 'topdown'), plan.ignoresLanes);
    state.wasScheduled = true;
    this.outcome.scheduled++;
    this.observer?.attempt?.(attempt);
    return attempt;
  }

  revert(attempt: Attempt, rule: string): void {
    const { graph, order } = attempt;
    const state = this.regions[attempt.region.index];
    if (state.instrs.length !== order.length || order.some((node, i) => graph.instrs[node] !== state.instrs[i])) {
      throw new Error('only the latest attempt at a region can be reverted');
    }
    this.reorder(state, graph.instrs, 'topdown');
    this.outcome.reverted++;
    this.observer?.revert?.(attempt, rule);
  }

  rematerializationPoint(instr: Instr): Instr | undefined {
    this.mover ??= new Rematerializer(this.layout);
    return this.mover.destination(instr);
  }

  rematerialize(instr: Instr): void {
    const user = this.rematerializationPoint(instr);
    if (user === undefined) throw new Error(`${instr.opcode} (line ${instr.mir.line}) can't be rematerialized`);
    this.moveAway(instr, this.layout.positionOf(user));
  }

  canRecompute(instr: Instr, region: Region): boolean {
    this.sinker ??= new Sinker(this.layout);
    return !this.mover?.homes.has(instr) && this.sinker.canRecompute(instr, region);
  }

  sink(instr: Instr): void {
    this.sinker ??= new Sinker(this.layout);
    const region = this.mover?.homes.has(instr) ? undefined : this.sinker.destination(instr);
    if (region === undefined) throw new Error(`${instr.opcode} (line ${instr.mir.line}) can't be sunk`);
    this.moveAway(instr, { block: region.block, index: this.regions[region.index].start });
  }

  private moveAway(instr: Instr, to: Position): void {
    const { layout } = this;
    const home = layout.regionAt(layout.positionOf(instr)) as RegionState;
    this.mover ??= new Rematerializer(layout);
    this.mover.setHome(instr, home);
    layout.move(instr, to);
    this.observer?.move?.(instr, home, layout.regionAt(layout.positionOf(instr)));
  }

  undoRematerialization(instr: Instr): void {
    const home = this.mover?.homes.get(instr);
    if (home === undefined) throw new Error(`${instr.opcode} (line ${instr.mir.line}) was not rematerialized`);
    const input = this.mover?.movedInput(instr);
    if (input)
      throw new Error(`${instr.opcode} (line ${instr.mir.line}) can't go back before line ${input.mir.line} has`);
    const { layout } = this;
    const from = layout.regionAt(layout.positionOf(instr));
    this.mover?.setHome(instr, undefined);
    layout.move(instr, { block: home.block, index: home.end });
    this.observer?.move?.(instr, from, home);
  }

  /** `placed` is undefined after the picking loop, which reports its own moves, since they affect the pressure it sees. */
  private reorder(
    region: RegionState,
    instrs: readonly Instr[],
    placed: Direction | undefined,
    ignoredLanes = false,
  ): void {
    if (this.units !== undefined && placed !== undefined) {
      const inTurn = (order: readonly Instr[]): readonly Instr[] =>
        placed === 'bottomup' ? [...order].reverse() : order;
      movedInstrs(inTurn(region.instrs), inTurn(instrs)).forEach(this.units.noteMove);
    }
    region.reorder(instrs);
    // Without lanes, the operands of each register have kept their order, and so their flags still hold.
    const mayBeWrong = this.phase === 'pre-ra' && this.code.target.tracksLanes && !ignoredLanes;
    if (mayBeWrong && definesSubReg(this.liveness, instrs)) {
      repairUndefFlags(this.liveness, instrs, this.layout.lanesAfter(region));
    }
  }

  /** Runs code that may be a plug-in's, so that what it throws names it and the place. */
  private guard<Result>(culprit: string, region: Region | undefined, action: () => Result): Result {
    try {
      return action();
    } catch (thrown) {
      throw this.blame(thrown, culprit, region);
    }
  }

  private blame(thrown: unknown, culprit: string, region: Region | undefined): unknown {
    if ((thrown as Error | undefined)?.name === 'MirError') return thrown;
    const error = this.error(culprit, region, `failed: ${(thrown as Error | undefined)?.message ?? String(thrown)}`);
    error.cause = thrown;
    return error;
  }

  private error(culprit: string, region: Region | undefined, what: string): MirError {
    const { name, file, line } = this.code.fn;
    const place = region === undefined ? name : `region ${region.index} (bb.${region.block.mir.number}) of ${name}`;
    return new MirError(`in ${place}, ${culprit} ${what}`, { file, line: region?.instrs[0]?.mir.line ?? line });
  }
}

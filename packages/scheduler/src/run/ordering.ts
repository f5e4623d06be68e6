import type { SUnit } from '@ms/dag';
import { GenericTracker, PieceTracker } from '@ms/regpressure/internal';
import type { Direction, Instr } from '@ms/targets';
import type { Heuristic } from '../heuristic.js';
import type { Observer } from '../observer.js';
import type { Gauge } from '../picking/gauge.js';
import { GcnGauge, gcnPressureSets, TupleCounter } from '../picking/gcn-gauge.js';
import { ListScheduler, type PickingRules } from '../picking/list-scheduler.js';
import { PressureBound } from '../picking/pressure-bound.js';
import { Ranking } from '../picking/ranking.js';
import { SetGauge } from '../picking/set-gauge.js';
import { Workload } from '../picking/workload.js';
import type { RegionGraph } from '../region.js';
import { Scratch } from '../scratch.js';
import type { GcnLimits, RegionPlan } from '../strategy.js';
import type { Layout } from './layout.js';
import type { UnitRanges } from './unit-ranges.js';

/** Runs the picking loop on regions of one function, with the direction and the gauge that each calls for. */
export class Picker {
  private gcnSets: readonly number[] | undefined = undefined;
  private readonly workload: Workload;
  private readonly scratch = new Scratch();
  private readonly bound: PressureBound;
  private readonly rankings = new WeakMap<readonly Heuristic[], Ranking>();

  /** `units` is undefined after allocation. `direction` overrides every other choice of one. */
  constructor(
    private readonly layout: Layout,
    private readonly units: UnitRanges | undefined,
    private readonly direction: Direction | undefined,
    private readonly observer: Observer | undefined,
  ) {
    this.workload = new Workload(layout.code);
    this.bound = new PressureBound(layout.code.virtualRegs.length);
  }

  pick(graph: RegionGraph, plan: RegionPlan): { order: SUnit[]; reachedLimit: boolean } {
    const { code } = graph;
    const { units } = this;
    this.scratch.reset();
    const policy = units === undefined ? undefined : code.target.regionPolicy(code, graph.instrs.length);
    const gauge = units !== undefined && policy?.tracksPressure ? this.gauge(graph, units, plan.limits) : undefined;
    const rules: PickingRules = {
      direction: this.direction ?? plan.direction ?? policy?.direction ?? code.target.postRaDirection(code),
      ranking: this.rankingOf(plan.heuristics ?? []),
      pendingRanking: plan.pendingHeuristics && this.rankingOf(plan.pendingHeuristics),
      tracksPressure: policy?.tracksPressure ?? false,
      ignoresLatency: policy?.disablesLatencyHeuristic ?? false,
      gauge,
      observer: this.observer,
      onMove: units?.noteMove,
    };
    const order = new ListScheduler(graph, rules, this.workload, this.scratch).run();
    return { order, reachedLimit: gauge?.reachedLimit ?? false };
  }

  private rankingOf(heuristics: readonly Heuristic[]): Ranking {
    let ranking = this.rankings.get(heuristics);
    if (ranking === undefined || !ranking.isOf(heuristics)) {
      ranking = new Ranking(heuristics);
      this.rankings.set(heuristics, ranking);
    }
    return ranking;
  }

  private gauge(graph: RegionGraph, units: UnitRanges, limits: GcnLimits | undefined): Gauge | undefined {
    const { layout } = this;
    const { code, region, instrs, dag } = graph;
    if (limits === undefined || code.gcn === undefined)
      return new SetGauge(code, this.tracker(graph, units, undefined));
    this.gcnSets ??= gcnPressureSets(code);
    if (limits.usesGcnTrackers) {
      const unitLiveness = units.after(layout.regions[region.index]);
      const tracker = new PieceTracker(layout.liveness, region.block, instrs, layout.liveOut(region), unitLiveness);
      return new GcnGauge(tracker, limits, this.gcnSets, dag.size, this.scratch);
    }
    if (this.bound.staysBelow(limits, layout.liveness, dag.items)) return undefined;
    const counter = new TupleCounter(this.tracker(graph, units, this.gcnSets), instrs);
    return new GcnGauge(counter, limits, this.gcnSets, dag.size, this.scratch);
  }

  private tracker(
    { region, instrs }: RegionGraph,
    units: UnitRanges,
    sets: readonly number[] | undefined,
  ): GenericTracker {
    const { layout } = this;
    return new GenericTracker(layout.liveness, {
      instrs,
      boundary: region.boundary,
      lanesAfter: layout.lanesAfter(region, region.boundary),
      units: units.after(layout.regions[region.index]),
      sets,
    });
  }
}

/** The instructions that have to move if `before` is turned into `after` from the top down. */
export function movedInstrs(before: readonly Instr[], after: readonly Instr[]): Instr[] {
  const moved = new Set<Instr>();
  let next = 0;
  for (const instr of after) {
    while (moved.has(before[next])) next++;
    if (before[next] === instr) next++;
    else moved.add(instr);
  }
  return [...moved];
}

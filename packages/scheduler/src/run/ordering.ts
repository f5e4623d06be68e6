import type { SUnit } from '@ms/dag';
import { GenericTracker, PieceTracker } from '@ms/regpressure/internal';
import type { Direction } from '@ms/targets/internal';
import type { Layout } from '../gate/layout.js';
import type { UnitRanges } from '../gate/unit-ranges.js';
import type { Heuristic } from '../heuristic.js';
import type { Observer } from '../observer.js';
import type { Gauge } from '../picking/gauge.js';
import { LimitGauge, TupleCounter } from '../picking/limit-gauge.js';
import { ListScheduler, type PickingRules } from '../picking/list-scheduler.js';
import { PressureBound } from '../picking/pressure-bound.js';
import { Ranking } from '../picking/ranking.js';
import { SetGauge } from '../picking/set-gauge.js';
import { Workload } from '../picking/workload.js';
import type { RegionGraph } from '../region.js';
import { Scratch } from '../scratch.js';
import type { GcnLimits, RegionPlan } from '../strategy.js';

/** Runs the picking loop on regions of one function, with the direction and the gauge that each calls for. */
export class Picker {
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
      trackers: plan.trackers,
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
    const sets = code.target.waves?.pressureSets;
    if (limits === undefined || sets === undefined) return new SetGauge(code, this.tracker(graph, units, undefined));
    if (limits.usesGcnTrackers) {
      const unitLiveness = units.after(layout.regions[region.index]);
      const tracker = new PieceTracker(layout.liveness, region.block, instrs, layout.liveOut(region), unitLiveness);
      return new LimitGauge(tracker, limits, sets, dag.size, this.scratch);
    }
    if (this.bound.staysBelow(limits, layout.liveness, dag.items)) return undefined;
    const counter = new TupleCounter(this.tracker(graph, units, sets), instrs);
    return new LimitGauge(counter, limits, sets, dag.size, this.scratch);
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

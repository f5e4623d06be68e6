import type { SUnit } from '@ms/dag';
import { GenericTracker, PieceTracker, type TrackedRegion } from '@ms/regpressure/internal';
import type { Direction, Instr } from '@ms/targets';
import type { Observer } from '../observer.js';
import type { Gauge } from '../picking/gauge.js';
import { GcnGauge, gcnPressureSets, TupleCounter } from '../picking/gcn-gauge.js';
import { ListScheduler } from '../picking/list-scheduler.js';
import { SetGauge } from '../picking/set-gauge.js';
import type { RegionGraph } from '../region.js';
import type { GcnLimits, RegionPlan } from '../strategy.js';
import type { Layout } from './layout.js';
import type { UnitRanges } from './unit-ranges.js';

/** Runs the picking loop on regions of one function, with the direction and the gauge that each calls for. */
export class Picker {
  private gcnSets: readonly number[] | undefined = undefined;

  /** `units` is undefined after allocation. `direction` overrides every other choice of one. */
  constructor(
    private readonly layout: Layout,
    private readonly units: UnitRanges | undefined,
    private readonly direction: Direction | undefined,
    private readonly observer: Observer | undefined,
  ) {}

  pick(graph: RegionGraph, plan: RegionPlan): { order: SUnit[]; reachedLimit: boolean } {
    const { code } = graph;
    const { units } = this;
    const policy = units === undefined ? undefined : code.target.regionPolicy(code, graph.instrs.length);
    const gauge = units !== undefined && policy?.tracksPressure ? this.gauge(graph, units, plan.limits) : undefined;
    const order = new ListScheduler(graph, {
      direction: this.direction ?? plan.direction ?? policy?.direction ?? code.target.postRaDirection(code),
      heuristics: plan.heuristics ?? [],
      pendingHeuristics: plan.pendingHeuristics,
      tracksPressure: policy?.tracksPressure ?? false,
      ignoresLatency: policy?.disablesLatencyHeuristic ?? false,
      gauge,
      observer: this.observer,
      onMove: units?.noteMove,
    }).run();
    return { order, reachedLimit: gauge?.reachedLimit ?? false };
  }

  private gauge({ code, region, instrs }: RegionGraph, units: UnitRanges, limits: GcnLimits | undefined): Gauge {
    const { layout } = this;
    const track = (sets: readonly number[] | undefined): TrackedRegion => ({
      instrs,
      boundary: region.boundary,
      liveAfter: layout.liveAfterBoundary(region),
      units: units.after(layout.regions[region.index]),
      sets,
    });
    if (limits === undefined || code.gcn === undefined) {
      return new SetGauge(code, new GenericTracker(layout.liveness, track(undefined)));
    }
    this.gcnSets ??= gcnPressureSets(code);
    const counter = limits.usesGcnTrackers
      ? new PieceTracker(layout.liveness, region.block, track(undefined))
      : new TupleCounter(new GenericTracker(layout.liveness, track(this.gcnSets)), instrs);
    return new GcnGauge(counter, limits, this.gcnSets);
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

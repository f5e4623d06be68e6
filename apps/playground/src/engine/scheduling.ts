// A function of MIR under one strategy, and then under moves by hand.
import { EdgeKind } from '@ms/dag';
import type { MachineFunction } from '@ms/mir';
import { recordSchedule } from '@ms/report';
import { originOf, Shown, takeSnapshot } from '@ms/report/internal';
import {
  type Attempt,
  type Observer,
  type RegionGraph,
  type Run,
  type ScheduleOptions,
  type Stage,
  type Strategy,
  schedule,
} from '@ms/scheduler';
import type { Target } from '@ms/targets';
import type { Subject } from '../protocol.js';
import type { Move } from '../session.js';
import { orderAfter, surroundingsIn, type Unit } from './moves.js';

export interface Plan {
  readonly fn: MachineFunction;
  readonly target: Target;
  readonly strategy: Strategy;
  readonly options: ScheduleOptions;
}

/** Moves by hand obey the true dependences and the author's waits, but no mutation's preferences. */
const BY_HAND = { mutations: [], ignoresWaits: false, ignoresLanes: false };

const ONE_PASS: Stage = { name: 'schedule', start: () => ({}) };

function unitOf(graph: RegionGraph): Unit {
  const { dag, exit, instrs, region } = graph;
  return {
    index: region.index,
    ids: instrs.map(({ mir }) => mir.line),
    preds: (node) => dag.preds(node).flatMap((edge) => (dag.isWeak(edge) ? [] : dag.from(edge))),
    succs: (node) => dag.succs(node).flatMap((edge) => (dag.isWeak(edge) || dag.to(edge) === exit ? [] : dag.to(edge))),
    describe(from, to) {
      const edges = dag.succs(from).filter((edge) => dag.to(edge) === to);
      const data = edges.find((edge) => dag.kind(edge) === EdgeKind.data);
      return { why: originOf(graph, data ?? edges[0]), isData: data !== undefined };
    },
  };
}

function applyMoves(run: Run, moves: readonly Move[]): Attempt[] {
  return run.regions
    .filter(({ index }) => moves.some(([unit]) => unit === index))
    .map((region) => run.schedule(region, { ...BY_HAND, order: (graph) => orderAfter(unitOf(graph), moves) }));
}

/** Changes the function, with the moves as a last stage. */
export function scheduleWithMoves({ fn, target, strategy, options }: Plan, moves: readonly Move[]): void {
  const stages = (strategy.stages ?? [ONE_PASS]).map((stage) => ({
    name: stage.name,
    start: (run: Run) => stage.start(run),
  }));
  const byHand: Stage = { name: 'by hand', start: (run) => void applyMoves(run, moves) };
  schedule(fn, target, { ...strategy, ignoresWaits: strategy.ignoresWaits, stages: [...stages, byHand] }, options);
}

/**
 * A dry run that is kept open, so that a move costs only its own region. The trace does not hear of the moves, so the
 * strategy's reasons still stand beside them.
 */
export class Scheduling {
  readonly shown: Shown;
  private run: Run | undefined;
  private readonly units = new Map<number, Unit>();

  /** `like` is the same function under another strategy. */
  constructor({ fn, target, strategy, options }: Plan, like?: Shown) {
    const untilFinish = (recorder: Observer): Observer =>
      new Proxy(recorder, {
        get: (own, key: keyof Observer) => {
          if (this.run) return undefined;
          if (key !== 'finish') return own[key]?.bind(own);
          return (run: Run) => {
            own.finish?.(run);
            this.run = run;
          };
        },
      });
    const trace = recordSchedule(
      ({ observer = {}, dryRun }) =>
        schedule(fn, target, strategy, { ...options, observer: untilFinish(observer), dryRun }),
      { timing: options.timing, rivals: Infinity },
    );
    if (trace === undefined) throw new Error(`'${fn.name}' is optnone, so it is not scheduled`);
    this.shown = new Shown(trace, like);
  }

  /** The run is put back as the strategy left it, once `use` has seen it with the moves. */
  withMoves<Result>(moves: readonly Move[], use: (shown: Shown) => Result): Result {
    const { run, shown } = this;
    if (run === undefined || moves.length === 0) return use(shown);
    const attempts = applyMoves(run, moves);
    try {
      const known = shown.trace.result.regions.map((same, index) =>
        moves.some(([unit]) => unit === index) ? undefined : same,
      );
      return use(new Shown({ ...shown.trace, result: takeSnapshot(run, known) }, shown));
    } finally {
      for (const attempt of attempts) run.revert(attempt, 'a move is only shown');
    }
  }

  surroundings(moves: readonly Move[], line: number, index: number): ReturnType<Subject['surroundings']> {
    const { run } = this;
    if (run?.regions[index] === undefined) return 'It is outside the regions, and never moves.';
    const unit = this.units.get(index) ?? unitOf(run.graph(run.regions[index], BY_HAND));
    this.units.set(index, unit);
    const order = orderAfter(unit, moves);
    const lines = order.map((node) => unit.ids[node]);
    if (!lines.includes(line)) return 'It closes the region or is inside a bundle, and does not move by itself.';
    return surroundingsIn(unit, order, lines, lines.indexOf(line));
  }
}

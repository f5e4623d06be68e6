import { fitsWithin, type Registers } from '@ms/regpressure/internal';
import type { RegionGraph } from '@ms/scheduler';
import { ANNEALING } from '../constants.js';
import type { Random } from '../random.js';
import { Annealer, type Solution } from '../region/anneal.js';
import { lengthBound, type Margins, marginsOf } from '../region/bounds.js';
import { gpuTimeModel } from '../region/clock.js';
import { solveExactly } from '../region/exact.js';
import { orderByRank } from '../region/list.js';
import type { Problem } from '../region/problem.js';

/** An order of a whole function, as a number for each instruction by id. It outlasts rematerialization. */
export type InstrRanks = Float64Array;

/** Ranks an instruction so late that it is placed only when its user needs it. So is a copy that a ranking lacks. */
export const WHEN_NEEDED = Number.MAX_SAFE_INTEGER;

/** The searches of one region, and the best order that the function has accepted for it. */
export class RegionSearch {
  /** In clocks. */
  readonly bound: number;
  current: Solution;
  /** The least length within a cap, if branch and bound has proved one. */
  private proof: { readonly length: number; readonly cap: Registers } | undefined = undefined;
  private solvedSeeds: readonly Solution[] | undefined = undefined;
  private readonly margins: Margins;
  private readonly annealer: Annealer;

  constructor(
    readonly problem: Problem,
    readonly graph: RegionGraph,
    current: InstrRanks,
    private readonly rankings: readonly InstrRanks[],
    /** How often it is taken to run, relative to code outside loops. */
    readonly weight: number,
    random: Random,
  ) {
    this.annealer = new Annealer(problem, gpuTimeModel(problem), random);
    this.current = this.solutionOf(current);
    this.margins = marginsOf(problem, this.current.order);
    this.bound = lengthBound(problem, this.margins);
  }

  /** One solution for each of the rankings that it was given. */
  get seeds(): readonly Solution[] {
    this.solvedSeeds ??= this.rankings.map((ranking) => this.solutionOf(ranking));
    return this.solvedSeeds;
  }

  /** The least length of any order within `cap`, as far as it is proved. */
  boundWithin(cap: Registers): number {
    return this.proof && fitsWithin(cap, this.proof.cap) ? this.proof.length : this.bound;
  }

  excess(solution: Solution, cap: Registers): number {
    return fitsWithin(solution.peak, cap) ? 0 : this.annealer.excess(solution.order, cap);
  }

  /** Of `solution` and the seeds, the one nearest to keeping within `cap`, and of those the shortest. */
  bestStart(solution: Solution, cap: Registers): Solution {
    return [solution, ...this.seeds]
      .map((start) => ({ start, excess: this.excess(start, cap) }))
      .sort((a, b) => a.excess - b.excess || a.start.length - b.start.length)[0].start;
  }

  /** An order that keeps within `cap` or, failing that, exceeds it little. */
  relieve(start: Solution, cap: Registers, work: number, heat?: number): Solution {
    if (fitsWithin(start.peak, cap)) return start;
    if (this.problem.size <= ANNEALING.exactSize) {
      const { order } = solveExactly(this.problem, this.margins, { cap, shorterThan: Infinity, work });
      if (order) return this.annealer.evaluate(order);
    }
    return this.annealer.relieve(start.order, cap, work, heat);
  }

  /** An order that is no longer than `start`, and exceeds `cap` no more. */
  shorten(start: Solution, cap: Registers, work: number, heat?: number): Solution {
    const bound = this.boundWithin(cap);
    if (start.length <= bound) return start;
    if (this.problem.size > ANNEALING.exactSize || !fitsWithin(start.peak, cap)) {
      return this.annealer.shorten(start.order, cap, bound, work, heat);
    }
    const annealed = this.annealer.shorten(start.order, cap, bound, work / 2, heat);
    const query = { cap, shorterThan: annealed.length, work: work / 2 };
    const { order, isComplete } = solveExactly(this.problem, this.margins, query);
    const best = order ? this.annealer.evaluate(order) : annealed;
    if (isComplete) this.proof = { length: best.length, cap };
    return best;
  }

  evaluate(order: Int32Array): Solution {
    return this.annealer.evaluate(order);
  }

  private solutionOf(ranking: InstrRanks): Solution {
    return this.annealer.evaluate(
      orderByRank(this.problem, (node) => ranking[this.graph.instrs[node].id] ?? WHEN_NEEDED),
    );
  }
}

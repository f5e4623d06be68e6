// The search of one GPU function. This file holds its state, and the others in this folder change that.
//
// The state is an order for each region, and the values that have been moved to their readers. Regions are ordered one at
// a time, but registers are given to the whole function, and decide how many waves share a SIMD. So the search has two levels.
//
// Within a region, annealing (region-search.ts) shortens an order under a *cap* on its pressure, or brings it under one.
// It goes by the quick clock of @ms/timing, which needs *assumptions*: how many waves share each unit, and how late results come.
//
// Across regions, a Judge predicts the allocation of each choice of orders, and refuses one that adds a spill or loses a
// wave. The allocator wastes registers erratically, so a refusal lowers the cap, and the region is annealed again.
//
// Three searches work under a Judge. OccupancySearch reaches a number of waves, by reordering and by sinking cheap values.
// LoopSearch gives a hot loop the order that the full simulator finds fastest, and LengthSearch shortens all else.
// SpeedSearch runs them for each number of waves that may pay, and keeps the fastest result.
//
// Work is counted and never timed, so a seed always gives the same schedule. Nothing here is trusted to be legal: the
// orders go through the gate at the end, as any strategy's do.
import { type Allocation, Allocator, largerOf, type Registers } from '@ms/regpressure/internal';
import type { Region, RegionGraph, Run } from '@ms/scheduler';
import type { Instr } from '@ms/targets';
import { loopWeight } from '@ms/timing';
import {
  type Assumptions,
  CodeTimer,
  endsOf,
  findLoops,
  type LoopNest,
  type Order,
  stepTableOf,
} from '@ms/timing/internal';
import type { Random } from '../random.js';
import { Annealer, type Solution } from '../region/anneal.js';
import { buildProblem, type Timed } from '../region/build-problem.js';
import { gpuTimeModel } from '../region/clock.js';
import { type InstrRanks, RegionSearch, WHEN_NEEDED } from './region-search.js';

/** One solution for each region. */
export type Choice = readonly Solution[];

export const peakOf = (choice: Choice): Registers => choice.reduce((most, { peak }) => largerOf(most, peak), 0);

/** What the lengths of regions are reckoned for. */
export interface WaveAssumptions extends Assumptions {
  readonly waves: number;
}

/** A function under search. The run sees no order until `apply`, so every graph is built from the input's. */
export class Workspace {
  regions: readonly RegionSearch[] = [];
  /** The instructions that were moved, and the copies, in the order in which that was done. */
  readonly rematerialized: Instr[] = [];
  readonly nest: LoopNest;
  /** These two by a region's list of instructions, which every edit of the region replaces. */
  private readonly graphs = new WeakMap<readonly Instr[], RegionGraph>();
  private timings = new WeakMap<readonly Instr[], Timed>();
  private allocator: Allocator | undefined = undefined;
  private blocks: Instr[][] = [];
  private offsets: number[] = [];

  constructor(
    readonly run: Run,
    private readonly seeds: readonly InstrRanks[],
    private readonly random: Random,
    moves: readonly Instr[],
    public assumed: WaveAssumptions,
  ) {
    this.nest = findLoops(run.code);
    for (const instr of moves) run.rematerialize(instr);
    this.rematerialized.push(...moves);
    this.rebuild(seeds[0]);
  }

  get current(): Choice {
    return this.regions.map((region) => region.current);
  }

  set current(choice: Choice) {
    this.regions.forEach((region, i) => {
      region.current = choice[i];
    });
  }

  /** How often a region is taken to run. */
  weightOf({ block }: Region): number {
    return loopWeight(this.nest.innermost[block.index]?.depth ?? 0);
  }

  /** The sum of the regions' lengths, each by its weight. */
  length(choice: Choice): number {
    return this.regions.reduce((total, { weight }, i) => total + weight * choice[i].length, 0);
  }

  /** The instructions of each block. The lists are used again by the next call. */
  orderOf(choice: Choice): Order {
    this.regions.forEach(({ graph }, i) => {
      const instrs = this.blocks[graph.region.block.index];
      choice[i].order.forEach((node, at) => {
        instrs[this.offsets[i] + at] = graph.instrs[node];
      });
    });
    return this.blocks;
  }

  allocate(choice: Choice): Allocation {
    this.allocator ??= new Allocator(this.run.liveness);
    return this.allocator.allocate(this.orderOf(choice));
  }

  /** Reckons all lengths anew, each region's between the present orders of its neighbours. This replaces the regions. */
  retime(assumed: WaveAssumptions): void {
    this.assumed = assumed;
    this.timings = new WeakMap();
    this.rebuild(this.ranking());
  }

  /** A search of one region under other assumptions, between its neighbours' orders in `choice`. The workspace stays as it is. */
  annealerAt(index: number, assumed: Assumptions, choice: Choice): Annealer {
    const { graph, problem } = this.regions[index];
    this.orderOf(choice);
    const timing = this.timed(graph, this.offsets[index], this.timerFor(this.assumed), assumed);
    return new Annealer(problem, gpuTimeModel({ ...problem, ...timing }), this.random);
  }

  /** Computes each value, in order, in the regions that read it: just before its first reader there. */
  sink(instrs: readonly Instr[]): void {
    const { run } = this;
    const ranking = this.ranking();
    for (const instr of instrs) {
      const home = run.regionOf(instr);
      const readers = new Set(run.useDef.readers(instr.operands[0].virtualReg).map((reader) => run.regionOf(reader)));
      const places = [...readers].filter((place): place is Region => place !== undefined && place !== home);
      const last = places.length === readers.size ? places.pop() : undefined;
      for (const place of places) if (run.canCopy(instr, place)) this.rematerialized.push(run.copy(instr, place));
      const left = run.useDef.readers(instr.operands[0].virtualReg);
      if (last === undefined || left.some((reader) => run.regionOf(reader) !== last) || !run.canRecompute(instr, last))
        continue;
      run.sink(instr);
      this.rematerialized.push(instr);
      ranking[instr.id] = WHEN_NEEDED;
    }
    this.rebuild(ranking);
  }

  /** Returns a function that brings back the present orders, and takes back every later move. */
  checkpoint(): () => void {
    const { current, regions, assumed, timings } = this;
    const ranking = this.ranking();
    const moves = this.rematerialized.length;
    return () => {
      for (const instr of this.rematerialized.splice(moves).reverse()) this.run.undoRematerialization(instr);
      this.assumed = assumed;
      this.timings = timings;
      if (this.regions === regions) this.current = current;
      else this.rebuild(ranking);
    };
  }

  /** Hands the current orders to the run. `describe` gives each region's note for explanations. */
  apply(describe: (region: RegionSearch) => unknown): void {
    for (const search of this.regions) {
      const { instrs, region } = search.graph;
      if (instrs.length < 2) continue;
      this.run.schedule(region, {
        order(graph) {
          graph.notes.set('search', describe(search));
          return search.current.order.map((node) => graph.nodeOf(instrs[node]));
        },
      });
    }
  }

  private ranking(): InstrRanks {
    const ranking = new Float64Array(this.run.code.instrs.length).fill(-1);
    let rank = 0;
    for (const { graph, current } of this.regions)
      for (const node of current.order) ranking[graph.instrs[node].id] = rank++;
    return ranking;
  }

  private rebuild(current: InstrRanks): void {
    const { run } = this;
    const seeds = this.seeds.map((ranking) => ranking.slice());
    for (const seed of seeds) for (const { id } of this.rematerialized) seed[id] = WHEN_NEEDED;
    const graphs = run.regions
      .filter(({ instrs }) => instrs.length > 0)
      .map((region) => {
        const graph = this.graphs.get(region.instrs) ?? run.graph(region);
        this.graphs.set(region.instrs, graph);
        return graph;
      });
    this.allocator = undefined;
    this.blocks = run.code.blocks.map(({ instrs }) => instrs.filter(({ isDebug }) => !isDebug));
    this.offsets = graphs.map(({ region, instrs }) => this.blocks[region.block.index].indexOf(instrs[0]));
    const rankOf = ({ id }: Instr): number => current[id] ?? WHEN_NEEDED;
    graphs.forEach(({ region, instrs }, i) => {
      instrs
        .toSorted((a, b) => rankOf(a) - rankOf(b))
        .forEach((instr, at) => {
          this.blocks[region.block.index][this.offsets[i] + at] = instr;
        });
    });
    // A copy renames operands, of which a timer would keep the old names.
    const timer = this.timerFor(this.assumed);
    this.regions = graphs.map((graph, i) => {
      const { region } = graph;
      const timing = this.timings.get(region.instrs) ?? this.timed(graph, this.offsets[i], timer, this.assumed);
      this.timings.set(region.instrs, timing);
      return new RegionSearch(
        buildProblem(run, graph, timing),
        graph,
        current,
        seeds,
        this.weightOf(region),
        this.random,
      );
    });
  }

  private timerFor({ waves }: WaveAssumptions): CodeTimer {
    return new CodeTimer(this.run.code, {}, { ...this.run.timing, waves });
  }

  private timed({ region, instrs }: RegionGraph, start: number, timer: CodeTimer, assumed: Assumptions): Timed {
    const stepTable = stepTableOf(instrs, timer, assumed);
    const place = { order: this.blocks, nest: this.nest, block: region.block.index, start, end: start + instrs.length };
    return { stepTable, ends: endsOf(instrs, stepTable, place, timer, assumed), tick: stepTable.slot * assumed.share };
  }
}

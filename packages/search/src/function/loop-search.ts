import type { Registers } from '@ms/regpressure/internal';
import { type Assumptions, CodeTimer, hedged, type Loop } from '@ms/timing/internal';
import { ANNEALING, LOOPS } from '../constants.js';
import type { Judge } from './judge.js';
import { type Choice, peakOf, type Workspace } from './workspace.js';

/**
 * Improves one hot loop by the simulator. The quick clock knows nothing of how waves fall into step, so this anneals
 * the loop's regions under several assumptions, from the best so far, and keeps each result that the simulator finds faster.
 */
export class LoopSearch {
  private readonly timer: CodeTimer;
  /** The indices of the loop's regions. */
  private readonly members: readonly number[];
  private best: number;
  private cap: Registers;

  constructor(
    private readonly workspace: Workspace,
    private readonly judge: Judge,
    private readonly loop: Loop,
  ) {
    const { code, timing } = workspace.run;
    this.timer = new CodeTimer(
      code,
      {},
      { ...timing, waves: judge.estimate?.residentWaves ?? workspace.assumed.waves },
    );
    this.members = workspace.regions.flatMap(({ graph }, index) =>
      loop.blocks.includes(graph.region.block.index) ? index : [],
    );
    this.best = this.clocksOf(workspace.current);
    this.cap = judge.cap;
  }

  /** No order takes fewer clocks than `floor`. */
  run(effort: number, floor: number): void {
    const { workspace, judge } = this;
    const { regions } = workspace;
    for (const seed of regions[0].seeds.keys()) this.offer((index) => regions[index].seeds[seed].order);
    let idle = 0;
    for (const [part, caution, heat] of LOOPS.draws) {
      const before = this.best;
      if (idle >= LOOPS.patience || before * (1 - LOOPS.worthwhile) <= floor || effort === 0) return;
      const assumed = { share: Math.max(1, Math.ceil(part * this.timer.machine.waves)), caution };
      const refused = this.offer((index, choice) => this.anneal(index, choice, assumed, effort, heat));
      if (refused) {
        const peak = peakOf(this.members.map((index) => refused[index]));
        this.cap = judge.tighten(this.cap, peak, judge.cap);
      } else idle = this.best < before * (1 - LOOPS.worthwhile) ? 0 : idle + 1;
    }
  }

  private anneal(index: number, choice: Choice, assumed: Assumptions, effort: number, heat: number): Int32Array {
    const { size } = this.workspace.regions[index].problem;
    const annealer = this.workspace.annealerAt(index, assumed, choice);
    const work = LOOPS.work * effort * Math.sqrt(size * (size + ANNEALING.padding));
    const { order } = choice[index];
    const start = this.judge.estimate?.excess
      ? order
      : annealer.relieve(order, this.cap, work / 2, ANNEALING.gentle).order;
    return annealer.shorten(start, this.cap, 0, work, heat).order;
  }

  /**
   * Gives each region of the loop a new order, in turn, and keeps them all if that is faster. Returns those that would
   * be, but for the registers that they need.
   */
  private offer(orderOf: (index: number, choice: Choice) => Int32Array): Choice | undefined {
    const { workspace, judge } = this;
    const choice = [...workspace.current];
    for (const index of this.members) choice[index] = workspace.regions[index].evaluate(orderOf(index, choice));
    const clocks = this.clocksOf(choice);
    if (clocks >= this.best) return undefined;
    if (!judge.allows(choice)) return choice;
    judge.impose(choice);
    this.best = clocks;
    return undefined;
  }

  private clocksOf(choice: Choice): number {
    return hedged(this.timer.loopClocks(this.workspace.orderOf(choice), this.loop));
  }
}

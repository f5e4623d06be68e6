// Tunes the innermost loops of one function, the costliest first. Each climbs as it stands, and then races its rotations.
// What wins is written out, timed again as a whole, and kept if it still gains and the proof holds.
import { type Assembly, proveAssembly } from '@ms/assembly';
import type { FunctionTiming } from '@ms/timing';
import { type LoopTimer, loopTimer, slowsHotLoop } from '@ms/timing/internal';
import { Random } from '../random.js';
import { Climb } from './climb.js';
import { Draft, obstacleIn } from './draft.js';
import { optionsFor, type TuneAssemblyOptions } from './options.js';
import { ownRegisters, poolOf, sharedCountWarnings } from './rewrite.js';
import { headsOf, isRotatable, oneTripFewer, rotated, withLongRun } from './rotate.js';

/** A smaller gain is within what the model's rounding gives. */
const LEAST_GAIN = 0.001;
/** What a rotation must gain to be worth a second copy of the loop. */
const ROTATION_GAIN = 0.01;
/** The shares of a loop's work for climbing as it stands, and for the race. The winner gets the rest. */
const PLAIN_SHARE = 0.2;
const RACE_SHARE = 0.5;
/** In a race a rotation gets at least so many times its instructions. */
const LEAST_RACE = 60;
/** Estimates of what it costs to write a file, read it again and time it: for each line, and for each loop. */
const REWRITING = { line: 2, loop: 500 };
/** A loop this near its floor is left at that. */
const AT_FLOOR = 1.005;

const HINT = /^\s*; (sched_(group_)?barrier|iglp_opt) /;
const INLINE_ASSEMBLY = /^\s*;;#ASM/;

/** In the instructions that work is counted in. */
export const rewritingCost = (lines: number, { loops }: FunctionTiming): number =>
  REWRITING.line * lines + REWRITING.loop * loops.length;

/** One text of the file, with the function's time in it. */
interface Text {
  readonly draft: Draft;
  readonly timer: LoopTimer;
  /** By their places among the loops. */
  readonly rotated: readonly number[];
}

export class FunctionSearch {
  /** False while it has used none of its work. */
  hasWorked = false;
  private best: Text;
  private readonly first: FunctionTiming;
  private readonly random: Random;
  private readonly rewriting: number;
  private refusal: string | undefined;
  /** A loop or a rotation was left out for lack of work. */
  private isCutShort = false;

  /** `options` name the function, and their lines are those of `input`. */
  constructor(
    private readonly start: string,
    private readonly input: Assembly,
    private readonly options: TuneAssemblyOptions,
  ) {
    const draft = new Draft(start, options);
    const timer = loopTimer(draft.assembly, { ...optionsFor(draft.assembly, input, options), doubts: true });
    this.best = { draft, timer, rotated: [] };
    this.first = timer.timing;
    this.random = new Random(options.seed ?? 0);
    this.rewriting = rewritingCost(draft.lines.length, this.first);
  }

  get text(): string {
    return this.best.draft.text;
  }

  get timing(): FunctionTiming {
    return withLongRun(this.best.timer.timing, this.rotated);
  }

  get rotated(): readonly number[] {
    return this.best.rotated;
  }

  /** Says why, if the function stays as it was. */
  run(work: number): string | undefined {
    const obstacle = obstacleIn(this.best.draft);
    if (obstacle) return obstacle;
    const loops = this.movableLoops();
    if (loops.length === 0) return 'it has no loop whose instructions can be moved';
    this.hasWorked = true;
    let [left, costs] = [work, loops.reduce((sum, { cost }) => sum + cost, 0)];
    for (const { at, loop, cost } of loops) {
      const share = Math.max((left * cost) / costs, 2 * this.rewriting);
      costs -= cost;
      if (loop.clocks <= AT_FLOOR * loop.floor) continue;
      this.isCutShort ||= left <= 0;
      if (left <= 0) continue;
      left -= share;
      // A proof fails mostly for a renaming, since that goes by a guess at which lanes are on.
      if (!this.tuneLoop(at, share, true)) this.tuneLoop(at, share / 2, false);
    }
    const cause = this.isCutShort ? ' before the work ran out; a higher effort tries more' : '';
    return this.text === this.start ? (this.refusal ?? `no faster order was found${cause}`) : undefined;
  }

  /** A text near to the first that the model finds about as fast, for a judge that knows better. It is not proved. */
  vary(): string {
    const loops = obstacleIn(this.best.draft) ? [] : this.movableLoops();
    if (loops.length === 0) return this.start;
    const { at } = loops[this.random.weighted(loops.map(({ cost }) => cost))];
    const climb = this.climbOf(this.best, at, true).wander();
    return climb.draft.write(climb.orders);
  }

  /** The costliest first. */
  private movableLoops() {
    return this.first.loops
      .map((loop, at) => ({ at, loop, cost: loop.weight * loop.clocks }))
      .filter(({ at, loop }) => loop.isInnermost && this.bodiesOf(this.best, at).length > 0)
      .sort((a, b) => b.cost - a.cost);
  }

  private climbOf(text: Text, at: number, renames: boolean): Climb {
    const { best, first, options, random } = this;
    // Without the launch, the waves are a guess, and only those that the registers allow are sure to be enough.
    const waves = options.lds === undefined ? Infinity : first.residency.waves;
    const { subject } = best.draft;
    const pool = sharedCountWarnings(this.start).length > 0 ? ownRegisters(subject) : poolOf(subject, waves);
    const terms = { pool: renames ? pool : undefined, random, written: first.loops[at].doubted ?? [] };
    return new Climb(text.draft, text.timer, text.timer.loops[at], this.bodiesOf(text, at), terms);
  }

  private bodiesOf({ draft, timer }: Text, at: number) {
    const { blocks } = draft.subject.fn;
    const { keepsHints, keepsInlineAssembly } = this.options;
    const isKept = (block: number): boolean =>
      draft.lines
        .slice(blocks[block].line, blocks[block].statements.at(-1)?.line)
        .some((line) => (keepsHints && HINT.test(line)) || (keepsInlineAssembly && INLINE_ASSEMBLY.test(line)));
    return timer.loops[at].blocks
      .filter((block) => block < blocks.length && !isKept(block))
      .flatMap((block) => draft.body(block) ?? []);
  }

  /** Undefined if the model no longer sees the same loops in it. */
  private versionOf(text: string, rotated: readonly number[], doubts: boolean): Text | undefined {
    const draft = new Draft(text, this.options);
    const sameTrips = oneTripFewer(this.first.loops, rotated);
    const options = optionsFor(draft.assembly, this.input, {
      ...this.options,
      trips: undefined,
      tripsByLine: undefined,
      tripsByFunction: undefined,
    });
    const timer = loopTimer(draft.assembly, { ...options, sameTrips, doubts });
    const kinds = ({ loops, timing, isPingPong }: LoopTimer): string =>
      loops.map((loop, at) => `${timing.loops[at].depth} ${timing.loops[at].products} ${isPingPong(loop)}`).join();
    return kinds(timer) === kinds(this.best.timer) ? { draft, timer, rotated } : undefined;
  }

  /** False if the proof has refused all that gained. */
  private tuneLoop(at: number, work: number, renames: boolean): boolean {
    const { best, first } = this;
    const plain = this.climbOf(best, at, renames).run(PLAIN_SHARE * work);
    const [body] = plain.bodies;
    const size = body.items.length;
    const order = plain.orders.get(body) ?? body.items;
    const mayRotate = first.loops[at].trips > 2 && isRotatable(best.draft, body);
    const entries = Math.ceil(
      (RACE_SHARE * work - 2 * this.rewriting) / (2 * (2 * this.rewriting + LEAST_RACE * size)),
    );
    // Versions of several functions, from several searches, may come to share a file.
    let label = `.Lrotated${at}_${first.name.replace(/\W/g, '_')}`;
    while (best.draft.text.includes(label)) label += '_';
    const heads = mayRotate ? headsOf(order, body, Math.max(0, entries) + 1) : [];
    this.isCutShort ||= heads.length > Math.max(0, entries);
    let racing = heads.slice(0, Math.max(0, entries)).flatMap((head) => {
      const version = this.versionOf(rotated(best.draft, body, order, head, label), [...best.rotated, at], false);
      return version && this.bodiesOf(version, at).length > 0 ? this.climbOf(version, at, renames) : [];
    });
    let left = (1 - PLAIN_SHARE) * work - racing.length * 2 * this.rewriting;
    for (let share = (RACE_SHARE * work) / 2; racing.length > 0; share /= 2) {
      for (const climb of racing) climb.run(share / racing.length);
      left -= share;
      racing = racing.sort((a, b) => a.score - b.score).slice(0, Math.ceil(racing.length / 2));
      if (racing.length === 1) break;
    }
    const winners = [...racing.filter(({ score }) => score < (1 - ROTATION_GAIN) * plain.score), plain];
    winners[0].run(left);
    this.refusal = undefined;
    const isKept = winners.some((climb) =>
      climb.results.some((orders) =>
        this.keep(climb.draft.write(orders), at, climb === plain ? best.rotated : [...best.rotated, at]),
      ),
    );
    return isKept || this.refusal === undefined;
  }

  private keep(text: string, at: number, rotated: readonly number[]): boolean {
    const { first, options } = this;
    const version = this.versionOf(text, rotated, true);
    if (version === undefined) return false;
    const { clocks, waves, loops } = version.timer.timing;
    // A loop that is off the way which the function is taken to go adds nothing to its clocks.
    const gains = loops[at].clocks < (1 - LEAST_GAIN) * first.loops[at].clocks && clocks <= this.timing.clocks;
    const slows =
      loops.some((loop, at) => loop.clocks > first.loops[at].clocks) || slowsHotLoop(first.loops, loops, first.clocks);
    if (!gains || slows || waves < first.waves) return false;
    const texts = [this.start, text].map((each) => ({ ...options, text: each }));
    const [difference] = proveAssembly(texts[0], texts[1]).differences;
    if (difference) this.refusal = `a faster order could not be proved: ${difference.message}`;
    else this.best = version;
    return !difference;
  }
}

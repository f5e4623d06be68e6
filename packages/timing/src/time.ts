import { Bodies, type Body, type Variation } from './bodies.js';
import { CAUSES } from './causes.js';
import { Role } from './cost.js';
import { DOUBTS, longRunClocks, type Unknown } from './doubts.js';
import { type Loop, MAX_WEIGHT } from './loops.js';
import { groupHomesOf, type Machine, type TimingOptions } from './machine.js';
import type { Program } from './program.js';
import { Shape } from './shape.js';
import type { Wait } from './steady.js';
import type { FunctionTiming, LoopTiming } from './timings.js';
import { busiestUnit } from './work.js';

const WAITS_KEPT = 8;
/** The share of the usual iterations with which the ends of a range are simulated. */
const RANGE_EFFORT = 0.125;
/** The model's own error, where nothing is unknown. What it leaves out makes code slower, so this adds to a range's top. */
const OWN_ERROR = 0.05;
/** The share of a loop's work from which a branch is worth naming. */
const TELLING_SHARE = 0.02;

export const round = (value: number, digits = 1): number => (value < 1e15 ? Number(value.toFixed(digits)) : value);

export class FunctionTimer {
  readonly shape: Shape;
  readonly bodies: Bodies;

  constructor(
    program: Program,
    private readonly machine: Machine,
    private readonly options: TimingOptions,
  ) {
    this.shape = new Shape(program, machine, options);
    this.bodies = this.varied({});
  }

  varied(variation: Variation, options = this.options): Bodies {
    return new Bodies(this.shape, this.machine, options, variation);
  }

  /** The clocks of an innermost loop alone: as estimated, and then under each doubt. */
  clocksOf(header: number): number[] {
    const all = [this.bodies, ...DOUBTS.map((doubt) => this.varied({ doubt }))];
    return all.map((bodies) => bodies.of(this.shape.nest.innermost[header]).clocks);
  }

  /** For each of these lines that stalls: for how long, in one iteration of its innermost loop. */
  stallsAt(lines: ReadonlySet<number>): Map<number, number> {
    const { program, nest } = this.shape;
    const homes = new Map<number, Loop | undefined>();
    program.blocks.forEach(({ ops }, block) => {
      for (const { line } of ops) if (lines.has(line)) homes.set(line, nest.innermost[block]);
    });
    const bodies = this.varied({ effort: 0 });
    const own = (loop: Loop | undefined): Wait[] =>
      bodies.of(loop).waits.filter(({ line }) => homes.has(line) && homes.get(line) === loop);
    return new Map([...new Set(homes.values())].flatMap(own).map(({ line, clocks }) => [line, clocks]));
  }

  time(name: string): FunctionTiming {
    const { shape, options } = this;
    const { waves, residency, device, subtarget } = this.machine;
    const weights = new Map<Loop | undefined, number>();
    for (const loop of shape.nest.loops)
      weights.set(loop, Math.min(MAX_WEIGHT, (weights.get(loop.parent) ?? 1) * shape.tripsOf(loop).trips));
    const whole = this.bodies.of(undefined);
    const rangeOf = options.ranges ? this.ranger() : undefined;
    const doubted = options.doubts ? [this.bodies, ...DOUBTS.map((doubt) => this.varied({ doubt }))] : undefined;
    const lightest = doubted && this.varied({ isLightest: true });
    const doubtedOf = (loop: Loop): number[] | undefined =>
      doubted &&
      [...doubted, (loop.blocks.length > 1 && lightest) || this.bodies].map((it) => round(it.of(loop).clocks));
    const loops = shape.nest.loops.map((loop) => ({
      ...this.describe(loop, this.bodies.of(loop)),
      ...rangeOf?.(loop),
      ...(doubted && { doubted: doubtedOf(loop) }),
      weight: weights.get(loop) ?? 1,
    }));
    const longRunOf = (bodies: Bodies): number => {
      const timed = shape.nest.loops.map((loop, at) => ({ ...loops[at], clocks: round(bodies.of(loop).clocks) }));
      return Math.round(longRunClocks({ clocks: Math.round(bodies.of(undefined).clocks), loops: timed }));
    };
    // The fullest compute unit ends last, and each of its SIMDs runs its waves one after another at that pace.
    const groups = Math.ceil((options.grid ?? 0) / groupHomesOf(subtarget, device));
    const turns = (waves * groups) / residency.workgroups;
    return {
      name,
      waves,
      residency,
      clocks: Math.round(whole.clocks),
      products: round(whole.products),
      bytes: round(whole.bytes),
      groupWaves: Math.ceil(residency.workgroupSize / subtarget.wavefrontSize),
      device,
      ...(options.grid !== undefined && { microseconds: round((turns * whole.clocks) / device.megahertz, 3) }),
      branches: shape.program.facts
        ? shape.program.blocks.flatMap(({ ops, successors }) => (successors.length > 1 ? (ops.at(-1)?.line ?? []) : []))
        : [],
      loops,
      ...(doubted && { longRun: doubted.map(longRunOf) }),
    };
  }

  private describe(
    loop: Loop,
    { clocks, work, products, bytes, stalls, waits, own, timeline }: Body,
  ): Omit<LoopTiming, 'weight'> {
    const { shape } = this;
    const unit = busiestUnit(work);
    const causes = CAUSES.map((cause, index) => [cause, round(stalls[index])] as const);
    const total = work.issue + work.matrix + work.lds + work.memory;
    const forks = shape.program.facts ? this.bodies.waysOf(loop).forks(this.options.branches) : [];
    const partner = shape.partners.get(loop);
    return {
      line: shape.lineOf(loop),
      depth: loop.depth,
      isInnermost: shape.loopsIn(loop).length === 0,
      clocks: round(clocks),
      floor: round(Math.min(work[unit], clocks)),
      busiestUnit: unit,
      matrixUse: clocks > 0 ? round(work.matrix / clocks, 3) : 0,
      stalls: Object.fromEntries(causes.filter(([, time]) => time > 0).sort((a, b) => b[1] - a[1])),
      waits: mergedWaits(waits).slice(0, timeline ? undefined : WAITS_KEPT),
      instructions: own.filter(({ cost }) => cost.role !== Role.free).length,
      matrixInstructions: own.filter(({ cost }) => cost.role === Role.matrix).length,
      spills: own.filter(({ isSpill }) => isSpill).length,
      accumulatorMoves: own.filter(({ text }) => /^v_accvgpr/i.test(text)).length,
      products: round(products),
      bytes: round(bytes),
      assumedBranches: forks
        .filter(({ block, saves }) => saves >= TELLING_SHARE * total && shape.program.blocks[block].ops.length > 0)
        .map(({ block, saves }) => ({
          line: shape.program.blocks[block].ops.at(-1)?.line ?? 0,
          saves: round(saves / total, 2),
        })),
      ...(partner && { partner: shape.lineOf(partner) }),
      ...shape.tripsOf(loop),
      ...(timeline && { timeline }),
    };
  }

  /** Each unknown is varied alone. The short runs are taken as factors, so that their own error drops out. */
  private ranger(): (loop: Loop) => Pick<LoopTiming, 'range' | 'spannedBy'> {
    const effort = RANGE_EFFORT;
    const plain = this.varied({ effort });
    const varied: [Unknown, Bodies][] = [
      ...DOUBTS.map((doubt): [Unknown, Bodies] => [doubt.unknown, this.varied({ doubt, effort })]),
      ['branches', this.varied({ isLightest: true, effort })],
    ];
    return (loop) => {
      const { clocks, work } = this.bodies.of(loop);
      const matters = {
        memory: work.memory + work.lds > 0,
        lds: work.lds > 0,
        queues: work.memory + work.lds > 0,
        branches: loop.blocks.length > 1,
      };
      const factors = varied
        .filter(([unknown]) => matters[unknown] && clocks > 0)
        .map(([unknown, bodies]) => ({ unknown, factor: bodies.of(loop).clocks / plain.of(loop).clocks }));
      const all = [1, ...factors.map(({ factor }) => factor)];
      const [widest] = factors.toSorted((a, b) => Math.abs(Math.log(b.factor)) - Math.abs(Math.log(a.factor)));
      return {
        range: [round(clocks * Math.min(...all, 1 - OWN_ERROR)), round(clocks * Math.max(...all) * (1 + OWN_ERROR))],
        ...(widest && Math.abs(widest.factor - 1) > OWN_ERROR && { spannedBy: widest.unknown }),
      };
    };
  }
}

/** The longest first. An instruction of an unrolled inner loop waits once in each copy, and on each route. */
export function mergedWaits(waits: readonly Wait[]): Wait[] {
  const merged = new Map<string, Wait>();
  for (const wait of waits.toSorted((a, b) => b.clocks - a.clocks)) {
    const key = `${wait.line} ${wait.text}`;
    const known = merged.get(key);
    merged.set(key, known ? { ...known, clocks: known.clocks + wait.clocks } : wait);
  }
  return [...merged.values()]
    .sort((a, b) => b.clocks - a.clocks)
    .map((wait) => ({ ...wait, clocks: round(wait.clocks) }));
}

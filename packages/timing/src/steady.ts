// Runs a SIMD until its loop is steady, and then takes its measure.
import { CAUSES, causeOfSlowIssue, type StallCause } from './causes.js';
import { Pipe, Port, Role } from './cost.js';
import { drainedBy, loadsIntoLds } from './drains.js';
import type { Machine } from './machine.js';
import type { Op } from './program.js';
import { type Issue, Simd } from './simd.js';
import type { Stream } from './stream.js';

/** Something that a wave or a unit did, or waited for. */
export interface Span {
  /** `wave N`, or a unit. */
  readonly track: string;
  /** In clocks, from the start of the timeline. */
  readonly start: number;
  readonly clocks: number;
  readonly line: number;
  readonly text: string;
  /** Set if the wave was waiting to issue the instruction. */
  readonly stall?: StallCause;
}

/** An instruction that holds its wave up. */
export interface Wait {
  readonly line: number;
  readonly text: string;
  /** For each iteration, in the unit of a loop's `clocks`. */
  readonly clocks: number;
  /** That of its longest wait. */
  readonly cause: StallCause;
  /**
   * The access or result that it waited for, what held the unit or the queue, or what held up the last wave to reach the
   * barrier. `wave` says whose instruction that was.
   */
  readonly on?: {
    readonly line: number;
    readonly text: string;
    readonly wave: 'own' | 'other';
    readonly source?: string;
  };
  /** The loads into LDS that it also waits for, only because they were issued before a load whose value is needed. */
  readonly drains?: number;
  /** In assembly with debug information: the line of the user's program, as `file:line`. */
  readonly source?: string;
}

/** All in the SIMD's clocks for one iteration of one wave. */
export interface Steady {
  readonly clocks: number;
  /** By the index of the cause. */
  readonly stalls: readonly number[];
  readonly waits: readonly Wait[];
  readonly timeline: readonly Span[] | undefined;
}

/** Iterations are measured until about this many instructions have issued, within the bounds that follow. */
const MEASURED_INSTRUCTIONS = 16_000;
const ITERATIONS = { least: 2, most: 48 };
/** A wave that priorities starve is given up on when another has gone this many times as far as it should. */
const STARVED = 4;
const TIMELINE_ITERATIONS = 2;

const isBarrierEnd = ({ cost }: Op): boolean => cost.role === Role.barrier || cost.role === Role.barrierWait;

class Ledger {
  readonly stalls = new Float64Array(CAUSES.length);
  private readonly waited: Float64Array;
  private readonly longest: Float64Array;
  private readonly causes: Int32Array;
  private readonly culprits: Int32Array;
  private readonly areOthers: Uint8Array;

  constructor(private readonly ops: readonly Op[]) {
    this.waited = new Float64Array(ops.length);
    this.longest = new Float64Array(ops.length);
    this.causes = new Int32Array(ops.length);
    this.culprits = new Int32Array(ops.length);
    this.areOthers = new Uint8Array(ops.length);
  }

  add(at: number, clocks: number, cause: number, culprit: number, isOther = false): void {
    this.stalls[cause] += clocks;
    this.waited[at] += clocks;
    if (clocks <= this.longest[at]) return;
    this.longest[at] = clocks;
    this.causes[at] = cause;
    this.culprits[at] = culprit;
    this.areOthers[at] = Number(isOther);
  }

  waits(scale: number): Wait[] {
    const waits: Wait[] = [];
    const mayDrain = this.ops.some(loadsIntoLds);
    for (const [at, { line, text }] of this.ops.entries()) {
      if (this.waited[at] === 0) continue;
      const culprit = this.ops[this.culprits[at]];
      const on = culprit && {
        line: culprit.line,
        text: culprit.text,
        wave: this.areOthers[at] ? ('other' as const) : ('own' as const),
      };
      const drains = mayDrain ? drainedBy(this.ops, at) : 0;
      const wait = { line, text, clocks: this.waited[at] * scale, cause: CAUSES[this.causes[at]], on };
      waits.push(drains > 0 ? { ...wait, drains } : wait);
    }
    return waits;
  }
}

/** The instruction to show as waiting: the simulator lets a barrier issue, and holds back what follows it. */
function waiterOf({ ops }: Stream, { wave, at, cause }: Issue): number {
  const before = (at === wave.from ? wave.to : at) - 1;
  return CAUSES[cause] === 'barrier' && isBarrierEnd(ops[before]) ? before : at;
}

function spansOf(stream: Stream, issue: Issue): Span[] {
  const { wave, at, since, start, cause, serviceStart } = issue;
  const { line, text, cost } = stream.ops[at];
  const track = `wave ${wave.index}`;
  const spans: Span[] = [{ track, start, clocks: cost.issue, line, text }];
  if (start > since) {
    const { line, text } = stream.ops[waiterOf(stream, issue)];
    spans.unshift({ track, start: since, clocks: start - since, line, text, stall: CAUSES[cause] });
  }
  if (cost.pipe !== Pipe.none)
    spans.push({ track: Pipe[cost.pipe], start: serviceStart, clocks: cost.service, line, text });
  else if (cost.role >= Role.vector && cost.role <= Role.transcendental)
    spans.push({ track: 'vector', start, clocks: cost.hold, line, text });
  return spans;
}

/** `effort` is the share of the usual iterations to measure. At 0 it is a single one. */
export function runSteady(
  stream: Stream,
  machine: Machine,
  { isStaggered, keepsTimeline, effort }: Readonly<{ isStaggered: boolean; keepsTimeline: boolean; effort: number }>,
): Steady {
  const { ops, issue, role, port } = stream;
  const ledger = new Ledger(ops);
  if (ops.length === 0)
    return { clocks: 0, stalls: [...ledger.stalls], waits: [], timeline: keepsTimeline ? [] : undefined };
  const wanted = Math.floor((effort * MEASURED_INSTRUCTIONS) / (ops.length * machine.waves));
  const measured = effort === 0 ? 1 : Math.max(ITERATIONS.least, Math.min(Math.ceil(effort * ITERATIONS.most), wanted));
  const warmUp = Math.ceil(measured / 2);
  const simd = new Simd(stream, machine, isStaggered);
  const windows = simd.waves.map(() => ({ from: 0, to: 0, iterations: 0 }));
  // In wave64 on RDNA a vector instruction takes two slots as a matter of course.
  const slot = machine.issueClocks;
  const vectorSlot = machine.subtarget.generation >= 10 ? (slot * machine.subtarget.wavefrontSize) / 32 : slot;
  const spans: Span[] = [];
  for (let unfinished = windows.length; unfinished > 0; ) {
    const step = simd.step();
    const { wave, at, iteration } = step;
    if (iteration >= STARVED * (warmUp + measured)) break;
    if (
      keepsTimeline &&
      simd.waves[0].iterations >= warmUp &&
      simd.waves[0].iterations < warmUp + TIMELINE_ITERATIONS
    ) {
      spans.push(...spansOf(stream, step));
    }
    if (iteration < warmUp || iteration >= warmUp + measured) continue;
    const window = windows[wave.index];
    if (iteration === warmUp && at === wave.from) window.from = step.since;
    if (step.start > step.since)
      ledger.add(
        waiterOf(stream, step),
        step.start - step.since,
        step.cause,
        step.culprit,
        step.culpritWave !== wave.index,
      );
    const usual = role[at] === Role.nop ? 0 : port[at] === Port.vector ? vectorSlot : slot;
    if (issue[at] > usual)
      ledger.add(at, issue[at] - usual, causeOfSlowIssue(role[at]), role[at] === Role.ldsStore ? at : -1);
    if (wave.at !== wave.from) continue;
    window.to = wave.idleSince;
    if (++window.iterations === measured) unfinished--;
  }
  const rate = windows.reduce((sum, { from, to, iterations }) => sum + (iterations && iterations / (to - from)), 0);
  const scale = 1 / (machine.waves * windows.reduce((sum, { iterations }) => sum + iterations, 0));
  const origin = spans.reduce((earliest, { start }) => Math.min(earliest, start), Infinity);
  return {
    clocks: 1 / rate,
    stalls: Array.from(ledger.stalls, (clocks) => clocks * scale),
    waits: ledger.waits(scale),
    timeline: keepsTimeline ? spans.map((span) => ({ ...span, start: span.start - origin })) : undefined,
  };
}

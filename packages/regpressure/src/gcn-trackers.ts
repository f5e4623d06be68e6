import type { Instr } from '@ms/targets';
import { GcnPressure } from './gcn-pressure.js';
import type { LiveSet } from './live-set.js';
import type { Liveness } from './liveness.js';
import { RefFlag } from './references.js';

/**
 * LLVM's two ways to count the registers at an instruction. `downward` keeps the operands live while the results are
 * written, and decides occupancy. `upward` lets a result reuse an operand's register, unless it is early-clobber.
 */
export type GcnTracker = 'downward' | 'upward';

/** The pressure around one instruction. */
export interface InstrPressure {
  readonly before: GcnPressure;
  readonly at: GcnPressure;
}

/** The peak over a stretch of instructions in any legal order, given what is live after it. */
export function peakPressure(
  liveness: Liveness,
  instrs: readonly Instr[],
  liveAfter: LiveSet,
  tracker: GcnTracker = 'downward',
): GcnPressure {
  return track(liveness, instrs, liveAfter, tracker, undefined);
}

/** The pressure at each instruction of a stretch, given what is live after it. */
export function pressureProfile(
  liveness: Liveness,
  instrs: readonly Instr[],
  liveAfter: LiveSet,
  tracker: GcnTracker = 'downward',
): InstrPressure[] {
  const profile: InstrPressure[] = [];
  track(liveness, instrs, liveAfter, tracker, profile);
  return profile.reverse();
}

function track(
  liveness: Liveness,
  instrs: readonly Instr[],
  liveAfter: LiveSet,
  tracker: GcnTracker,
  profile: InstrPressure[] | undefined,
): GcnPressure {
  const { virtualRegs } = liveness.code;
  const { start, reg, read, written, flags } = liveness.references;
  const live = liveness.borrowLanes(liveAfter);
  const current = GcnPressure.of(liveAfter, virtualRegs);
  const peak = current.copy();

  /** Samples the pressure with the results of some references added; `sampled` 0 takes every result. */
  const sampleWithResults = (at: GcnPressure, first: number, end: number, sampled: number): void => {
    for (let sign = 0; sign < 2; sign++) {
      for (let ref = first; ref < end; ref++) {
        if (written[ref] === 0 || (flags[ref] & sampled) !== sampled) continue;
        const base = tracker === 'downward' ? live.lanes[reg[ref]] : 0;
        if (sign === 0) current.change(virtualRegs[reg[ref]], base, base | written[ref]);
        else current.change(virtualRegs[reg[ref]], base | written[ref], base);
      }
      if (sign === 0) at.raiseTo(current);
    }
  };
  const setLanes = (ref: number, lanes: number): void => {
    current.change(virtualRegs[reg[ref]], live.lanes[reg[ref]], lanes);
    live.set(reg[ref], lanes);
  };

  for (let i = instrs.length - 1; i >= 0; i--) {
    const first = start[instrs[i].id];
    const end = start[instrs[i].id + 1];
    const at = profile === undefined ? peak : new GcnPressure();
    if (tracker === 'upward') {
      at.raiseTo(current);
      for (let ref = first; ref < end; ref++) setLanes(ref, live.lanes[reg[ref]] & ~written[ref]);
      sampleWithResults(at, first, end, 0);
    }
    for (let ref = first; ref < end; ref++) setLanes(ref, (live.lanes[reg[ref]] & ~written[ref]) | read[ref]);
    sampleWithResults(at, first, end, tracker === 'upward' ? RefFlag.earlyClobber : 0);
    if (profile === undefined) continue;
    peak.raiseTo(at);
    profile.push({ before: current.copy(), at });
  }
  return peak;
}

import type { Occupancy, Residency } from '@ms/regpressure';
import { allocatedRegisters, occupancyOf, vectorRegisters } from '@ms/regpressure/internal';
import { type CodeTiming, timeCode } from '@ms/timing';
import { residencyOf } from '@ms/timing/internal';
import type { Trace } from '../trace/record.js';
import { OrderPressure, registerSets, type SetPeak } from './pressure.js';

/** The first instruction at which the most registers are live. */
export interface Peak extends SetPeak {
  /** Scalar registers if they limit occupancy, and otherwise vector registers. */
  readonly file: 'vgprs' | 'sgprs';
}

/** Why a GCN function gets its waves. */
export interface OccupancyFacts extends Occupancy {
  readonly inputWaves: number;
  /** What the launch really has; `waves` is LLVM's figure. */
  readonly residentWaves: number;
  readonly residency: Residency;
  /** The resident waves if it needed no registers. */
  readonly launchWaves: number;
  /** The most that `amdgpu-waves-per-eu` lets be resident, whatever else is given up. Absent if it sets no such limit. */
  readonly attributeWaves?: number;
  /** Before allocation, the most that are live at once. After it, those in use. */
  readonly vgprs: number;
  readonly agprs: number;
  readonly sgprs: number;
  /** What `vgprs` and `agprs` come to for occupancy. It is above the peak if those two have theirs in different places. */
  readonly vectorRegisters: number;
  readonly ldsBytes: number;
  readonly workgroupSize: number;
  /** The most that the function may use, AGPRs included. Beyond them, values spill. */
  readonly maxVgprs: number;
  readonly maxSgprs: number;
  /** Absent after allocation. */
  readonly peak?: Peak;
}

/** The waves and clocks of a GCN function. */
export interface GcnFacts {
  readonly occupancy: OccupancyFacts;
  /** Of the result, with the registers in `occupancy`. */
  readonly timing: CodeTiming;
  readonly inputTiming: CodeTiming;
}

/** Neither final code nor a launch's LDS shows that an attribute forbids another wave. */
export const heldTo = (attributeWaves: number | undefined, residency: Residency): Residency =>
  residency.waves < (attributeWaves ?? Infinity)
    ? residency
    : { ...residency, limiter: 'waves-per-eu', nextWave: undefined };

export function gcnFacts(trace: Trace): GcnFacts | undefined {
  const { code, input, result } = trace;
  const { gcn } = code;
  if (gcn === undefined) return undefined;
  const pressure = trace.phase === 'pre-ra' ? new OrderPressure(code, result) : undefined;
  const { vgprs, agprs, sgprs } = pressure?.counts() ?? allocatedRegisters(code, code.instrs);
  const counts = { vgprs, agprs, sgprs };
  const inputCounts = pressure ? new OrderPressure(code, input).counts() : counts;
  const found = occupancyOf({ ...gcn, ...counts });
  const timing = timeCode(code, { ...trace.timing, ...counts, order: result.blocks });
  const { subtarget, ldsBytes, maxVgprs, maxSgprs } = gcn;
  const [vectors, scalars] = registerSets(code);
  const file: Peak['file'] = found.limiter === 'sgprs' ? 'sgprs' : 'vgprs';
  const peak = pressure?.peak(file === 'sgprs' ? scalars : vectors);
  const bare = residencyOf(code, {}, { workgroupSize: trace.timing?.workgroupSize });
  const attributeWaves = bare.limiter === 'waves-per-eu' ? bare.waves : undefined;
  const occupancy = {
    ...found,
    inputWaves: occupancyOf({ ...gcn, ...inputCounts }).waves,
    residentWaves: timing.waves,
    residency: heldTo(attributeWaves, timing.residency),
    launchWaves: residencyOf(code, {}, trace.timing ?? {}).waves,
    attributeWaves,
    ...counts,
    vectorRegisters: vectorRegisters(subtarget, vgprs, agprs),
    ldsBytes,
    maxVgprs,
    maxSgprs,
    workgroupSize: gcn.workgroupSizes[1],
    ...(peak && { peak: { ...peak, file } }),
  };
  const { inputTiming = timeCode(code, { ...trace.timing, ...inputCounts, order: input.blocks }) } = trace;
  return { occupancy, timing, inputTiming };
}

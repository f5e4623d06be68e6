import type { ResourceUse, SchedModel } from '@ms/machine-model/internal';
import type { Code, Instr } from '@ms/targets';
import type { Scratch } from '../scratch.js';

const NO_USES: readonly ResourceUse[] = [];

export function resourceUses(instr: Instr): readonly ResourceUse[] {
  return instr.schedClass === undefined ? NO_USES : instr.schedClass.resources;
}

function leastCommonMultiple(a: number, b: number): number {
  let multiple = a;
  while (multiple % b !== 0) multiple += a;
  return multiple;
}

/** Bits of {@link Workload.traits}. */
export const USES_RESERVED = 1;
export const USES_UNBUFFERED = 2;
export const IS_PHYSICAL_COPY = 4;

/** A copy from or to a physical register, or a move of a constant into such registers only. */
function isPhysicalCopy({ mentions: { start, reg, position } }: Code, { id, isCopy, desc }: Instr): boolean {
  if (!isCopy && !desc.isMoveImmediate) return false;
  const end = isCopy ? 2 : desc.numDefs;
  let physical = 0;
  for (let at = start[id]; at < start[id + 1] && position[at] < end; at++) if (reg[at] < 0) physical++;
  return physical >= (isCopy ? 1 : end);
}

/**
 * What a region asks of the processor. Work is counted in ticks, `ticksPerCycle` to the cycle, so that resources with
 * different numbers of units compare in integers. Entry 0 of a list by resource stands for the issue slots.
 */
export class Workload {
  readonly model: SchedModel;
  readonly issueWidth: number;
  /** The model's `microOpBufferSize`. */
  readonly bufferSize: number;
  readonly ticksPerCycle: number;
  /** How many entries a list by resource has. */
  readonly resourceCount: number;
  /** By resource: the ticks for one unit held for one cycle, or for one micro-op. */
  readonly ticksPerUse: number[] = [];
  /** By resource: the ticks of the whole region. */
  readonly total: Float64Array;
  /** By resource: the ticks placed at the top, and at the bottom. */
  readonly executed: readonly [Float64Array, Float64Array];
  /** By node. */
  traits: Int32Array = new Int32Array(0);
  hasReservations = false;
  hasCopies = false;

  constructor(readonly code: Code) {
    this.model = code.target.model;
    const { resources, issueWidth } = this.model;
    this.issueWidth = issueWidth;
    this.bufferSize = this.model.microOpBufferSize;
    let ticks = issueWidth;
    for (let r = 1; r < resources.length; r++) ticks = leastCommonMultiple(ticks, resources[r].units || 1);
    this.ticksPerCycle = ticks;
    this.resourceCount = Math.max(1, resources.length);
    for (let r = 0; r < this.resourceCount; r++) {
      this.ticksPerUse.push((ticks / (r === 0 ? issueWidth : resources[r].units)) | 0);
    }
    this.total = new Float64Array(this.resourceCount);
    this.executed = [this.total.slice(), this.total.slice()];
  }

  /** Starts on another region of the function. */
  load(instrs: readonly Instr[], scratch: Scratch): void {
    const { total, executed } = this;
    const { resources } = this.model;
    for (let r = 0; r < this.resourceCount; r++) total[r] = executed[0][r] = executed[1][r] = 0;
    this.traits = scratch.zeros(instrs.length);
    let allTraits = 0;
    for (let node = 0; node < instrs.length; node++) {
      if (!this.model.isUntimed) total[0] += instrs[node].microOps * this.ticksPerUse[0];
      const uses = resourceUses(instrs[node]);
      let traits = isPhysicalCopy(this.code, instrs[node]) ? IS_PHYSICAL_COPY : 0;
      for (let i = 0; i < uses.length; i++) {
        const { bufferSize } = resources[uses[i].resource];
        traits |= bufferSize === 0 ? USES_RESERVED : bufferSize === 1 ? USES_UNBUFFERED : 0;
        total[uses[i].resource] += this.ticksOf(uses[i]);
      }
      this.traits[node] = traits;
      allTraits |= traits;
    }
    this.hasCopies = (allTraits & IS_PHYSICAL_COPY) !== 0;
    this.hasReservations = (allTraits & USES_RESERVED) !== 0;
  }

  ticksOf(use: ResourceUse): number {
    return this.ticksPerUse[use.resource] * (use.releaseAt - use.acquireAt);
  }
}

import type { ResourceUse, SchedModel } from '@ms/machine-model';
import type { Instr } from '@ms/targets';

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

function isPhysicalCopy({ isCopy, desc, operands }: Instr): boolean {
  if (isCopy) return operands[0].physReg !== 0 || operands[1].physReg !== 0;
  if (!desc.isMoveImmediate) return false;
  for (let i = 0; i < desc.numDefs; i++) if (operands[i].physReg === 0) return false;
  return true;
}

/**
 * What a region asks of the processor. Work is counted in ticks, `ticksPerCycle` to the cycle, so that resources with
 * different numbers of units compare in integers. Entry 0 of a list by resource stands for the issue slots.
 */
export class Workload {
  readonly ticksPerCycle: number;
  /** By resource: the ticks for one unit held for one cycle, or for one micro-op. */
  readonly ticksPerUse: number[] = [];
  /** By resource: the ticks that no zone has placed yet. */
  readonly remaining: number[] = [];
  /** By node. */
  readonly traits: number[] = [];
  readonly hasReservations: boolean;
  readonly hasCopies: boolean;

  constructor(
    readonly model: SchedModel,
    instrs: readonly Instr[],
  ) {
    const { resources, issueWidth } = model;
    let ticks = issueWidth;
    for (let r = 1; r < resources.length; r++) ticks = leastCommonMultiple(ticks, resources[r].units || 1);
    this.ticksPerCycle = ticks;
    for (let r = 0; r < Math.max(1, resources.length); r++) {
      this.ticksPerUse.push((ticks / (r === 0 ? issueWidth : resources[r].units)) | 0);
      this.remaining.push(0);
    }
    let allTraits = 0;
    for (let node = 0; node < instrs.length; node++) {
      this.remaining[0] += instrs[node].microOps * this.ticksPerUse[0];
      const uses = resourceUses(instrs[node]);
      let traits = isPhysicalCopy(instrs[node]) ? IS_PHYSICAL_COPY : 0;
      for (let i = 0; i < uses.length; i++) {
        const { bufferSize } = resources[uses[i].resource];
        traits |= bufferSize === 0 ? USES_RESERVED : bufferSize === 1 ? USES_UNBUFFERED : 0;
        this.remaining[uses[i].resource] += this.ticksOf(uses[i]);
      }
      this.traits.push(traits);
      allTraits |= traits;
    }
    this.hasCopies = (allTraits & IS_PHYSICAL_COPY) !== 0;
    this.hasReservations = (allTraits & USES_RESERVED) !== 0;
  }

  ticksOf(use: ResourceUse): number {
    return this.ticksPerUse[use.resource] * (use.releaseAt - use.acquireAt);
  }
}

import type { ProcResource, ResourceUse } from '@ms/machine-model';

const NEVER_USED = -1;

/** When each unit of the resources that are reserved at issue is free again, for one zone. */
export class Reservations {
  private readonly firstUnit: number[] = [];
  /** By unit. From the top, the cycle in which it is free; from the bottom, the cycle of its latest user. */
  private readonly cycles: number[] = [];
  /** The unit that the last `freeCycle` chose. */
  private unit = 0;

  constructor(
    private readonly resources: readonly ProcResource[],
    private readonly isTop: boolean,
  ) {
    for (const { units } of resources) {
      this.firstUnit.push(this.cycles.length);
      for (let unit = 0; unit < units; unit++) this.cycles.push(NEVER_USED);
    }
  }

  /** The first cycle in which an instruction with these `uses` finds all its resources free. May be in the past. */
  freeCycle(uses: readonly ResourceUse[], now: number): number {
    let cycle = 0;
    for (const use of uses) cycle = Math.max(cycle, this.earliest(uses, use.resource, use.releaseAt, now));
    return cycle;
  }

  reserve(uses: readonly ResourceUse[], now: number, issueCycle: number): void {
    for (const { resource, releaseAt } of uses) {
      if (this.resources[resource].bufferSize !== 0) continue;
      const free = this.earliest(uses, resource, releaseAt, now);
      this.cycles[this.unit] = this.isTop ? Math.max(free, issueCycle + releaseAt) : issueCycle;
    }
  }

  private earliest(uses: readonly ResourceUse[], resource: number, releaseAt: number, now: number): number {
    const { members, bufferSize, units } = this.resources[resource];
    const isReservedGroup = bufferSize === 0 && members.length > 0;
    // Where the instruction also names a member, the member's own record decides and the group keeps a single one.
    const namesMember = isReservedGroup && uses.some((use) => members.includes(use.resource));
    let best = Infinity;
    let bestUnit = 0;
    for (let i = 0; i < (namesMember ? 1 : units); i++) {
      let cycle: number;
      if (isReservedGroup && !namesMember) {
        cycle = this.earliest(uses, members[i], releaseAt, now);
      } else {
        this.unit = this.firstUnit[resource] + i;
        const recorded = this.cycles[this.unit];
        cycle = recorded === NEVER_USED ? now : this.isTop ? recorded : Math.max(now, recorded + releaseAt);
      }
      if (cycle >= best) continue;
      best = cycle;
      bestUnit = this.unit;
    }
    this.unit = bestUnit;
    return best;
  }
}

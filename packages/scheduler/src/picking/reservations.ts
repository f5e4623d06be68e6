import type { ProcResource } from '@ms/machine-model';
import type { ResourceUse, SchedModel } from '@ms/machine-model/internal';

/** When one unit of a resource is taken. Cycles count in the zone's direction. */
interface Bookings {
  /** The first cycle in which an instruction could issue and have the unit for `use`. May be in the past. */
  freeCycle(use: ResourceUse, now: number): number;
  book(use: ResourceUse, now: number, issueCycle: number): void;
}

/** Knows only the latest user, so the unit counts as held from issue. */
class LatestUser implements Bookings {
  /** From the top, the cycle in which the unit is free; from the bottom, the cycle of its latest user. */
  private cycle = -1;

  constructor(private readonly isTop: boolean) {}

  freeCycle({ releaseAt }: ResourceUse, now: number): number {
    if (this.cycle < 0) return now;
    return this.isTop ? this.cycle : Math.max(now, this.cycle + releaseAt);
  }

  book(use: ResourceUse, now: number, issueCycle: number): void {
    this.cycle = this.isTop ? Math.max(this.freeCycle(use, now), issueCycle + use.releaseAt) : issueCycle;
  }
}

/** LLVM remembers this many intervals of a unit. */
const MAX_INTERVALS = 10;

/** Knows the cycles in which the unit is held, so a short use fits in before a late one. */
class Intervals implements Bookings {
  /** Half open, and ascending. */
  private held: [start: number, end: number][] = [];

  constructor(private readonly isTop: boolean) {}

  freeCycle(use: ResourceUse, now: number): number {
    const length = use.releaseAt - use.acquireAt;
    const lead = this.lead(use);
    let cycle = now;
    if (length === 0) return cycle;
    for (const [start, end] of this.held) if (cycle + lead < end && start < cycle + lead + length) cycle = end - lead;
    return cycle;
  }

  book(use: ResourceUse, _now: number, issueCycle: number): void {
    if (use.releaseAt === use.acquireAt) return;
    const start = issueCycle + this.lead(use);
    this.held.push([start, start + use.releaseAt - use.acquireAt]);
    const merged: typeof this.held = [];
    for (const interval of this.held.sort((a, b) => a[0] - b[0])) {
      const last = merged.at(-1);
      // LLVM quirk: the one that starts later gives the end, even if it lies within the other.
      if (last && last[1] >= interval[0]) last[1] = interval[1];
      else merged.push(interval);
    }
    this.held = merged.slice(-MAX_INTERVALS);
  }

  /** From issue to the first cycle held. Seen from the bottom, a use lies before its instruction. */
  private lead({ acquireAt, releaseAt }: ResourceUse): number {
    return this.isTop ? acquireAt : 1 - releaseAt;
  }
}

/** When each unit of the resources that are reserved at issue is free again, for one zone. */
export class Reservations {
  private readonly resources: readonly ProcResource[];
  /** By resource, then by unit. */
  private readonly units: Bookings[][];
  /** The unit that the last `earliest` chose. */
  private chosen: Bookings | undefined;

  constructor({ resources, enableIntervals }: SchedModel, isTop: boolean) {
    const Kind = enableIntervals ? Intervals : LatestUser;
    this.resources = resources;
    this.units = resources.map(({ units }) => Array.from({ length: units }, () => new Kind(isTop)));
  }

  /** The first cycle in which an instruction with these `uses` finds each of its resources free. May be in the past. */
  freeCycle(uses: readonly ResourceUse[], now: number): number {
    let cycle = 0;
    for (const use of uses) cycle = Math.max(cycle, this.earliest(uses, use.resource, use, now));
    return cycle;
  }

  reserve(uses: readonly ResourceUse[], now: number, issueCycle: number): void {
    for (const use of uses) {
      if (this.resources[use.resource].bufferSize !== 0) continue;
      this.earliest(uses, use.resource, use, now);
      this.chosen?.book(use, now, issueCycle);
    }
  }

  private earliest(uses: readonly ResourceUse[], resource: number, use: ResourceUse, now: number): number {
    const { members, bufferSize, units } = this.resources[resource];
    const isReservedGroup = bufferSize === 0 && members.length > 0;
    // Where the instruction also names a member, the member's own record decides and the group keeps a single one.
    const namesMember = isReservedGroup && uses.some((other) => members.includes(other.resource));
    let best = Infinity;
    let bestUnit: Bookings | undefined;
    for (let i = 0; i < (namesMember ? 1 : units); i++) {
      let cycle: number;
      if (isReservedGroup && !namesMember) {
        cycle = this.earliest(uses, members[i], use, now);
      } else {
        this.chosen = this.units[resource][i];
        cycle = this.chosen.freeCycle(use, now);
      }
      if (cycle >= best) continue;
      best = cycle;
      bestUnit = this.chosen;
    }
    this.chosen = bestUnit;
    return best;
  }
}

import type { SchedModel } from '@ms/machine-model/internal';
import type { Instr } from '@ms/targets';
import { resourceUses } from './workload.js';

/** When the units of every resource are free, if each instruction takes the first to be so. The loop's clock ignores this. */
export class UnitUse {
  /** How many instructions have been added. */
  count = 0;
  /** By resource, then by unit. */
  private readonly freeFrom: number[][];

  constructor(private readonly model: SchedModel) {
    this.freeFrom = model.resources.map(({ units }) => new Array(units).fill(0));
  }

  add(instr: Instr, cycle: number): void {
    this.count++;
    for (const { resource, acquireAt, releaseAt } of resourceUses(instr)) {
      const units = this.freeFrom[resource];
      const free = Math.min(...units);
      units[units.indexOf(free)] = Math.max(free, cycle + acquireAt) + releaseAt - acquireAt;
    }
  }

  freeCycle(resource: number | string): number {
    const { name, resources } = this.model;
    const index = typeof resource === 'string' ? resources.findIndex((each) => each.name === resource) : resource;
    if (index > 0 && index < resources.length) return Math.min(...this.freeFrom[index]);
    const known = resources.slice(1).map((each) => each.name);
    throw new RangeError(`the model ${name} has no resource ${resource}; it has ${known.join(', ') || 'none'}`);
  }
}

import type { MachineFunction } from '@ms/mir';

/** Names a function's stack objects in a way that survives llc, which closes gaps in their ids and reverses fixed ones. */
export class StackSlots {
  private readonly indexByName = new Map<string, number>();

  constructor(private readonly fn: MachineFunction) {
    const idsOf = (list: unknown): unknown[] => (Array.isArray(list) ? list.map((entry) => entry?.id ?? 0) : []);
    for (const [position, id] of idsOf(fn.properties.stack).entries()) this.indexByName.set(`%stack.${id}`, position);
    for (const [position, id] of idsOf(fn.properties.fixedStack).entries()) {
      this.indexByName.set(`%fixed-stack.${id}`, -1 - position);
    }
  }

  byIndex(index: number): string {
    const object = this.fn.frameObject(index);
    return object?.isFixed ? `fixed ${object.offset} ${object.size}` : `stack ${index}`;
  }

  /** The name of any other memory stays as it is. */
  byName(name: string): string {
    const index = this.indexByName.get(name);
    return index === undefined ? name : this.byIndex(index);
  }
}

import type { SUnit } from '@ms/dag';

/** Nodes in no meaningful order. Removal moves the last node into the gap, as in LLVM, where that breaks ties. */
export class ReadyQueue {
  readonly nodes: SUnit[] = [];

  /** `slots` holds each node's place in its queue, and may be shared by queues that never hold the same node. */
  constructor(private readonly slots: Int32Array) {}

  has(node: SUnit): boolean {
    const slot = this.slots[node];
    return slot < this.nodes.length && this.nodes[slot] === node;
  }

  add(node: SUnit): void {
    this.slots[node] = this.nodes.push(node) - 1;
  }

  remove(node: SUnit): void {
    const last = this.nodes.pop() as SUnit;
    if (last === node) return;
    this.nodes[this.slots[node]] = last;
    this.slots[last] = this.slots[node];
  }
}

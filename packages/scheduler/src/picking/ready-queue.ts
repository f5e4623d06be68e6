import type { SUnit } from '@ms/dag';

/** Nodes in no meaningful order. Removal moves the last node into the gap, as in LLVM, where that breaks ties. */
export class ReadyQueue {
  size = 0;

  /**
   * `nodes` has room for all. `slots` holds each node's place in its queue, and may be shared by queues that never hold
   * the same node.
   */
  constructor(
    readonly nodes: Int32Array,
    private readonly slots: Int32Array,
  ) {}

  has(node: SUnit): boolean {
    const slot = this.slots[node];
    return slot < this.size && this.nodes[slot] === node;
  }

  add(node: SUnit): void {
    this.slots[node] = this.size;
    this.nodes[this.size++] = node;
  }

  remove(node: SUnit): void {
    const last = this.nodes[--this.size];
    this.nodes[this.slots[node]] = last;
    this.slots[last] = this.slots[node];
  }

  list(): SUnit[] {
    return Array.from(this.nodes.subarray(0, this.size));
  }
}

// Predicts the waits that llc inserts: before the first use of what an access returns, for no more than it must.
import { ACCESS_COUNTERS, Counter, capacityOf, noLimits } from '@ms/assembly/internal';
import { Port, Role } from '../cost.js';
import { type FlowGraph, findLoops } from '../loops.js';
import type { Machine } from '../machine.js';
import { waitOp } from '../program.js';
import type { MirOp } from './lower.js';

/** What may be in flight on one counter. Accesses are numbered in the order of their issue. */
class Pending {
  issued = 0;
  /** Those before this one have finished. */
  finished = 0;
  /** The last that may pass others, after which only a wait for all says anything. */
  unordered = -Infinity;
  /** By register: the access that writes it. */
  readonly writers = new Map<number, number>();

  /** The limit that makes sure of an access; Infinity if it has finished. */
  limitFor(access: number | undefined): number {
    if (access === undefined || access < this.finished) return Infinity;
    return this.unordered >= this.finished ? 0 : this.issued - 1 - access;
  }

  waitFor(limit: number): void {
    if (limit === 0 || this.unordered < this.finished) this.finished = Math.max(this.finished, this.issued - limit);
  }

  /** Takes in what another path has in flight, with the latest accesses of both lined up. Says if that is news. */
  join(other: Pending, capacity: number): boolean {
    const shift = this.issued - other.issued;
    const lower = (access: number): number => Math.max(access + shift, this.issued - capacity);
    let isNews = lower(other.finished) < this.finished;
    if (isNews) {
      for (const [register, access] of this.writers) if (access < this.finished) this.writers.delete(register);
      if (this.unordered < this.finished) this.unordered = -Infinity;
      this.finished = lower(other.finished);
    }
    if (other.unordered >= other.finished && lower(other.unordered) > this.unordered) {
      this.unordered = lower(other.unordered);
      isNews = true;
    }
    for (const [register, access] of other.writers) {
      if (access < other.finished || lower(access) <= (this.writers.get(register) ?? -Infinity)) continue;
      this.writers.set(register, lower(access));
      isNews = true;
    }
    return isNews;
  }
}

const nothingPending = (): Pending[] => Array.from({ length: ACCESS_COUNTERS }, () => new Pending());

/** Whether its counter can go down for a later access before this one has finished. */
export const isUnordered = ({ cost }: MirOp): boolean =>
  cost.role === Role.scalarLoad || (cost.counters & (cost.counters - 1)) !== 0;

/** Whether LLVM has it wait for every access, as at a barrier on a processor that cannot back off from one. */
export const waitsForAll = ({ cost }: MirOp, { subtarget }: Machine): boolean =>
  cost.role === Role.barrier && !subtarget.features.has('back-off-barrier');

function limitsBefore(op: MirOp, state: readonly Pending[], machine: Machine): number[] {
  const limits = noLimits();
  state.forEach((pending, counter) => {
    if (pending.finished === pending.issued) return;
    let limit = waitsForAll(op, machine) ? 0 : Infinity;
    for (const register of op.reads) limit = Math.min(limit, pending.limitFor(pending.writers.get(register)));
    // Loads from memory write their registers in order.
    const isInOrder = op.cost.port === Port.memory && op.cost.counters === 1 << counter;
    if (!isInOrder)
      for (const register of op.writes) limit = Math.min(limit, pending.limitFor(pending.writers.get(register)));
    if (limit < Infinity) limits[counter] = Math.min(limit, capacityOf(counter, machine.subtarget) - 1);
  });
  return limits;
}

/** Runs through a block, which changes `state`, and gives its instructions with their waits. */
function withWaits(ops: readonly MirOp[], state: readonly Pending[], machine: Machine): MirOp[] {
  const result: MirOp[] = [];
  for (const op of ops) {
    const limits = limitsBefore(op, state, machine);
    op.limits?.slice(0, ACCESS_COUNTERS).forEach((limit, counter) => {
      const isNeeded = !op.isSoft || state[counter].finished < state[counter].issued;
      if (isNeeded) limits[counter] = Math.min(limits[counter], limit);
    });
    if (limits.some((limit) => limit < Infinity)) {
      const earlier = result.at(-1)?.limits && result.pop()?.limits;
      const merged = limits.map((limit, counter) => Math.min(limit, earlier?.[counter] ?? Infinity));
      result.push({ ...waitOp(merged, op.line, machine), instr: op.instr });
      for (let counter = 0; counter < ACCESS_COUNTERS; counter++) state[counter].waitFor(limits[counter]);
    }
    if (op.limits === undefined) result.push(op);
    if (op.cost.role === Role.drain) for (const pending of state) pending.waitFor(0);
    for (let counter = 0; op.cost.counters >> counter !== 0; counter++) {
      if (((op.cost.counters >> counter) & 1) === 0) continue;
      const pending = state[counter];
      if (isUnordered(op)) pending.unordered = pending.issued;
      for (const register of op.writes) pending.writers.set(register, pending.issued);
      pending.issued++;
    }
  }
  return result;
}

/** The instructions of each block with waits that hold on every path into it. */
export function insertWaits(graph: FlowGraph, blocks: readonly (readonly MirOp[])[], machine: Machine): MirOp[][] {
  const { order, innermost } = findLoops(graph);
  const entries = blocks.map(nothingPending);
  const results = blocks.map((ops) => [...ops]);
  const join = (into: Pending[], from: readonly Pending[], skipped = -1): boolean =>
    into.filter(
      (pending, counter) => counter !== skipped && pending.join(from[counter], capacityOf(counter, machine.subtarget)),
    ).length > 0;
  // Before a loop that loads nothing, LLVM waits for all loads once rather than in every iteration.
  const flushes = blocks.map((_, block) => {
    const loop = innermost[block];
    return (
      loop?.header === block && !loop.blocks.some((each) => blocks[each].some(({ cost }) => cost.role === Role.load))
    );
  });
  for (const stale = new Set(order); stale.size > 0; ) {
    for (const block of order) {
      if (!stale.delete(block)) continue;
      const state = nothingPending();
      join(state, entries[block]);
      results[block] = withWaits(blocks[block], state, machine);
      for (const next of graph.blocks[block].successors) {
        if (join(entries[next], state, flushes[next] ? Counter.load : -1)) stale.add(next);
      }
    }
  }
  return results;
}

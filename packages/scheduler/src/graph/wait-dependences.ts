// The orders that an author's own waits rely on, which LLVM's graph lacks.
//
// LLVM takes the result of inline assembly to be ready at once, so nothing holds its readers below the author's wait.
// And a wait that leaves some accesses under way is right only while each has as many younger ones as the author gave it.
import { EdgeKind } from '@ms/dag';
import { RegFlag } from '@ms/mir';
import type { Block, Code, Instr } from '@ms/targets';
import type { CounterRole } from '@ms/targets/internal';
import type { RegionDag } from './graph.js';

/** By virtual register, or by the complement of a register unit: the counters of a load into it that may be under way. */
type Pending = Map<number, number>;

const ORIGIN = "the author's waits";

function bitsOf(counters: number): number[] {
  const bits: number[] = [];
  for (let rest = counters; rest !== 0; rest &= rest - 1) bits.push(rest & -rest);
  return bits;
}

/** Assembly has no addresses and does not say why it waits, so it comes with the orders that assume the worst. */
export function addAssemblyEdges(dag: RegionDag, instrs: readonly Instr[]): void {
  const nodes = new Map(instrs.map(({ mir }, node) => [mir, node]));
  const first = dag.edgeCount;
  for (const [node, { mir }] of instrs.entries()) {
    for (const other of mir.assembly?.follows ?? []) {
      const from = nodes.get(other);
      if (from !== undefined && !dag.hasEdge(from, node)) dag.connect(from, node, EdgeKind.artificial);
    }
  }
  dag.attribute('the rules for assembly', first);
}

export class WaitDependences {
  /** The instructions of its block that each must follow. */
  private readonly earlier = new Map<Instr, Set<Instr>>();
  private readonly roles = new Map<Instr, CounterRole>();

  /** It goes by the order that the function has now. With `accessesOnly`, it leaves out the readers of registers. */
  constructor(
    private readonly code: Code,
    accessesOnly = false,
  ) {
    const { waves } = code.target;
    if (waves === undefined) return;
    let [unseen, counted] = [0, 0];
    for (const instr of code.instrs) {
      const role = waves.counterRole(instr);
      if (role.counts !== 0 || role.waitsFor !== 0) this.roles.set(instr, role);
      if (role.isUnseen) unseen |= role.counts;
      counted |= role.waitsFor & ~role.drains;
    }
    if (unseen === 0) return;
    const entering = this.pendingAtEntries();
    for (const block of code.blocks) {
      if (!accessesOnly) this.walk(block, entering[block.index], (wait, instr) => this.require(wait, instr));
      for (const counter of bitsOf(unseen)) this.orderAccesses(block, counter, (counted & counter) !== 0);
    }
  }

  /** Each instruction with one that must follow it. */
  get edges(): [Instr, Instr][] {
    return [...this.earlier].flatMap(([second, all]) => [...all].map((first): [Instr, Instr] => [first, second]));
  }

  addTo(dag: RegionDag, instrs: readonly Instr[]): void {
    if (this.earlier.size === 0) return;
    const nodes = new Map<Instr, number>();
    const first = dag.edgeCount;
    for (const [node, instr] of instrs.entries()) {
      for (const other of this.earlier.get(instr) ?? []) {
        const from = nodes.get(other);
        if (from !== undefined) dag.connect(from, node, EdgeKind.artificial);
      }
      nodes.set(instr, node);
    }
    dag.attribute(ORIGIN, first);
  }

  private require(first: Instr | undefined, second: Instr): void {
    if (first !== undefined) this.earlier.set(second, (this.earlier.get(second) ?? new Set()).add(first));
  }

  private pendingAtEntries(): Pending[] {
    const { blocks } = this.code;
    const entering = blocks.map((): Pending => new Map());
    const work = new Set(blocks);
    for (const block of work) {
      work.delete(block);
      const leaving = this.walk(block, entering[block.index]);
      for (const next of block.successors) {
        for (const [register, counters] of leaving) {
          const known = entering[next].get(register) ?? 0;
          if ((counters & ~known) === 0) continue;
          entering[next].set(register, known | counters);
          work.add(blocks[next]);
        }
      }
    }
    return entering;
  }

  /**
   * Gives what is pending after the block. Any wait on a load's counter may be the one that the author meant for it, until
   * one has drained the counter. `hold` is told of the last of those before each instruction that names the register.
   */
  private walk(block: Block, entering: Pending, hold?: (wait: Instr | undefined, instr: Instr) => void): Pending {
    const pending = new Map(entering);
    const guards = new Map<number, Instr>();
    for (const instr of block.instrs) {
      const role = this.roles.get(instr);
      if (instr.isDebug || (role === undefined && pending.size + guards.size === 0)) continue;
      const { read, written } = this.registersOf(instr);
      if (hold) for (const register of [...read, ...written]) hold(guards.get(register), instr);
      for (const [register, counters] of role?.waitsFor ? pending : []) {
        if (role === undefined || (counters & role.waitsFor) === 0) continue;
        hold?.(guards.get(register), instr);
        guards.set(register, instr);
        if (counters & ~role.drains) pending.set(register, counters & ~role.drains);
        else pending.delete(register);
      }
      // The allocator may give a copy the register of its source.
      const copied = instr.isCopy ? read.reduce((counters, register) => counters | (pending.get(register) ?? 0), 0) : 0;
      const loaded = role?.isUnseen ? role.counts : copied;
      for (const register of loaded === 0 ? [] : written) pending.set(register, loaded | (pending.get(register) ?? 0));
    }
    return pending;
  }

  private registersOf({ id }: Instr): { read: number[]; written: number[] } {
    const { start, reg, slot, flags } = this.code.mentions;
    const [read, written]: number[][] = [[], []];
    for (let at = start[id]; at < start[id + 1]; at++) {
      const list = flags[slot[at]] & RegFlag.def ? written : read;
      if (reg[at] >= 0) list.push(reg[at]);
      else for (const unit of this.code.target.registers.units(~reg[at])) list.push(~unit);
    }
    return { read, written };
  }

  /** An unseen access stays between its waits. With `isCounted`, each access stays after the unseen ones, and before its wait. */
  private orderAccesses({ instrs }: Block, counter: number, isCounted: boolean): void {
    let wait: Instr | undefined;
    let unseen: Instr | undefined;
    let accesses: Instr[] = [];
    for (const instr of instrs) {
      const role = this.roles.get(instr);
      if (role === undefined) continue;
      if (role.waitsFor & counter) {
        for (const other of [wait, ...accesses]) this.require(other, instr);
        [wait, accesses] = [instr, []];
      }
      if ((role.counts & counter) === 0 || !(isCounted || role.isUnseen)) continue;
      if (isCounted) this.require(unseen, instr);
      if (role.isUnseen) {
        this.require(wait, instr);
        unseen = instr;
      }
      accesses.push(instr);
    }
  }
}

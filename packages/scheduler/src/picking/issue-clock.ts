import type { Instr } from '@ms/targets';
import type { HazardRecognizer } from '@ms/targets/internal';
import { Reservations } from './reservations.js';
import { resourceUses, type Workload } from './workload.js';

/**
 * Time at one end of a region. It is a position in the row of issue slots, `issueWidth` to the cycle: an instruction
 * takes the next few, and waiting leaves some unused. The cycle, and how full it is, follow from that position.
 */
export class IssueClock {
  cycle = 0;
  /** The slots of this cycle that are taken. */
  issued = 0;
  private readonly width: number;
  private readonly countsStallAfter: boolean;
  private readonly reservations: Reservations | undefined;

  constructor(
    workload: Workload,
    private readonly isTop: boolean,
    private readonly hazards: HazardRecognizer | undefined,
  ) {
    this.width = workload.issueWidth;
    this.countsStallAfter = workload.code.target.llvmRules.countsStallAfter;
    this.reservations = workload.hasReservations ? new Reservations(workload.model, isTop) : undefined;
  }

  /** False if `blocks` is false for every instruction. */
  get mayBlock(): boolean {
    return this.issued > 0 || this.hazards !== undefined || this.reservations !== undefined;
  }

  /** Whether what it blocks can change within a cycle in favour of an instruction. */
  get hasHazards(): boolean {
    return this.hazards !== undefined;
  }

  /** Whether the instruction has to wait for a later cycle, even with its operands. It `reserves` if it books a resource. */
  blocks(instr: Instr, reserves: boolean): boolean {
    const opensCycle = this.isTop ? instr.schedClass?.beginsGroup : instr.schedClass?.endsGroup;
    if (this.issued > 0 && (opensCycle || this.issued + instr.microOps > this.width)) return true;
    if (reserves && this.freeCycle(instr) > this.cycle) return true;
    return this.hazards?.hasHazard(instr) ?? false;
  }

  /** Leaves the slots before a cycle unused. */
  waitUntil(cycle: number): void {
    if (cycle > this.cycle) this.moveTo(cycle * this.width);
  }

  /** Gives the instruction its slots, in the cycle `earliest` or later. Nothing else can issue before `idleUntil`. */
  issue(instr: Instr, reserves: boolean, earliest: number, idleUntil: number): void {
    const { width, cycle } = this;
    const start = Math.max(cycle, earliest, reserves ? this.freeCycle(instr) : 0);
    if (reserves) this.reservations?.reserve(resourceUses(instr), cycle, start);
    // LLVM quirk: an instruction that has to wait also sits out the idle cycles, and then closes no group.
    const first = start > cycle ? Math.max(start, idleUntil) : cycle;
    const closesCycle = this.isTop ? instr.schedClass?.endsGroup : instr.schedClass?.beginsGroup;
    const taken = first * width + (first === cycle ? this.issued : 0) + instr.microOps;
    const end = closesCycle ? Math.max(taken, (start + 1) * width) : taken;
    if (!this.countsStallAfter) this.waitUntil(first);
    this.hazards?.emit(instr);
    this.moveTo(end >= (first + 1) * width ? Math.max(end, idleUntil * width) : end);
  }

  private freeCycle(instr: Instr): number {
    return this.reservations?.freeCycle(resourceUses(instr), this.cycle) ?? 0;
  }

  private moveTo(slot: number): void {
    const cycle = Math.floor(slot / this.width);
    for (let passed = this.cycle; this.hazards !== undefined && passed < cycle; passed++) this.hazards.nextCycle();
    this.cycle = cycle;
    this.issued = slot - cycle * this.width;
  }
}

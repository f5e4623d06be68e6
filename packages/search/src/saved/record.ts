import { type MachineFunction, type MachineInstr, MirError, RegFlag } from '@ms/mir';
import type { Observer, Run, Strategy } from '@ms/scheduler';
import type { Edit } from '@ms/scheduler/internal';
import type { Code, Instr } from '@ms/targets';
import { sha256 } from '@noble/hashes/sha2.js';
import { bytesToHex, utf8ToBytes } from '@noble/hashes/utils.js';

/** An instruction that was repeated in another region. */
export interface RecordedCopy {
  readonly of: number;
  /** An instruction that reads the copy, and so tells the region. */
  readonly reader: number;
  /** How many of the moves came before it. */
  readonly afterMoves: number;
}

/** One schedule of one function, as plain data. Instructions count from 0 in the input, without debug instructions. */
export interface RecordedSchedule {
  /** Of the function as it was before scheduling. */
  readonly fingerprint: string;
  /** The instructions that moved to their user, in the order of the moves. */
  readonly rematerialized: readonly number[];
  /** The copies, which count on from the last instruction. Absent if there are none. */
  readonly copies?: readonly RecordedCopy[];
  /** Every instruction, in the order of the result. */
  readonly order: readonly number[];
}

const isDebug = ({ opcode }: MachineInstr): boolean => opcode.startsWith('DBG_') || opcode === 'PSEUDO_PROBE';

/**
 * A digest of a function's blocks, instructions and operands. It leaves out what an edit elsewhere in the module can
 * renumber, such as metadata. Saved schedules hold it, so what goes into it must never change.
 */
export function fingerprint({ blocks, virtualRegisters }: MachineFunction): string {
  const describe = ({ opcode, operands, bundled }: MachineInstr): unknown => [
    opcode,
    operands.map(({ kind, flags, virtualReg, name, subReg, value }) => {
      if (kind !== 'register') return [kind, name.replace(/!\d+/g, '!'), String(value)];
      return [virtualReg, virtualReg < 0 ? name : virtualRegisters[virtualReg].regClass, subReg, flags & RegFlag.def];
    }),
    ...bundled.filter((member) => !isDebug(member)).map(describe),
  ];
  const content = blocks.map(({ successors, instructions }) => [
    successors,
    instructions.filter((instr) => !isDebug(instr)).map(describe),
  ]);
  return bytesToHex(sha256(utf8ToBytes(JSON.stringify(content))));
}

const numbered = (code: Code): Instr[] => code.instrs.filter((instr) => !instr.isDebug);

function currentOrder({ code }: Run): number[] {
  const numbers = new Map(numbered(code).map((instr, number) => [instr, number]));
  return code.blocks.flatMap(({ instrs }) => instrs.flatMap((instr) => numbers.get(instr) ?? []));
}

/** An observer that hands over the schedule of any strategy, in a form that {@link replay} takes. */
export function recorder(onRecorded: (schedule: RecordedSchedule) => void): Observer {
  return {
    finish(run) {
      const standing = new Map<Instr, Edit>();
      for (const edit of run.edits) {
        if (edit.kind === 'undo') standing.delete(edit.instr);
        else if (edit.kind !== 'reorder') standing.set(edit.kind === 'copy' ? edit.copy : edit.instr, edit);
      }
      const instrs = numbered(run.code);
      const rematerialized: number[] = [];
      const copies: RecordedCopy[] = [];
      for (const [instr, edit] of standing) {
        if (edit.kind === 'copy') {
          const reader = instrs.indexOf(run.useDef.readers(instr.operands[0].virtualReg)[0]);
          copies.push({ of: instrs.indexOf(edit.instr), reader, afterMoves: rematerialized.length });
        } else rematerialized.push(instrs.indexOf(instr));
      }
      const order = currentOrder(run);
      onRecorded({
        fingerprint: fingerprint(run.code.fn),
        rematerialized,
        ...(copies.length > 0 && { copies }),
        order,
      });
    },
  };
}

export function applyRecorded(run: Run, recorded: RecordedSchedule): void {
  const { fn } = run.code;
  if (fingerprint(fn) !== recorded.fingerprint) {
    throw new MirError(`function '${fn.name}' has changed since its schedule was saved; tune it again`, fn);
  }
  const misfit = new MirError(`the saved schedule of '${fn.name}' does not fit it; tune it again`, fn);
  const instrs = numbered(run.code);
  const copyAfter = (moves: number): void => {
    for (const { of, reader } of recorded.copies?.filter(({ afterMoves }) => afterMoves === moves) ?? []) {
      if (Math.max(of, reader) >= instrs.length) throw misfit;
      const region = run.regionOf(instrs[reader]) ?? run.regions.find(({ boundary }) => boundary === instrs[reader]);
      if (region === undefined) throw misfit;
      instrs.push(run.copy(instrs[of], region));
    }
  };
  copyAfter(0);
  for (const [index, number] of recorded.rematerialized.entries()) {
    if (number >= instrs.length) throw misfit;
    if (run.rematerializationPoint(instrs[number]) === undefined) run.sink(instrs[number]);
    else run.rematerialize(instrs[number]);
    copyAfter(index + 1);
  }
  const places = new Map(recorded.order.map((number, place) => [instrs[number], place]));
  const earlierFirst = (a: Instr, b: Instr): number => (places.get(a) ?? 0) - (places.get(b) ?? 0);
  for (const region of run.regions) {
    if (region.instrs.length < 2) continue;
    run.schedule(region, {
      // The order may be LLVM's, or from a release that did not know them. The final code is repaired.
      ignoresWaits: true,
      order: (graph) => graph.instrs.toSorted(earlierFirst).map((instr) => graph.nodeOf(instr)),
    });
  }
  if (currentOrder(run).join() !== recorded.order.join()) throw misfit;
}

/**
 * The strategy that repeats a recorded schedule, with no search. It refuses a function that has changed, and its orders
 * are checked against the dependences like any other's.
 */
export function replay(recorded: RecordedSchedule): Strategy {
  return {
    apiVersion: 1,
    name: 'replay',
    stages: [{ name: 'replay', start: (run) => void applyRecorded(run, recorded) }],
  };
}

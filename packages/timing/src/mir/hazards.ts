// The wait states between two instructions of MIR, by the table that checks final code. Their registers may be virtual,
// so the table is asked about two instructions of the same kinds that share a register of the same file.
import {
  ADDEND,
  File,
  type Opcode,
  type Operation,
  opcodeLike,
  type Span,
  type WaitStateRow,
  waitStateRows,
  waitStatesOf,
} from '@ms/assembly/internal';
import { Encoding, hasEncoding, isLdsDma, writesPartOfRegister } from '@ms/targets/internal';
import { Port } from '../cost.js';
import type { Machine } from '../machine.js';
import type { Lowering, MirOp } from './lower.js';

/** The longest wait that any rule asks for. */
export const MOST_WAIT_STATES = 20;

/** What an instruction does with the shared register. `part`: it adds to a tuple that holds only some of a result. */
type Use = 'writes' | 'reads' | 'adds' | 'part';
const USES = { writes: 0, reads: 1, adds: 2, part: 3 };

/** Instructions that the table cannot tell apart. */
interface Kind {
  readonly id: number;
  readonly opcode: Opcode;
  readonly operands: string;
}

export class Hazards {
  readonly areAbsent: boolean;
  private readonly rows: readonly WaitStateRow[];
  private readonly kinds = new Map<string, Kind>();
  private readonly kindOfOp = new Map<MirOp, Kind>();
  private readonly known = new Map<number, number>();

  constructor(
    private readonly lowering: Lowering,
    private readonly machine: Machine,
  ) {
    this.rows = waitStateRows(machine.subtarget).filter(({ across }) => across === undefined);
    this.areAbsent = this.rows.length === 0;
  }

  beforeRead(writer: MirOp, reader: MirOp, register: number): number {
    const { addend } = reader;
    const isExact = addend?.length === writer.writes.length && addend[0] === writer.writes[0];
    const adds = addend?.includes(register) || (addend === undefined && reader.writes.includes(register));
    return this.between(writer, 'writes', reader, !adds ? 'reads' : addend && !isExact ? 'part' : 'adds', register);
  }

  /** Before another instruction overwrites a result. */
  beforeWrite(earlier: MirOp, later: MirOp, register: number): number {
    return this.between(earlier, 'writes', later, 'writes', register);
  }

  /** Before another instruction overwrites what an MFMA is still adding up. */
  beforeAddendWrite(mfma: MirOp, later: MirOp, register: number): number {
    return this.between(mfma, 'adds', later, 'writes', register);
  }

  private between(earlier: MirOp, earlierUse: Use, later: MirOp, laterUse: Use, register: number): number {
    if (this.areAbsent || earlier.cost.port >= Port.lds || later.cost.port === Port.none) return 0;
    const [first, second] = [this.kindOf(earlier), this.kindOf(later)];
    const shared = this.lowering.likeOf(register);
    const key = ((first.id * 4 + USES[earlierUse]) * 2 ** 16 + second.id * 4 + USES[laterUse]) * 2 ** 16 + shared;
    let waitStates = this.known.get(key);
    if (waitStates === undefined) {
      const [before, after] = [operationOf(first, earlierUse, shared), operationOf(second, laterUse, shared)];
      const needs = (row: WaitStateRow): number[] =>
        row.first(before).map((span) => (span.count > 0 ? waitStatesOf(row, before, span, after) : 0));
      waitStates = Math.max(0, ...this.rows.flatMap(needs));
      this.known.set(key, waitStates);
    }
    return waitStates;
  }

  private kindOf(op: MirOp): Kind {
    let kind = this.kindOfOp.get(op);
    if (kind !== undefined) return kind;
    const { instr } = op;
    const name = op.name ?? instr.opcode.toLowerCase();
    const variant = isLdsDma(instr)
      ? 'direct'
      : hasEncoding(instr, Encoding.dpp)
        ? 'dpp'
        : /_f8_f|_f8_[ev]/.test(name)
          ? 'wide'
          : '';
    // LLVM takes most packed instructions for such ones too, and it is LLVM's wait states that the code will have.
    const operands = writesPartOfRegister(instr) ? 'dst_sel:word_1' : '';
    const key = `${name} ${variant} ${operands}`;
    kind = this.kinds.get(key) ?? {
      id: this.kinds.size,
      opcode: opcodeLike(name, variant, this.machine.subtarget),
      operands,
    };
    this.kinds.set(key, kind);
    this.kindOfOp.set(op, kind);
    return kind;
  }
}

function operationOf({ opcode, operands }: Kind, use: Use, first: number): Operation {
  const span: Span = { first, count: use === 'part' ? 2 : 1 };
  // A scalar is taken for the second source, which is the one that chooses a lane.
  const at = first >= File.s ? 1 : use === 'reads' ? 0 : ADDEND;
  const operand = [{ ...span, at }];
  return { opcode, operands, sources: use === 'writes' ? [] : operand, results: use === 'writes' ? operand : [] };
}

/** Which instructions of a run last wrote each register, or took it as an addend. Each comes with a tag of the caller's. */
export class Producers<T> {
  private readonly writers = new Map<number, { readonly op: MirOp; readonly tag: T }>();
  private readonly addends = new Map<number, { readonly op: MirOp; readonly tag: T }>();

  constructor(private readonly hazards: Hazards) {}

  add(op: MirOp, tag: T): void {
    const entry = { op, tag };
    if (!this.hazards.areAbsent) for (const register of op.addend ?? []) this.addends.set(register, entry);
    for (const register of op.writes) this.writers.set(register, entry);
  }

  /** Calls `visit` for each earlier instruction whose registers `op` touches, with the wait states between the two. */
  forEach(op: MirOp, visit: (earlier: MirOp, tag: T, waitStates: number, isRead: boolean) => void): void {
    const { hazards } = this;
    let last: unknown;
    for (const register of op.reads) {
      const writer = this.writers.get(register);
      if (writer === undefined || writer === last) continue;
      last = writer;
      visit(writer.op, writer.tag, hazards.beforeRead(writer.op, op, register), true);
    }
    for (const register of op.writes) {
      const writer = this.writers.get(register);
      const reader = this.addends.get(register);
      if (writer) visit(writer.op, writer.tag, hazards.beforeWrite(writer.op, op, register), false);
      if (reader) visit(reader.op, reader.tag, hazards.beforeAddendWrite(reader.op, op, register), false);
    }
  }
}

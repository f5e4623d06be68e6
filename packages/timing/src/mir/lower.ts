// What each instruction of MIR becomes in the final code, before waits and wait states are added.
import { Counter, decodeWait, File, noLimits, Special } from '@ms/assembly/internal';
import { RegFlag } from '@ms/mir';
import { lowestBit, piecesOf } from '@ms/regpressure/internal';
import { type Code, type Instr, type InstrOperand, isDs, mayAlias, namedOperand } from '@ms/targets';
import { fenceScope, isDef, isLdsDma } from '@ms/targets/internal';
import { classifier, withBankConflict } from '../classify.js';
import { Role } from '../cost.js';
import type { Machine } from '../machine.js';
import { NOTHING, nopOp, type Op, waitOp } from '../program.js';

/** An {@link Op} that knows where it came from. */
export interface MirOp extends Op {
  readonly instr: Instr;
  /** The mnemonic of a move that stands for a copy. */
  readonly name?: string;
  /** A wait that is left out if nothing can be in flight. */
  readonly isSoft?: boolean;
  /** The registers of a matrix instruction's third source. */
  readonly addend?: readonly number[];
}

// Past the physical files come the units of other physical registers, what each load into LDS writes, and virtual registers.
const UNITS = 6144;
const LDS_COPIES = 1 << 16;
const VIRTUAL = 1 << 24;
const PIECES = 32;

const FILES: Readonly<Record<string, number>> = { sgpr: File.s, agpr: File.a };

const Ordering = { acquire: 4, release: 5 } as const;

/** These leave no code of their own, beside those that LLVM calls meta instructions. */
const NO_CODE =
  /^(BUNDLE|ADJCALLSTACK|INLINEASM|SI_(MASKED_)?UNREACHABLE|WAVE_BARRIER|S_WAITCNT_lds_direct|SI_RETURN_TO_EPILOG)/;

export const isVirtual = (register: number): boolean => register >= VIRTUAL;

export class Lowering {
  private readonly known = new Map<Instr, readonly MirOp[]>();
  private readonly physical = new Map<number, readonly number[]>();
  private readonly specials = new Map<number, number>();
  private readonly costOf: ReturnType<typeof classifier>;
  private readonly ldsCopies: readonly Instr[];

  constructor(
    private readonly code: Code,
    private readonly machine: Machine,
  ) {
    this.costOf = classifier(machine);
    this.ldsCopies = code.instrs
      .flatMap((instr) => [instr, ...instr.bundled])
      .filter((it) => isLdsDma(it) && it.mayStore);
  }

  /** Copies and undone copies rename operands, so a stage that makes them needs a new object. */
  opsOf(instr: Instr): readonly MirOp[] {
    let ops = this.known.get(instr);
    if (ops === undefined) {
      ops = instr.bundled.length > 0 ? [instr, ...instr.bundled].flatMap((it) => this.lower(it)) : this.lower(instr);
      this.known.set(instr, ops);
    }
    return ops;
  }

  /** Whether a register is a scalar one, or a mask of lanes. */
  isScalar(register: number): boolean {
    if (!isVirtual(register)) return register >= File.s && register < LDS_COPIES;
    return this.code.virtualRegs[Math.floor((register - VIRTUAL) / PIECES)].file === 'sgpr';
  }

  /** A physical register of the same kind. */
  likeOf(register: number): number {
    if (isVirtual(register))
      return FILES[this.code.virtualRegs[Math.floor((register - VIRTUAL) / PIECES)].file ?? ''] ?? File.v;
    if (register >= UNITS) return register >= LDS_COPIES ? Special.lds_direct : (this.specials.get(register) ?? File.s);
    return register >= File.s ? File.s : register >= File.a ? File.a : File.v;
  }

  private registersOf({ virtualReg, physReg, lanes }: InstrOperand): readonly number[] {
    if (virtualReg < 0) return physReg === 0 ? NOTHING : this.physicalRegisters(physReg);
    const registers: number[] = [];
    for (let bits = piecesOf(this.code.virtualRegs[virtualReg], lanes); bits !== 0; bits &= bits - 1) {
      registers.push(VIRTUAL + virtualReg * PIECES + lowestBit(bits));
    }
    return registers;
  }

  private physicalRegisters(physReg: number): readonly number[] {
    let registers = this.physical.get(physReg);
    if (registers === undefined) {
      const name = this.code.target.registers.name(physReg);
      const units = this.code.target.registers.units(physReg);
      const numbered = [...name.matchAll(/([vas])gpr(\d+)/g)].map(
        ([, file, number]) => File[file as 'v'] + Number(number),
      );
      registers =
        numbered.length > 0 ? numbered : /^(exec|mode|scc)/.test(name) ? NOTHING : units.map((unit) => UNITS + unit);
      const special = name === 'm0' ? Special.m0 : name.startsWith('vcc') ? Special.vcc : undefined;
      if (special) for (const register of registers) this.specials.set(register, special);
      this.physical.set(physReg, registers);
    }
    return registers;
  }

  private lower(instr: Instr): MirOp[] {
    const { opcode, operands, mir } = instr;
    if (instr.isDebug || instr.desc.isMeta || NO_CODE.test(opcode)) return [];
    if (opcode === 'ATOMIC_FENCE') return this.fence(instr);
    if (instr.isCopy || /^(V_MOV_B64_PSEUDO|AV_MOV_B\d+_IMM|S_MOV_B64_IMM_PSEUDO|SI_SPILL_S)/.test(opcode))
      return this.moves(instr);
    const name = opcode.toLowerCase();
    const cost = this.costOf(
      name,
      instr.desc.numDefs > 0,
      instr.memOperands.some((it) => it.isNonTemporal),
    );
    const value = operands.findLast(({ kind }) => kind === 'immediate')?.value ?? 0;
    if (cost.role === Role.wait)
      return [
        {
          ...waitOp(decodeWait(name.replace(/_soft$/, ''), value, this.machine.subtarget), mir.line, this.machine),
          instr,
        },
      ];
    if (cost.role === Role.nop) return [{ ...nopOp(value + 1, mir.line, this.machine), instr }];

    const [reads, writes]: number[][] = [[], []];
    for (const operand of operands) {
      const registers = this.registersOf(operand);
      // An implicit mention of a tuple only keeps it alive.
      if (operand.flags & RegFlag.implicit && registers.some((at) => at < UNITS)) continue;
      if (isDef(operand)) writes.push(...registers);
      else if (!(operand.flags & RegFlag.undef)) reads.push(...registers);
    }
    if (this.ldsCopies.includes(instr)) writes.push(LDS_COPIES + this.ldsCopies.indexOf(instr));
    // Assembly has its waits for those already.
    else if (isDs(instr) && instr.memOperands.length > 0 && !mir.assembly) reads.push(...this.copiesReadBy(instr));
    const addend = cost.role === Role.matrix ? namedOperand(instr, 'src2') : undefined;
    const isSpill = instr.memOperands.some(({ pseudo, addressSpace }) => pseudo !== undefined && addressSpace === 5);
    return [
      {
        cost: withBankConflict(cost, reads, this.machine),
        line: mir.line,
        text: opcode,
        reads,
        writes,
        instr,
        isSpill,
        priority: cost.role === Role.priority ? value : undefined,
        addend: addend && this.registersOf(addend),
      },
    ];
  }

  /** As in LLVM, only alias scopes can tell an access from a load into LDS. */
  private copiesReadBy(access: Instr): number[] {
    const hasScope = access.memOperands.some(({ aliasScopes }) => aliasScopes !== undefined);
    return this.ldsCopies.flatMap((copy, at) =>
      hasScope && !mayAlias(this.code, copy, access) ? [] : LDS_COPIES + at,
    );
  }

  /** A copy is a move for each register, or for each two. One from or to a fixed register mostly goes in allocation. */
  private moves(instr: Instr): MirOp[] {
    const [to = NOTHING, from = NOTHING] = instr.operands.slice(0, 2).map((operand) => this.registersOf(operand));
    const isMask = to.length === 0;
    const isSpecial = to[0] >= UNITS && to[0] < LDS_COPIES;
    if (
      instr.isCopy &&
      !isMask &&
      !isSpecial &&
      from.length > 0 &&
      isVirtual(to[0]) !== isVirtual(from[0]) &&
      this.isScalar(to[0]) === this.isScalar(from[0])
    )
      return [];
    const isScalar = isMask || this.isScalar(to[0]);
    const step = isScalar || this.machine.subtarget.features.has('gfx940-insts') ? 2 : 1;
    const name = isScalar ? 's_mov_b32' : 'v_mov_b32';
    const cost = this.costOf(name);
    return Array.from({ length: Math.max(1, Math.ceil(to.length / step)) }, (_, at) => {
      const part = (registers: readonly number[]): number[] => registers.slice(at * step, (at + 1) * step);
      return { cost, name, line: instr.mir.line, text: instr.opcode, reads: part(from), writes: part(to), instr };
    });
  }

  private fence(instr: Instr): MirOp[] {
    const { machine } = this;
    const scope = fenceScope(this.code, instr);
    if (scope === undefined) return [];
    const { generation, features } = machine.subtarget;
    const ordering = instr.operands[0]?.value;
    // The waves of a workgroup see each other's accesses in order as long as they share a first-level cache.
    const sharesCache = generation >= 10 ? features.has('cumode') : !features.has('tgsplit');
    const isCoherent = scope.startsWith('workgroup') && sharesCache;
    const limits = noLimits();
    if (!scope.endsWith('one-as')) limits[Counter.lds] = 0;
    if (!isCoherent || (generation >= 10 && ordering !== Ordering.acquire)) {
      for (const counter of [Counter.load, Counter.store, Counter.sample, Counter.bvh]) limits[counter] = 0;
    }
    const reads = ordering === Ordering.acquire ? NOTHING : this.ldsCopies.map((_, at) => LDS_COPIES + at);
    const wait = { ...waitOp(limits, instr.mir.line, machine), instr, reads, isSoft: true };
    if (isCoherent || ordering === Ordering.release) return [wait];
    return [
      wait,
      { cost: this.costOf('buffer_inv'), line: wait.line, text: 'BUFFER_INV', reads: NOTHING, writes: NOTHING, instr },
    ];
  }
}

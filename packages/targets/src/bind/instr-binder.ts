import type { PhysReg } from '@ms/machine-model';
import { type MachineFunction, type MachineInstr, type MemOperand, MirError, type Operand, RegFlag } from '@ms/mir';
import type { Instr, InstrOperand } from '../code.js';
import type { Target } from '../target.js';
import { type ClassLanes, type RegisterPart, registerPart } from './lanes.js';
import { Names, type OpcodeFacts } from './names.js';

type Writable<T> = { -readonly [K in keyof T]: T[K] };

/** Bits of an inline asm's second operand. */
const AsmInfo = { sideEffects: 1, mayLoad: 8, mayStore: 16 } as const;

const NO_MEMBERS: readonly Instr[] = [];

function isOrdered(access: MemOperand): boolean {
  return access.isOrdered;
}

function isInvariantRead(access: MemOperand): boolean {
  if (access.isOrdered || access.isStore) return false;
  return (access.isInvariant && access.isDereferenceable) || access.pseudo?.isConstant === true;
}

function bound(
  mir: Operand,
  physReg: PhysReg,
  owner: ClassLanes | undefined,
  part: RegisterPart | undefined,
): InstrOperand {
  return {
    kind: mir.kind,
    flags: mir.flags,
    virtualReg: owner === undefined ? -1 : mir.virtualReg,
    physReg,
    regClass: owner?.register.regClass,
    subReg: part?.index,
    hasSubReg: part !== undefined,
    lanes: part?.lanes ?? owner?.register.allLanes ?? 0,
    isHalfLane: part?.isHalfLane ?? false,
    value: mir.value,
    mir,
  };
}

/** Resolves the instructions of one function. */
export class InstrBinder {
  /** By virtual register; undefined where the text gives no class that the target has. */
  readonly classes: readonly (ClassLanes | undefined)[];
  /** Every physical register that some instruction so far defines. */
  readonly definedRegs = new Set<PhysReg>();
  private readonly names: Names;

  constructor(
    private readonly fn: MachineFunction,
    private readonly target: Target,
  ) {
    this.names = Names.of(target);
    this.classes = fn.virtualRegisters.map(({ regClass }) => this.names.regClass(regClass));
  }

  bind(mir: MachineInstr, id: number): Instr {
    const facts = this.names.opcode(mir.opcode);
    if (facts === undefined) throw this.unknown(`opcode '${mir.opcode}'`, mir.line);
    const { desc } = facts;
    if (desc.numDefs > 0 && !desc.isVariadic) this.checkResult(mir, facts);
    const asmInfo = facts.isInlineAsm ? this.asmInfo(mir) : 0;
    const instr: Writable<Instr> = {
      id,
      opcode: desc.name,
      desc,
      operands: this.operands(mir, facts),
      memOperands: mir.memOperands,
      bundled: NO_MEMBERS,
      isDebug: facts.isDebug,
      isCopy: facts.isCopy,
      isTransient: facts.isTransient,
      isCall: desc.isCall,
      isTerminator: desc.isTerminator,
      mayLoad: desc.mayLoad || (asmInfo & AsmInfo.mayLoad) !== 0,
      mayStore: desc.mayStore || (asmInfo & AsmInfo.mayStore) !== 0,
      mayRaiseFpException: desc.mayRaiseFpException,
      hasSideEffects: desc.hasSideEffects || (asmInfo & AsmInfo.sideEffects) !== 0,
      isInvariantLoad: false,
      isMemoryBarrier: false,
      schedClass: undefined,
      latency: 0,
      microOps: 0,
      mir,
    };
    if (mir.bundled.length > 0) this.addMembers(instr);
    if (instr.mayRaiseFpException && mir.flags.includes('nofpexcept')) instr.mayRaiseFpException = false;

    let ordersMemory = instr.isCall || instr.hasSideEffects;
    if (instr.mayLoad || instr.mayStore) {
      const accesses = mir.memOperands;
      instr.isInvariantLoad = instr.mayLoad && accesses.length > 0 && accesses.every(isInvariantRead);
      ordersMemory ||= accesses.length === 0 || accesses.some(isOrdered);
    }
    instr.isMemoryBarrier = ordersMemory && !facts.isHint;

    instr.schedClass = this.target.schedClassOf(instr);
    instr.latency = this.target.instrLatency(instr);
    instr.microOps = instr.schedClass?.microOps ?? (instr.isTransient ? 0 : 1);
    return instr;
  }

  physReg(name: string, line: number): PhysReg {
    const reg = this.names.physReg(name);
    if (reg === undefined) throw this.unknown(`register '$${name}'`, line);
    return reg;
  }

  private addMembers(bundle: Writable<Instr>): void {
    bundle.bundled = bundle.mir.bundled.map((member) => this.bind(member, -1));
    for (const member of bundle.bundled) {
      bundle.isCall ||= member.isCall;
      bundle.isTerminator ||= member.isTerminator;
      bundle.mayLoad ||= member.mayLoad;
      bundle.mayStore ||= member.mayStore;
      bundle.hasSideEffects ||= member.hasSideEffects;
      // LLVM looks for `nofpexcept` on the head of a bundle only.
      bundle.mayRaiseFpException ||= member.desc.mayRaiseFpException;
    }
  }

  /** Only the operands that rules rely on. The others are not counted, as their number differs between LLVM versions. */
  private checkResult({ opcode, operands, line }: MachineInstr, { isCopy }: OpcodeFacts): void {
    if (operands.length === 0 || (operands[0].flags & RegFlag.def) === 0) {
      throw this.error(`${opcode} has a result; write it as REGISTER = ${opcode} …`, line);
    }
    if (isCopy && (operands.length < 2 || operands[1].kind !== 'register' || operands[1].flags & RegFlag.def)) {
      throw this.error('COPY takes one register to another; write it as REGISTER = COPY REGISTER', line);
    }
  }

  private asmInfo(mir: MachineInstr): number {
    if (mir.operands[1]?.kind === 'immediate') return mir.operands[1].value;
    throw this.error(`${mir.opcode} needs its flags, a number, as the second operand`, mir.line);
  }

  private operands(mir: MachineInstr, facts: OpcodeFacts): InstrOperand[] {
    const operands = new Array<InstrOperand>(mir.operands.length);
    for (let i = 0; i < operands.length; i++) {
      const operand = mir.operands[i];
      if (operand.kind !== 'register') operands[i] = bound(operand, 0, undefined, undefined);
      else if (operand.virtualReg >= 0) operands[i] = this.virtualOperand(operand, mir, facts);
      else {
        let reg = this.physReg(operand.name, mir.line);
        if (operand.flags & RegFlag.implicit && !facts.isInlineAsm) reg = this.target.implicitRegister(reg);
        if (operand.flags & RegFlag.def && reg !== 0) this.definedRegs.add(reg);
        operands[i] = bound(operand, reg, undefined, undefined);
      }
    }
    for (const { reg, flags } of facts.implicit) this.requireImplicit(operands, reg, flags);
    return operands;
  }

  /** The hardware reads and writes these registers whether or not the text says so. */
  private requireImplicit(operands: InstrOperand[], reg: PhysReg, flags: number): void {
    for (let i = operands.length - 1; i >= 0; i--) {
      if (operands[i].physReg === reg && ((operands[i].flags ^ flags) & RegFlag.def) === 0) return;
    }
    const name = this.target.registers.name(reg);
    const mir: Operand = { kind: 'register', flags, virtualReg: -1, name, subReg: '', tiedTo: -1, value: 0 };
    operands.push(bound(mir, reg, undefined, undefined));
    if (flags & RegFlag.def) this.definedRegs.add(reg);
  }

  private virtualOperand(operand: Operand, { line }: MachineInstr, facts: OpcodeFacts): InstrOperand {
    const owner = this.classes[operand.virtualReg];
    if (owner === undefined) {
      // Debug values outlive the generic registers of GlobalISel.
      if (facts.isDebug) return bound(operand, 0, undefined, undefined);
      throw this.classError(operand.virtualReg, line);
    }
    if (operand.subReg === '') return bound(operand, 0, owner, undefined);
    return bound(operand, 0, owner, owner.parts.get(operand.subReg) ?? this.addPart(owner, operand.subReg, line));
  }

  private addPart(owner: ClassLanes, name: string, line: number): RegisterPart {
    const index = this.target.registers.subRegIndex(name);
    if (index === undefined) throw this.unknown(`subregister index '${name}'`, line);
    const part = registerPart(this.target, owner, index);
    if (part === undefined) {
      throw this.error(`class ${owner.register.regClass.name} has no subregister '${name}'; use a wider class`, line);
    }
    owner.parts.set(index.name, part);
    return part;
  }

  private classError(virtualReg: number, line: number): MirError {
    const { name, regClass } = this.fn.virtualRegisters[virtualReg];
    if (regClass === '') {
      return this.error(`%${name} has no register class; write %${name}:CLASS, or list it under 'registers:'`, line);
    }
    if (regClass === '_' || /^(?:[sva]gpr|vcc|gpr|fpr|vecr)$/.test(regClass)) {
      return this.error(`%${name} is still generic; make the MIR with llc -stop-before=machine-scheduler`, line);
    }
    return this.unknown(`register class '${regClass}' of %${name}`, line);
  }

  private unknown(what: string, line: number): MirError {
    return this.error(`unknown ${what} on ${this.target.arch}; check its spelling in LLVM 22, and the target`, line);
  }

  private error(cause: string, line: number): MirError {
    return new MirError(cause, { file: this.fn.file, line });
  }
}

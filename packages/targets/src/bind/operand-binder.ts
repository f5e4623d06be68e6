import type { PhysReg, RegClass, SubRegIndex } from '@ms/machine-model/internal';
import { MirError, type Operand, type OperandKind, RegFlag } from '@ms/mir';
import { type OperandForm, operandForm, type ParsedFunction, type ParsedInstr } from '@ms/mir/internal';
import type { Target } from '../code.js';
import type { InstrOperand, Lanes } from '../instr.js';
import { type ClassLanes, type RegisterPart, registerPart } from './lanes.js';
import { Extent, Mentions } from './mentions.js';
import { Names, type OpcodeFacts } from './names.js';

export const OTHER_LLVM = "If another LLVM wrote this, run 'ms tables LLC' with its llc";

/** One operand as an object. Its flags stay with the mentions. */
export class BoundOperand implements InstrOperand {
  readonly kind: OperandKind;
  readonly value: number;
  readonly regClass: RegClass | undefined;
  readonly subReg: SubRegIndex | undefined;
  readonly hasSubReg: boolean;
  readonly lanes: Lanes;
  readonly isHalfLane: boolean;

  constructor(
    private readonly mentions: Mentions,
    readonly slot: number,
    form: OperandForm,
    /** Its instruction or, if the text omits the operand, what it would have been. */
    private readonly origin: ParsedInstr | Operand,
    readonly virtualReg: number,
    readonly physReg: PhysReg,
    owner: ClassLanes | undefined,
    part: RegisterPart | undefined,
  ) {
    this.kind = form.kind;
    this.value = form.value;
    this.regClass = owner?.register.regClass;
    this.subReg = part?.index;
    this.hasSubReg = part !== undefined;
    this.lanes = part?.lanes ?? owner?.register.allLanes ?? 0;
    this.isHalfLane = part?.isHalfLane ?? false;
  }

  get flags(): number {
    return this.mentions.flags[this.slot];
  }

  set flags(flags: number) {
    this.mentions.flags[this.slot] = flags;
  }

  get mir(): Operand {
    const { origin } = this;
    return 'opcode' in origin ? origin.operands[this.slot - origin.firstSlot] : origin;
  }

  /** The like of this operand for a register of the same class, with its flags in `slot`. */
  recast(virtualReg: number, slot: number): BoundOperand {
    return Object.assign(Object.create(BoundOperand.prototype), this, { virtualReg, slot, origin: this.mir });
  }
}

function extentOf(hasSubReg: boolean, isHalfLane: boolean): Extent {
  return isHalfLane ? Extent.halfLane : hasSubReg ? Extent.subReg : Extent.whole;
}

/** Resolves the registers that one function names. */
export class OperandBinder {
  readonly mentions: Mentions;
  /** By virtual register; undefined where the text gives no class that the target has. */
  readonly classes: (ClassLanes | undefined)[] = [];
  /** Every physical register that some instruction so far defines. */
  readonly definedRegs = new Set<PhysReg>();
  readonly names: Names;

  constructor(
    private readonly fn: ParsedFunction,
    readonly target: Target,
  ) {
    const instrCount = fn.blocks.reduce((count, { instructions }) => count + instructions.length, 0);
    this.mentions = new Mentions(instrCount, fn.operands.flags.subarray(0, fn.operands.count));
    this.names = Names.of(target);
    const { classes } = fn.registers;
    let lanes: ClassLanes | undefined;
    for (let reg = 0; reg < classes.length; reg++) {
      if (reg === 0 || classes[reg] !== classes[reg - 1]) lanes = this.names.regClass(classes[reg]);
      this.classes.push(lanes);
    }
  }

  /** Adds a mention for each register in the instruction's text. */
  mentionWritten(mir: ParsedInstr, facts: OpcodeFacts): void {
    const { mentions } = this;
    const { forms, virtualRegs } = mir.table;
    for (let slot = mir.firstSlot; slot < mir.endSlot; slot++) {
      const form = forms[slot];
      const virtualReg = virtualRegs[slot];
      if (virtualReg >= 0) {
        const owner = this.classOf(virtualReg, mir, facts);
        if (owner === undefined) continue;
        const part = this.partOf(owner, form, mir);
        const lanes = part === undefined ? owner.register.allLanes : part.lanes;
        const extent = part === undefined ? Extent.whole : extentOf(true, part.isHalfLane);
        mentions.add(virtualReg, lanes, extent, slot - mir.firstSlot, slot);
      } else if (form.kind === 'register') {
        const reg = this.physRegAt(slot, mir, facts);
        if (reg === 0) continue;
        if (mentions.flags[slot] & RegFlag.def) this.definedRegs.add(reg);
        mentions.add(~reg, 0, Extent.whole, slot - mir.firstSlot, slot);
      }
    }
  }

  mention({ virtualReg, physReg, lanes, hasSubReg, isHalfLane, slot }: BoundOperand, position: number): void {
    this.mentions.add(virtualReg >= 0 ? virtualReg : ~physReg, lanes, extentOf(hasSubReg, isHalfLane), position, slot);
  }

  /** The operands in the instruction's text. */
  written(mir: ParsedInstr, facts: OpcodeFacts): BoundOperand[] {
    const { forms, virtualRegs } = mir.table;
    const operands = new Array<BoundOperand>(mir.endSlot - mir.firstSlot);
    for (let slot = mir.firstSlot; slot < mir.endSlot; slot++) {
      const form = forms[slot];
      const owner = virtualRegs[slot] < 0 ? undefined : this.classes[virtualRegs[slot]];
      const virtualReg = owner === undefined ? -1 : virtualRegs[slot];
      const physReg = form.kind === 'register' && virtualRegs[slot] < 0 ? this.physRegAt(slot, mir, facts) : 0;
      const part = owner && this.partOf(owner, form, mir);
      operands[slot - mir.firstSlot] = new BoundOperand(
        this.mentions,
        slot,
        form,
        mir,
        virtualReg,
        physReg,
        owner,
        part,
      );
    }
    return operands;
  }

  /** An implicit operand that the text leaves out. */
  omitted(reg: PhysReg, flags: number): BoundOperand {
    const { mentions } = this;
    const form = operandForm('register', this.target.registers.name(reg), 0);
    const mir: Operand = { ...form, flags, virtualReg: -1 };
    if (flags & RegFlag.def) this.definedRegs.add(reg);
    return new BoundOperand(mentions, mentions.addSlot(flags), form, mir, -1, reg, undefined, undefined);
  }

  physReg(name: string, line: number): PhysReg {
    const reg = this.names.physReg(name);
    if (reg === undefined) throw this.unknown(`register '$${name}'`, line);
    return reg;
  }

  unknown(what: string, line: number): MirError {
    return this.error(
      `unknown ${what} on ${this.target.arch}; check its spelling in LLVM 22, and the target. ${OTHER_LLVM}`,
      line,
    );
  }

  error(cause: string, line: number): MirError {
    return new MirError(cause, { file: this.fn.file, line });
  }

  private physRegAt(slot: number, { table, line }: ParsedInstr, facts: OpcodeFacts): PhysReg {
    const reg = this.physReg(table.forms[slot].name, line);
    return this.mentions.flags[slot] & RegFlag.implicit && !facts.isInlineAsm ? this.target.implicitRegister(reg) : reg;
  }

  private classOf(virtualReg: number, { line }: ParsedInstr, facts: OpcodeFacts): ClassLanes | undefined {
    const owner = this.classes[virtualReg];
    // Debug values outlive the generic registers of GlobalISel.
    if (owner === undefined && !facts.isDebug) throw this.classError(virtualReg, line);
    return owner;
  }

  private partOf(owner: ClassLanes, { subReg }: OperandForm, { line }: ParsedInstr): RegisterPart | undefined {
    return subReg === '' ? undefined : (owner.parts.get(subReg) ?? this.addPart(owner, subReg, line));
  }

  private addPart(owner: ClassLanes, name: string, line: number): RegisterPart {
    const index = this.target.registers.subRegIndex(name);
    if (index === undefined) throw this.unknown(`subregister index '${name}'`, line);
    const part = registerPart(this.target, owner, index);
    if (part === undefined) {
      throw this.error(`class ${owner.register.regClass.name} has no subregister '${name}'; use a wider class`, line);
    }
    owner.parts.set(name, part);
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
}

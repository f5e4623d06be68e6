import type { Arch } from '@ms/machine-model';
import type { InstrDesc, SchedClass } from '@ms/machine-model/internal';
import { architectures } from '@ms/machine-model/internal';
import { type MemOperand, RegFlag } from '@ms/mir';
import type { ParsedInstr } from '@ms/mir/internal';
import { operandsOf } from '../bundle-operands.js';
import type { Instr } from '../instr.js';
import type { OpcodeFacts } from './names.js';
import { type BoundOperand, type OperandBinder, OTHER_LLVM } from './operand-binder.js';
import { surplusOperands } from './operand-count.js';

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

/** Its operands become objects only when they are asked for. */
export class BoundInstr implements Instr {
  readonly opcode: string;
  readonly desc: InstrDesc;
  readonly memOperands: readonly MemOperand[];
  bundled = NO_MEMBERS;
  readonly isDebug: boolean;
  readonly isCopy: boolean;
  readonly isTransient: boolean;
  isCall: boolean;
  isTerminator: boolean;
  mayLoad: boolean;
  mayStore: boolean;
  mayRaiseFpException: boolean;
  hasSideEffects: boolean;
  isInvariantLoad = false;
  isMemoryBarrier = false;
  schedClass: SchedClass | undefined = undefined;
  latency = 0;
  microOps = 0;
  private listed: BoundOperand[] | undefined = undefined;

  constructor(
    readonly id: number,
    readonly mir: ParsedInstr,
    private readonly facts: OpcodeFacts,
    private readonly binder: OperandBinder,
  ) {
    const { desc } = facts;
    this.opcode = desc.name;
    this.desc = desc;
    this.memOperands = mir.memOperands;
    this.isDebug = facts.isDebug;
    this.isCopy = facts.isCopy;
    this.isTransient = facts.isTransient;
    this.isCall = desc.isCall;
    this.isTerminator = desc.isTerminator;
    this.mayLoad = desc.mayLoad;
    this.mayStore = desc.mayStore;
    this.mayRaiseFpException = desc.mayRaiseFpException;
    this.hasSideEffects = desc.hasSideEffects;
  }

  get operands(): BoundOperand[] {
    this.listed ??= this.binder.written(this.mir, this.facts);
    return this.listed;
  }

  /** An instruction with the same facts and text. */
  recast(id: number, operands: BoundOperand[]): BoundInstr {
    return Object.assign(new BoundInstr(id, this.mir, this.facts, this.binder), this, { id, listed: operands });
  }
}

/** Resolves an instruction and adds its mentions. */
export function bindInstr(binder: OperandBinder, mir: ParsedInstr, id: number): Instr {
  const { target } = binder;
  const facts = binder.names.opcode(mir.opcode);
  if (facts === undefined) throw binder.unknown(`opcode '${mir.opcode}'`, mir.line);
  if (facts.desc.numDefs > 0 && !facts.desc.isVariadic) checkResult(binder, mir, facts);
  if (mir.endSlot - mir.firstSlot > facts.desc.operands.length) checkSurplus(binder, mir, facts);
  const instr = new BoundInstr(id, mir, facts, binder);
  if (facts.isInlineAsm) addAsmEffects(binder, instr);
  const first = binder.mentions.count;
  binder.mentionWritten(mir, facts);
  for (let i = 0; i < facts.implicit.length; i++) requireImplicit(binder, instr, first, facts.implicit[i]);
  if (mir.bundled.length > 0) addMembers(binder, instr);
  if (instr.mayRaiseFpException && mir.flags.includes('nofpexcept')) instr.mayRaiseFpException = false;

  let ordersMemory = instr.isCall || instr.hasSideEffects;
  if (instr.mayLoad || instr.mayStore) {
    const accesses = mir.memOperands;
    instr.isInvariantLoad = instr.mayLoad && accesses.length > 0 && accesses.every(isInvariantRead);
    ordersMemory ||= accesses.length === 0 || accesses.some(isOrdered);
  }
  instr.isMemoryBarrier = ordersMemory && !facts.isHint;

  instr.schedClass = target.schedClassOf(instr);
  instr.latency = target.instrLatency(instr);
  instr.microOps = instr.schedClass?.microOps ?? (instr.isTransient ? 0 : 1);
  return instr;
}

/** Rules find operands by their place, which an extra one may have shifted. */
function checkSurplus(binder: OperandBinder, mir: ParsedInstr, { desc }: OpcodeFacts): void {
  const surplus = surplusOperands(mir, desc);
  // Models with an `isa` have never had to count exactly, and have no such rules.
  if (surplus <= 0 || !architectures.includes(binder.target.arch as Arch)) return;
  const takes = desc.operands.length;
  const counts = `takes ${takes} explicit operand${takes === 1 ? '' : 's'}, and has ${takes + surplus} here`;
  throw binder.error(`${mir.opcode} ${counts}; remove the extra or mark it implicit. ${OTHER_LLVM}`, mir.line);
}

/** Only the operands that rules rely on. Others may be left out, as older releases of LLVM do. */
function checkResult(binder: OperandBinder, mir: ParsedInstr, { isCopy }: OpcodeFacts): void {
  const { opcode, table, firstSlot, endSlot, line } = mir;
  if (endSlot === firstSlot || (table.flags[firstSlot] & RegFlag.def) === 0) {
    throw binder.error(`${opcode} has a result; write it as REGISTER = ${opcode} …`, line);
  }
  const source = firstSlot + 1;
  if (isCopy && (source === endSlot || table.forms[source].kind !== 'register' || table.flags[source] & RegFlag.def)) {
    throw binder.error('COPY takes one register to another; write it as REGISTER = COPY REGISTER', line);
  }
}

function addAsmEffects(binder: OperandBinder, instr: BoundInstr): void {
  const { opcode, operands, line } = instr.mir;
  if (operands[1]?.kind !== 'immediate') {
    throw binder.error(`${opcode} needs its flags, such as 1 or sideeffect, as the second operand`, line);
  }
  const info = operands[1].value;
  instr.mayLoad ||= (info & AsmInfo.mayLoad) !== 0;
  instr.mayStore ||= (info & AsmInfo.mayStore) !== 0;
  instr.hasSideEffects ||= (info & AsmInfo.sideEffects) !== 0;
}

/** The hardware reads and writes these registers whether or not the text says so. */
function requireImplicit(
  binder: OperandBinder,
  instr: BoundInstr,
  firstMention: number,
  { reg, flags }: OpcodeFacts['implicit'][number],
): void {
  const { mentions } = binder;
  for (let at = mentions.count - 1; at >= firstMention; at--) {
    if (mentions.reg[at] === ~reg && ((mentions.flags[mentions.slot[at]] ^ flags) & RegFlag.def) === 0) return;
  }
  const operand = binder.omitted(reg, flags);
  binder.mention(operand, instr.operands.push(operand) - 1);
}

function addMembers(binder: OperandBinder, bundle: BoundInstr): void {
  const ownEnd = binder.mentions.count;
  bundle.bundled = bundle.mir.bundled.map((member) => bindInstr(binder, member, -1));
  // Of what the members mention, only that counts which the header leaves out.
  binder.mentions.count = ownEnd;
  const operands = operandsOf(binder, bundle) as BoundOperand[];
  for (let i = bundle.operands.length; i < operands.length; i++) binder.mention(operands[i], i);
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

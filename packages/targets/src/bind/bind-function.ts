import type { RegisterTable } from '@ms/machine-model/internal';
import type { MachineBlock, MachineFunction, MachineInstr } from '@ms/mir';
import type { ParsedFunction, ParsedInstr } from '@ms/mir/internal';
import type { Code, Target } from '../code.js';
import type { Block, Instr, VirtualReg } from '../instr.js';
import type { FunctionLimits, GcnFunction } from '../target.js';
import { CopyList } from './copies.js';
import { FunctionRegisters } from './function-registers.js';
import { bindInstr } from './instr-binder.js';
import type { Mentions } from './mentions.js';
import { OperandBinder } from './operand-binder.js';

/** How {@link bindFunction} reads a function. */
export interface BindOptions {
  /** Whether aliasing questions may be put to the IR. The default is true. */
  readonly aliasAnalysis?: boolean;
}

const UNUSED_REGISTER: VirtualReg = { regClass: undefined, allLanes: 0, isWide: false, file: undefined };

function liveInUnits(block: MachineBlock, binder: OperandBinder, registers: RegisterTable): number[] {
  const live: number[] = [];
  for (const { name, lanes } of block.liveIns) {
    const reg = binder.physReg(name, block.line);
    if (reg === 0) continue;
    const units = registers.units(reg);
    for (let i = 0; i < units.length; i++) {
      if (lanes === undefined || (registers.unitLanes(reg)[i] & lanes) !== 0n) live.push(units[i]);
    }
  }
  return live;
}

/** Whether control can leave a block through its end. */
function canRunOn(instrs: readonly Instr[]): boolean {
  const last = instrs.findLast((instr) => !instr.isDebug);
  return last === undefined || ![last, ...last.bundled].some(({ desc }) => desc.isBarrier);
}

/** Binds a block's instructions, and appends them to those of the function. */
function bindInstrs({ instructions }: MachineBlock, binder: OperandBinder, all: Instr[]): Instr[] {
  const { mentions } = binder;
  const first = all.length;
  for (let i = 0; i < instructions.length; i++) {
    all.push(bindInstr(binder, instructions[i] as ParsedInstr, all.length));
    mentions.start[all.length] = mentions.count;
  }
  return all.slice(first);
}

function bindBlocks({ blocks }: MachineFunction, binder: OperandBinder, instrs: Instr[]): Block[] {
  const predecessors: number[][] = [];
  const bound: Block[] = [];
  for (let index = 0; index < blocks.length; index++) predecessors.push([]);
  for (let index = 0; index < blocks.length; index++) {
    const mir = blocks[index];
    const own = bindInstrs(mir, binder, instrs);
    const next = index + 1;
    const addsNext = mir.mayFallThrough && next < blocks.length && !mir.successors.includes(next) && canRunOn(own);
    const successors = addsNext ? [...mir.successors, next] : mir.successors;
    for (const successor of successors) predecessors[successor].push(index);
    const live = liveInUnits(mir, binder, binder.target.registers);
    bound.push({ index, instrs: own, successors, predecessors: predecessors[index], liveInUnits: live, mir });
  }
  return bound;
}

class BoundCode extends FunctionRegisters implements Code {
  readonly target: Target;
  readonly virtualRegs: VirtualReg[] = [];
  readonly mentions: Mentions;
  readonly gcn: GcnFunction | undefined;
  readonly occupancy: number | undefined;
  readonly copies: CopyList;
  /** How many operands the MIR had when it was bound. */
  private readonly writtenSlots: number;

  constructor(
    readonly fn: ParsedFunction,
    readonly blocks: readonly Block[],
    readonly instrs: Instr[],
    readonly usesAliasAnalysis: boolean,
    { target, mentions, classes, definedRegs }: OperandBinder,
    limits: FunctionLimits,
  ) {
    super(target.registers, limits, definedRegs);
    this.target = target;
    this.mentions = mentions;
    this.gcn = limits.gcn;
    this.writtenSlots = fn.operands.count;
    this.occupancy = limits.gcn?.occupancy;
    this.copies = new CopyList(this, instrs, this.virtualRegs);
    for (let reg = 0; reg < classes.length; reg++) this.virtualRegs.push(classes[reg]?.register ?? UNUSED_REGISTER);
  }

  readonly commit = (): void => {
    const { operands } = this.fn;
    operands.flags.set(this.mentions.flags.subarray(0, this.writtenSlots));
    const copies = this.copies.write();
    for (const { instrs, mir } of this.blocks) {
      const instructions: MachineInstr[] = [];
      for (let i = 0; i < instrs.length; i++) instructions.push(copies.get(instrs[i]) ?? instrs[i].mir);
      mir.instructions = instructions;
    }
  };
}

/** Resolves a function's names against a target. Throws a `MirError` for a name that the target lacks. */
export function bindFunction(fn: MachineFunction, target: Target, options: BindOptions = {}): Code {
  const binder = new OperandBinder(fn as ParsedFunction, target);
  const instrs: Instr[] = [];
  const blocks = bindBlocks(fn, binder, instrs);
  return new BoundCode(
    fn as ParsedFunction,
    blocks,
    instrs,
    options.aliasAnalysis ?? true,
    binder,
    target.limitsOf(fn),
  );
}

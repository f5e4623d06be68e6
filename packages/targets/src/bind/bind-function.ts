import type { RegisterTable } from '@ms/machine-model';
import type { MachineBlock, MachineFunction } from '@ms/mir';
import type { ParsedFunction, ParsedInstr } from '@ms/mir/internal';
import type { Block, Code, Instr, VirtualReg } from '../code.js';
import type { Target } from '../target.js';
import { functionRegisters } from './function-registers.js';
import { bindInstr } from './instr-binder.js';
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

/** Resolves a function's names against a target. Throws a `MirError` for a name that the target lacks. */
export function bindFunction(fn: MachineFunction, target: Target, options: BindOptions = {}): Code {
  const { operands } = fn as ParsedFunction;
  const binder = new OperandBinder(fn as ParsedFunction, target);
  const { mentions } = binder;
  const instrs: Instr[] = [];
  const predecessors = fn.blocks.map((): number[] => []);
  const blocks = fn.blocks.map((mir, index): Block => {
    const own = bindInstrs(mir, binder, instrs);
    const next = index + 1;
    const addsNext = mir.mayFallThrough && next < fn.blocks.length && !mir.successors.includes(next) && canRunOn(own);
    const successors = addsNext ? [...mir.successors, next] : mir.successors;
    for (const successor of successors) predecessors[successor].push(index);
    return {
      index,
      instrs: own,
      successors,
      predecessors: predecessors[index],
      liveInUnits: liveInUnits(mir, binder, target.registers),
      mir,
    };
  });
  const limits = target.limitsOf(fn);
  return {
    fn,
    target,
    blocks,
    instrs,
    virtualRegs: binder.classes.map((lanes) => lanes?.register ?? UNUSED_REGISTER),
    mentions,
    gcn: limits.gcn,
    usesAliasAnalysis: options.aliasAnalysis ?? true,
    ...functionRegisters(target.registers, limits, binder.definedRegs),
    commit() {
      for (const block of blocks) block.mir.instructions = block.instrs.map((instr) => instr.mir);
      operands.flags.set(mentions.flags.subarray(0, operands.count));
    },
  };
}

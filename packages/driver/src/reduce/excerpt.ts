// Writes part of a function as MIR that LLVM's verifier accepts.
//
// What is left out leaves holes, which are mended in three ways. A virtual register that has lost its definition is
// defined by one KILL in a new first block, so that it is live up to its readers as before. One that is to stay live
// without its readers is read by a KILL in a new last block. Any other read of a value that is gone becomes `undef`.
import { printInstr, RegFlag } from '@ms/mir';
import type { ParsedFunction } from '@ms/mir/internal';
import type { Block, Code, Instr, InstrOperand, TargetOptions } from '@ms/targets';
import { Surroundings, withoutIr } from './surroundings.js';
import { numberValues, operandsIn } from './values.js';

/** Which part. */
export interface Cut {
  /** In their order. Terminators are not among them, but come with the shape. */
  readonly instrs: readonly Instr[];
  /** The virtual registers that stay live to the end. */
  readonly held: readonly number[];
  /**
   * `graph` has every block and branch. In `line` the blocks that still hold something fall into each other, and in `loops`
   * those that branch to themselves still do.
   */
  readonly shape: 'graph' | 'loops' | 'line';
  /** Without the IR, accesses can no longer be told apart by it. */
  readonly hasIr: boolean;
}

/** A string, which is passed over, or a virtual register with its parts: name, subregister, class and type. */
export const REGISTER =
  /"[^"\n]*"|%(?!(?:bb|ir|ir-block|stack|fixed-stack|const|jump-table|subreg)\.)([\w$-]+)(\.\w+)?(?::(?!:)\w+)?(?:\((?:[sp]\d+|<[^>]*>)\))?/g;
const BLOCK = /%bb\.(\d+)(?:\.[\w.$-]+)?/g;
/** The verifier wants these in pairs, or with their blocks. */
const NEEDS_GRAPH = /ADJCALLSTACK|%bb\.|%jump-table\./;

const isDef = ({ flags }: InstrOperand): boolean => (flags & RegFlag.def) !== 0;
const isUndef = ({ flags }: InstrOperand): boolean => (flags & RegFlag.undef) !== 0;

/** The virtual registers that an instruction reads. */
export const readsOf = (instr: Instr): number[] =>
  operandsIn(instr).flatMap((it) => (it.virtualReg >= 0 && !isDef(it) && !isUndef(it) ? it.virtualReg : []));

export class Excerpts {
  readonly whole: Cut;
  private readonly surroundings: Surroundings;
  private readonly blockOf = new Map<Instr, Block>();
  /** By read of a physical register: the instructions of its block that wrote it. Null is one that is always gone. */
  private readonly writers = new Map<InstrOperand, (Instr | null | undefined)[]>();
  private readonly operands = new Map<Instr, InstrOperand[]>();
  private readonly indices: ReadonlyMap<string, number>;
  /** A flags register may be live into a block only if its predecessors write it, so here none is. */
  private readonly flagsLiveIn = new Set<string>();

  constructor(
    private readonly code: Code,
    target: TargetOptions,
  ) {
    const { registers } = code.target;
    this.surroundings = new Surroundings(code.fn as ParsedFunction, target);
    this.indices = new Map(code.fn.virtualRegisters.map(({ name }, index) => [name, index]));
    for (const block of code.blocks) {
      const latest = new Map<number, Instr | null>();
      for (const { name } of block.mir.liveIns) {
        const reg = registers.lookup(name) ?? 0;
        if (registers.inAllocatableClass(reg) || code.isReserved(reg)) continue;
        this.flagsLiveIn.add(`$${name}`);
        for (const unit of registers.units(reg)) latest.set(unit, null);
      }
      for (const instr of block.instrs) {
        this.blockOf.set(instr, block);
        const operands = operandsIn(instr);
        this.operands.set(instr, instr.isDebug ? [] : operands);
        const physical = operands.filter(({ physReg }) => physReg !== 0 && !code.isReserved(physReg));
        for (const use of physical.filter((it) => !isDef(it) && !(it.flags & RegFlag.internal))) {
          this.writers.set(
            use,
            registers.units(use.physReg).map((unit) => latest.get(unit)),
          );
        }
        for (const def of physical.filter(isDef))
          for (const unit of registers.units(def.physReg)) latest.set(unit, instr);
      }
    }
    const instrs = code.instrs.filter(
      ({ isTerminator, opcode }) => !isTerminator && !opcode.startsWith('ADJCALLSTACK'),
    );
    this.whole = { instrs, held: [], shape: 'graph', hasIr: true };
  }

  /** The text of a file with only this part of the function. */
  print(cut: Cut): string {
    const blocks = this.blocksOf(cut);
    const defined = this.mend(cut, [...blocks.values()].flat());
    const valueAt = numberValues(cut.shape === 'graph' ? [] : blocks.values());
    const numbers = new Map<string, number>();
    const spell = (text: string, valueOfReg: (reg: number) => number): string =>
      this.spell(cut.hasIr ? text : withoutIr(text), numbers, valueOfReg);
    const kill = (flag: string, regs: readonly number[], valueOfReg: (reg: number) => number): string[] => {
      const operands = regs.map((reg) => `${flag} %${this.code.fn.virtualRegisters[reg].name}`);
      return regs.length > 0 ? [spell(`KILL ${operands.join(', ')}`, valueOfReg)] : [];
    };
    const [entry = this.code.blocks[0]] = blocks.keys();
    const isGraph = cut.shape === 'graph';
    const loops = (block: Block): boolean => !isGraph && (blocks.get(block)?.at(-1)?.isTerminator ?? false);
    const hasHead = defined.length > 0 || loops(entry) || blocks.size === 0;
    const parts: string[][] = [];
    if (hasHead) {
      const number = isGraph ? 1 + Math.max(...this.code.blocks.map(({ mir }) => mir.number)) : 0;
      const next = isGraph ? entry.mir.number : 1;
      parts.push([...header(number, blocks.size > 0 ? [next] : [], entry), ...kill('implicit-def', defined, () => 0)]);
    }
    const hasTail = !isGraph && blocks.size > 0 && (cut.held.length > 0 || loops([...blocks.keys()].at(-1) as Block));
    const count = parts.length + blocks.size + Number(hasTail);
    for (const [block, instrs] of blocks) {
      const lines = instrs.map((instr) => spell(printInstr(instr.mir), (reg) => valueAt(reg, instr)));
      if (isGraph) {
        parts.push([...this.surroundings.headerOf(block.index, cut.hasIr), ...lines]);
        continue;
      }
      const own = parts.length;
      const successors = [...(loops(block) ? [own] : []), ...(own + 1 < count ? [own + 1] : [])];
      const retarget = (_: string, to: string): string => `%bb.${Number(to) === block.mir.number ? own : own + 1}`;
      parts.push([...header(own, successors, block), ...lines.map((line) => line.replace(BLOCK, retarget))]);
    }
    if (hasTail)
      parts.push([...header(parts.length, []), ...kill('implicit', cut.held, (reg) => valueAt(reg, undefined))]);
    const isKept = (name: string): boolean => !this.flagsLiveIn.has(name);
    const tidy = (line: string): string =>
      line.replace(/(?<=^liveins: ).*/, (list) => list.split(/, */).filter(isKept).join(', '));
    const body = parts.map(([label, ...lines]) => `  ${label}\n${lines.map((line) => `    ${tidy(line)}\n`).join('')}`);
    return this.surroundings.around(body.join('\n'), cut.hasIr, isGraph);
  }

  private blocksOf({ instrs, shape, hasIr }: Cut): Map<Block, Instr[]> {
    const kept = instrs.filter(({ isDebug }) => hasIr || !isDebug);
    if (shape === 'graph') {
      const [chosen, optional] = [new Set(kept), new Set(this.whole.instrs)];
      return new Map(this.code.blocks.map((b) => [b, b.instrs.filter((it) => chosen.has(it) || !optional.has(it))]));
    }
    const blocks = new Map<Block, Instr[]>();
    for (const instr of kept.filter(({ mir }) => !NEEDS_GRAPH.test(printInstr(mir)))) {
      const block = this.blockOf.get(instr) as Block;
      if (blocks.get(block)?.push(instr) === undefined) blocks.set(block, [instr]);
    }
    for (const [{ instrs: all, successors, index }, own] of shape === 'loops' ? blocks : []) {
      if (successors.length === 2 && successors.includes(index)) own.push(...all.filter((it) => it.isTerminator));
    }
    return blocks;
  }

  /** Sets the flags of the parsed text for these instructions alone, and gives the registers that must come from outside. */
  private mend({ shape, held }: Cut, instrs: readonly Instr[]): number[] {
    const kept = new Set(instrs);
    const bereft = new Set<number>();
    for (const instr of shape === 'graph' ? this.code.instrs : []) {
      if (!kept.has(instr)) for (const it of this.operands.get(instr) ?? []) if (isDef(it)) bereft.add(it.virtualReg);
    }
    const outside = new Set<number>();
    /** Along a line of blocks, by register: the lanes that hold a value. */
    const lanes = new Map<number, number>();
    const read = (reg: number): void => {
      if (shape === 'graph' ? !bereft.has(reg) : lanes.has(reg)) return;
      outside.add(reg);
      lanes.set(reg, -1);
    };
    for (const instr of instrs) {
      const operands = this.operands.get(instr) ?? [];
      for (const it of operands) {
        const reg = it.virtualReg;
        let flags = it.flags & ~RegFlag.kill & ~(reg >= 0 ? RegFlag.dead : 0);
        if (reg < 0) {
          if (this.writers.get(it)?.some((writer) => writer === null || (writer && !kept.has(writer))))
            flags |= RegFlag.undef;
        } else if (isDef(it)) {
          if (bereft.has(reg)) flags &= ~RegFlag.undef;
          if (it.hasSubReg && !(flags & RegFlag.undef)) read(reg);
        } else if (!isUndef(it) && !(flags & RegFlag.internal)) {
          read(reg);
          if (shape !== 'graph' && ((lanes.get(reg) ?? 0) & it.lanes) === 0) flags |= RegFlag.undef;
        }
        it.mir.flags = flags;
      }
      for (const it of operands.filter(isDef)) {
        lanes.set(it.virtualReg, (isUndef(it) ? 0 : (lanes.get(it.virtualReg) ?? 0)) | it.lanes);
      }
    }
    if (shape !== 'graph') held.forEach(read);
    return [...outside];
  }

  /** Numbers registers as llc does on loading, and gives a class to each result and to each first mention. */
  private spell(line: string, numbers: Map<string, number>, valueOfReg: (reg: number) => number): string {
    const results = line.split('"')[0].indexOf(' = ');
    const renamed = line.replace(REGISTER, (text, name: string | undefined, subReg = '', at = 0) => {
      if (name === undefined) return text;
      const reg = this.indices.get(name) as number;
      const value = `${reg} ${valueOfReg(reg)}`;
      const regClass = (at < results || !numbers.has(value)) && this.code.fn.virtualRegisters[reg].regClass;
      if (!numbers.has(value)) numbers.set(value, numbers.size);
      return `%${numbers.get(value)}${subReg}${regClass ? `:${regClass}` : ''}`;
    });
    // llc prints this in wave32, and cannot load it.
    return renamed.replace(/(implicit(?:-def)?(?: [a-z-]+)* \$vcc)_lo\b/g, '$1');
  }
}

function header(number: number, successors: readonly number[], like?: Block): string[] {
  const liveIns =
    like?.mir.liveIns.map(({ name, lanes }) => `$${name}${lanes ? `:0x${lanes.toString(16)}` : ''}`) ?? [];
  return [
    `bb.${number}:`,
    ...(successors.length > 0 ? [`successors: ${successors.map((it) => `%bb.${it}`).join(', ')}`] : []),
    ...(liveIns.length > 0 ? [`liveins: ${liveIns.join(', ')}`] : []),
  ];
}

import type { InstrDesc, PhysReg } from '@ms/machine-model/internal';
import { RegFlag } from '@ms/mir';
import type { Target } from '../code.js';
import { type ClassLanes, classLanes } from './lanes.js';

const COPY_LIKE = new Set(['COPY', 'COPY_LANEMASK', 'PHI', 'G_PHI', 'INSERT_SUBREG', 'SUBREG_TO_REG', 'REG_SEQUENCE']);

/** What all instructions of one opcode share. */
export interface OpcodeFacts {
  readonly desc: InstrDesc;
  readonly isDebug: boolean;
  readonly isCopy: boolean;
  readonly isTransient: boolean;
  readonly isInlineAsm: boolean;
  readonly isHint: boolean;
  /** The implicit operands that every instance has. Calls have none, as theirs depend on the callee. */
  readonly implicit: readonly { readonly reg: PhysReg; readonly flags: number }[];
}

/** Resolves a target's names, each only once. The parser interns them, so a key keeps no file alive. */
export class Names {
  private static readonly byTarget = new WeakMap<Target, Names>();
  private readonly opcodes = new Map<string, OpcodeFacts>();
  private readonly classes = new Map<string, ClassLanes>();
  private readonly physRegs = new Map<string, PhysReg>([['noreg', 0]]);

  private constructor(private readonly target: Target) {}

  static of(target: Target): Names {
    const names = Names.byTarget.get(target) ?? new Names(target);
    Names.byTarget.set(target, names);
    return names;
  }

  opcode(name: string): OpcodeFacts | undefined {
    const known = this.opcodes.get(name);
    if (known !== undefined) return known;
    const desc = this.target.describe(name);
    if (desc === undefined) return undefined;
    const implicit = (regs: readonly PhysReg[], flags: number) =>
      regs.map((reg) => ({ reg: this.target.implicitRegister(reg), flags: flags | RegFlag.implicit }));
    const facts: OpcodeFacts = {
      desc,
      isDebug: name.startsWith('DBG_') || name === 'PSEUDO_PROBE',
      isCopy: name === 'COPY',
      isTransient: desc.isMeta || COPY_LIKE.has(name),
      isInlineAsm: name === 'INLINEASM' || name === 'INLINEASM_BR',
      isHint: this.target.isSchedulingHint(desc),
      implicit: desc.isCall ? [] : [...implicit(desc.implicitDefs, RegFlag.def), ...implicit(desc.implicitUses, 0)],
    };
    this.opcodes.set(name, facts);
    return facts;
  }

  regClass(name: string): ClassLanes | undefined {
    const known = this.classes.get(name);
    if (known !== undefined) return known;
    const regClass = this.target.registers.regClass(name);
    if (regClass === undefined) return undefined;
    const lanes = classLanes(this.target, regClass);
    this.classes.set(name, lanes);
    return lanes;
  }

  physReg(name: string): PhysReg | undefined {
    const known = this.physRegs.get(name);
    if (known !== undefined) return known;
    const reg = this.target.registers.lookup(name);
    if (reg !== undefined) this.physRegs.set(name, reg);
    return reg;
  }
}

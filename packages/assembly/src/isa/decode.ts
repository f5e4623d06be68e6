// Turns a statement into what it reads, writes, counts on and waits for.
import type { GcnSubtarget } from '@ms/machine-model';
import { AssemblyError } from '../error.js';
import type { Statement } from '../read/listing.js';
import { type Queues, queuesOf } from './accesses.js';
import { Counter, type Limits, noLimits, readWait } from './counters.js';
import { type Opcode, opcodeOf, type Variant } from './opcode.js';
import { ADDEND, among, IMPLICIT, type Operand, readOperand, type Span, Special } from './registers.js';

/** What the rules of waits and wait states ask of an instruction. */
export interface Operation {
  readonly opcode: Opcode;
  /** In lower case, for its modifiers. */
  readonly operands: string;
  /** The EXEC that every vector instruction reads is not among these. */
  readonly sources: readonly Operand[];
  readonly results: readonly Operand[];
}

/** One instruction of assembly. */
export interface Instruction extends Operation {
  readonly statement: Statement;
  readonly queues: Queues | undefined;
  /** What it waits for before it runs. */
  readonly limits: Limits | undefined;
  /** How many it puts between the instructions around it. */
  readonly waitStates: number;
}

export const reads = ({ sources }: Operation, span: Span): boolean => among(sources, span) !== undefined;
export const writes = ({ results }: Operation, span: Span): boolean => among(results, span) !== undefined;
export const touches = (operation: Operation, span: Span): boolean => reads(operation, span) || writes(operation, span);
export const isWait = ({ opcode }: Operation): boolean => opcode.name.startsWith('s_wait');

/** The most wait states of one `s_nop`. The hardware ignores the higher bits of its count. */
export const longestNop = ({ generation }: GcnSubtarget): number => (generation >= 12 ? 128 : 16);

const ENCODING = /(_(e32|e64|dpp|sdwa))+$/;
const DPP =
  /\b(quad_perm|row_(sh[lr]|ror|bcast|newbcast|share|xmask)|wave_(sh|ro)[lr]|dpp8)\s*:|\brow_(half_)?mirror\b/;
const RETURNS = /\b(glc|sc0|th_atomic\w*return)\b/;
/** Waits that are fields of other instructions. */
const EMBEDDED: readonly (readonly [RegExp, Counter])[] = [
  [/\bwait_exp\s*:\s*(\w+)/, Counter.export],
  [/\bwait_(?:va_)?vdst\s*:\s*(\w+)/, Counter.va_vdst],
  [/\bwait_vm_vsrc\s*:\s*(\w+)/, Counter.vm_vsrc],
];

function variantOf({ name, unit, is }: Opcode, mnemonic: string, operands: string): Variant {
  if (unit === 'lds') return /\bgds\b/.test(operands) ? 'gds' : '';
  if (is.atomic) return RETURNS.test(operands) ? '' : 'quiet';
  if (is.vmem) return is.loads && /\blds\b/.test(operands) ? 'direct' : '';
  if (name.includes('f8f6f4')) return /cbsz:\s*[2-4]/.test(operands) && /blgp:\s*[2-4]/.test(operands) ? '' : 'wide';
  return is.valu && (mnemonic.includes('_dpp') || DPP.test(operands)) ? 'dpp' : '';
}

/** Commas in brackets belong to one operand. People also leave commas out between two registers. */
const partsOf = (operands: string): string[] => operands.split(/,(?![^[(]*[\])])|(?<=[\d\]])\s+(?=[vsa][\d[])/);

/** Decodes the statements of one function. */
export class Decoder {
  private readonly opcodes = new Map<string, Opcode>();
  private readonly queues = new Map<Opcode, Queues | undefined>();
  private readonly waits = new Map<string, Limits | undefined>();

  constructor(
    readonly subtarget: GcnSubtarget,
    private readonly file: string,
  ) {}

  /** Throws an {@link AssemblyError} for a wait or an `s_nop` whose count cannot be read. */
  decode(statement: Statement): Instruction {
    const operands = statement.operands.toLowerCase();
    const [own, other] = operands.split('::');
    const plain = this.opcode(statement.mnemonic, '');
    const variant = variantOf(plain, statement.mnemonic, operands);
    const opcode = variant === '' ? plain : this.opcode(statement.mnemonic, variant);
    const sources: Operand[] = [];
    const results: Operand[] = [];
    this.addOperands(opcode, own, sources, results);
    const [, otherName, otherOperands] = (other && /(\S+)\s+(.*)/.exec(other)) || [];
    if (otherName) this.addOperands(this.opcode(otherName, ''), otherOperands, sources, results);
    return {
      opcode,
      operands,
      sources,
      results,
      statement,
      queues: opcode.unit === 'export' ? queuesOf(opcode, this.subtarget, operands) : this.queues.get(opcode),
      limits: this.limitsOf(opcode, operands, statement),
      waitStates: opcode.name === 's_nop' ? (this.countOf(statement) & (longestNop(this.subtarget) - 1)) + 1 : 1,
    };
  }

  /** An instruction that is not in the text, to go on the line of one that is. */
  written(text: string, at: Instruction): Instruction {
    const [mnemonic] = text.split(' ', 1);
    return this.decode({ ...at.statement, mnemonic, operands: text.slice(mnemonic.length + 1), labels: [] });
  }

  /** What stands for the caller of a function whose first statement this is. */
  entry(first: Statement): Instruction {
    const opcode = this.opcode('caller', 'entry');
    const results = [{ first: 0, count: Special.m0, at: IMPLICIT }];
    const statement = { ...first, line: first.labels[0]?.line ?? first.line };
    const queues = this.queues.get(opcode);
    return { opcode, operands: '', sources: [], results, statement, queues, limits: undefined, waitStates: 0 };
  }

  /** The one operand of `s_nop` and the like. */
  countOf({ mnemonic, operands, line }: Statement): number {
    const value = Number(operands.trim() || Number.NaN);
    if (Number.isInteger(value)) return value;
    throw new AssemblyError(`${this.file}:${line}: ${mnemonic} needs a number, not '${operands}'`);
  }

  private opcode(mnemonic: string, variant: Variant): Opcode {
    const key = variant === '' ? mnemonic : `${mnemonic} ${variant}`;
    let opcode = this.opcodes.get(key);
    if (opcode === undefined) {
      opcode = opcodeOf(mnemonic.replace(ENCODING, ''), variant, this.subtarget, this.opcodes.size);
      this.opcodes.set(key, opcode);
      this.queues.set(opcode, queuesOf(opcode, this.subtarget));
    }
    return opcode;
  }

  private addOperands(opcode: Opcode, text: string, sources: Operand[], results: Operand[]): void {
    const { is, unit } = opcode;
    // A label may be called like a register.
    const parts = is.sopp ? [] : partsOf(text);
    const lanes = this.subtarget.wavefrontSize / 32;
    const implicit = (list: Operand[], holds: boolean, first: number, count = 1): unknown =>
      holds && list.push({ first, count, at: IMPLICIT, half: 0 });
    // The shortest form that names VCC has two sources beside its results.
    const omitsCarry = is.carryOut && parts.length < opcode.results + 2 + Number(is.mask);
    const named = opcode.results - Number(omitsCarry);
    const isTied = is.tied || (is.atomic && unit !== 'lds' && unit !== 'flat' && unit !== 'global');
    for (let at = 0; at < parts.length; at++) {
      if (at < named) readOperand(parts[at], at, results);
      if (at < named && isTied) readOperand(parts[at], ADDEND, sources);
      if (at >= named) readOperand(parts[at], at - named + Number(isTied && at - named >= ADDEND), sources);
    }
    implicit(results, omitsCarry, Special.vcc, lanes);
    implicit(sources, is.readsVcc || (is.mask && parts.length < named + 3), Special.vcc, lanes);
    implicit(sources, is.readsExec, Special.exec, lanes);
    implicit(results, is.writesExec, Special.exec, lanes);
    implicit(sources, is.readsM0 || is.gds, Special.m0);
    implicit(results, is.writesM0, Special.m0);
    implicit(sources, is.readsScc, Special.scc);
    implicit(results, is.writesScc, Special.scc);
  }

  private limitsOf({ name, unit, is }: Opcode, operands: string, statement: Statement): Limits | undefined {
    const { subtarget } = this;
    if (unit === 'parameter' || (is.valu && subtarget.generation >= 11 && name.startsWith('v_interp_'))) {
      const limits = noLimits();
      const fields = unit === 'parameter' ? EMBEDDED.slice(1, subtarget.generation >= 12 ? 3 : 2) : [EMBEDDED[0]];
      for (const [field, counter] of fields) limits[counter] = Number(field.exec(operands)?.[1] ?? 0);
      return limits;
    }
    if (!name.startsWith('s_wait')) return undefined;
    const key = `${name} ${operands}`;
    const limits = this.waits.get(key) ?? readWait(name, operands, subtarget);
    this.waits.set(key, limits);
    if (limits) return limits;
    const text = `${statement.mnemonic} ${statement.operands}`.trim();
    throw new AssemblyError(`${this.file}:${statement.line}: cannot tell what '${text}' waits for`);
  }
}

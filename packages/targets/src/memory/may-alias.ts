import { aliasAnalysis, type MachineFunction, type MemOperand } from '@ms/mir';
import { type AliasResult, underlyingObject } from '@ms/mir/internal';
import * as aarch64 from '../aarch64/address.js';
import type { Code } from '../code.js';
import type { Instr } from '../instr.js';
import * as riscv from '../riscv/address.js';
import { amdgpuMemoryRules } from './amdgpu.js';
import type { MemoryRules } from './rules.js';

/** With more pairs of accesses than this, LLVM compares none. */
const MAX_ACCESS_PAIRS = 16;

const RULES = new Map<string, (code: Code) => MemoryRules>([
  ['amdgcn', amdgpuMemoryRules],
  ['aarch64', () => ({ areDisjoint: aarch64.areDisjoint })],
  ['riscv64', () => ({ areDisjoint: riscv.areDisjoint })],
  ['x86_64', () => ({ ignoresIr: true })],
]);

type AccessConflict = 'overlap' | 'unknown-size' | 'untraced' | 'ir-unused' | 'undecided';
type Conflict = AccessConflict | 'call' | 'undescribed' | 'too-many';

/** An instruction as pairs are compared. A large region asks about each some hundreds of times. */
export interface MemorySite {
  readonly isCall: boolean;
  readonly mayLoad: boolean;
  readonly mayStore: boolean;
  readonly isMemoryBarrier: boolean;
  readonly memOperands: readonly MemOperand[];
  /** It has one memory operand, which says what the instruction does but not where. */
  readonly isUntraced: boolean;
  readonly place: unknown;
}

type AskIr = (a: MemOperand, b: MemOperand) => AliasResult;

function remembering(ask: AskIr, answers: Map<MemOperand, Map<MemOperand, AliasResult>>): AskIr {
  return (a, b) => {
    const known = answers.get(a) ?? new Map<MemOperand, AliasResult>();
    if (!known.has(b)) answers.set(a, known.set(b, ask(a, b)));
    return known.get(b) as AliasResult;
  };
}

/** Answers for the accesses of one function. */
export class AliasOracle {
  private static readonly byCode = new WeakMap<Code, AliasOracle>();
  private static readonly answers = new WeakMap<MachineFunction, Map<MemOperand, Map<MemOperand, AliasResult>>>();
  readonly askIr: AskIr | undefined;
  private readonly rules: MemoryRules;
  private readonly sites: (MemorySite | undefined)[];

  private constructor(code: Code) {
    this.rules = RULES.get(code.target.arch)?.(code) ?? {};
    const usesIr = code.usesAliasAnalysis && !this.rules.ignoresIr;
    const ask = usesIr ? aliasAnalysis(code.fn, this.rules.arePointersDisjoint) : undefined;
    const answers = AliasOracle.answers.get(code.fn);
    this.askIr = ask && answers ? remembering(ask, answers) : ask;
    this.sites = new Array(code.instrs.length);
  }

  static of(code: Code): AliasOracle {
    let oracle = AliasOracle.byCode.get(code);
    if (oracle === undefined) {
      oracle = new AliasOracle(code);
      AliasOracle.byCode.set(code, oracle);
    }
    return oracle;
  }

  /** For a function that is scheduled again and again: keeps what its IR says of each pair, at a cost in memory. */
  static remember(fn: MachineFunction): void {
    if (!AliasOracle.answers.has(fn)) AliasOracle.answers.set(fn, new Map());
  }

  /** To be called when an instruction's operands have changed. */
  static forget(code: Code, { id }: Instr): void {
    const oracle = AliasOracle.byCode.get(code);
    if (oracle !== undefined) oracle.sites[id] = undefined;
  }

  siteOf(instr: Instr): MemorySite {
    const known = instr.id >= 0 ? this.sites[instr.id] : undefined;
    if (known !== undefined) return known;
    const { isCall, mayLoad, mayStore, isMemoryBarrier, memOperands } = instr;
    const only = memOperands.length === 1 ? memOperands[0] : undefined;
    const isUntraced = only !== undefined && only.isStore === mayStore && !only.value && !only.pseudo;
    const place = this.rules.placeOf === undefined ? instr : this.rules.placeOf(instr);
    const site = { isCall, mayLoad, mayStore, isMemoryBarrier, memOperands, isUntraced, place };
    if (instr.id >= 0) this.sites[instr.id] = site;
    return site;
  }

  /** `a` is the earlier one. */
  conflict(a: MemorySite, b: MemorySite): Conflict | undefined {
    if (a.isCall || b.isCall) return 'call';
    if (!(a.mayStore && (b.mayLoad || b.mayStore)) && !(b.mayStore && a.mayLoad)) return undefined;
    if (!a.isMemoryBarrier && !b.isMemoryBarrier && this.rules.areDisjoint?.(a.place, b.place)) return undefined;
    return a.isUntraced && b.isUntraced ? 'untraced' : listConflict(this, a.memOperands, b.memOperands);
  }
}

function accessConflict({ askIr }: AliasOracle, a: MemOperand, b: MemOperand): AccessConflict | undefined {
  if (!a.isStore && !b.isStore) return undefined;
  if (a.value ? a.value === b.value : a.pseudo !== undefined && a.pseudo === b.pseudo) {
    if (a.size === undefined || b.size === undefined) return 'unknown-size';
    const overlaps = a.offset <= b.offset ? a.offset + a.size > b.offset : b.offset + b.size > a.offset;
    return overlaps ? 'overlap' : undefined;
  }
  if (!a.value || !b.value) {
    const isOutOfReach = a.value ? b.pseudo?.mayAliasIr === false : b.value && a.pseudo?.mayAliasIr === false;
    return isOutOfReach ? undefined : 'untraced';
  }
  if (askIr === undefined) return 'ir-unused';
  const result = askIr(a, b);
  return result === 'no' ? undefined : result === 'may' ? 'undecided' : 'overlap';
}

function listConflict(oracle: AliasOracle, a: readonly MemOperand[], b: readonly MemOperand[]): Conflict | undefined {
  const pairs = a.length * b.length;
  if (pairs === 0) return 'undescribed';
  if (pairs > MAX_ACCESS_PAIRS) return 'too-many';
  for (let i = 0; i < a.length; i++) {
    for (let j = 0; j < b.length; j++) {
      const conflict = accessConflict(oracle, a[i], b[j]);
      if (conflict !== undefined) return conflict;
    }
  }
  return undefined;
}

function conflictOf(code: Code, a: Instr, b: Instr): Conflict | undefined {
  const oracle = AliasOracle.of(code);
  return oracle.conflict(oracle.siteOf(a), oracle.siteOf(b));
}

/**
 * Whether one of the two may write memory that the other accesses. `a` is the earlier one: as in LLVM, a few pairs
 * are proved independent in one order only.
 */
export function mayAlias(code: Code, a: Instr, b: Instr): boolean {
  return conflictOf(code, a, b) !== undefined;
}

/** Why {@link mayAlias} holds, as a clause that can follow "because"; undefined if it does not. */
export function explainAlias(code: Code, a: Instr, b: Instr): string | undefined {
  const conflict = conflictOf(code, a, b);
  if (conflict === undefined) return undefined;
  if (conflict === 'call') return 'a call may access any memory';
  if (conflict === 'undescribed') return 'one has no memory operand to say what it accesses';
  if (conflict === 'too-many')
    return `they make more than ${MAX_ACCESS_PAIRS} pairs of accesses, which are not compared`;
  const [first, second] = a.memOperands
    .flatMap((own) => b.memOperands.map((other) => [own, other]))
    .find(([own, other]) => accessConflict(AliasOracle.of(code), own, other)) as MemOperand[];
  return explainAccesses(conflict, first, second, code);
}

function placeOf({ value, pseudo, offset }: MemOperand): string {
  const name = (value ?? pseudo)?.name ?? 'an unknown address';
  return offset === 0 ? name : `${name} ${offset < 0 ? '-' : '+'} ${Math.abs(offset)}`;
}

function explainAccesses(conflict: AccessConflict, a: MemOperand, b: MemOperand, code: Code): string {
  const isEitherKnown = a.value ?? a.pseudo ?? b.value ?? b.pseudo;
  const places = isEitherKnown ? `${placeOf(a)} and ${placeOf(b)}` : 'two unknown addresses';
  if (conflict === 'overlap')
    return placeOf(a) === placeOf(b) ? `both access ${placeOf(a)}` : `the accesses at ${places} overlap`;
  if (conflict === 'unknown-size') return `the accesses at ${places} share a pointer, and the size of one is unknown`;
  if (conflict === 'untraced' || !a.value || !b.value)
    return `${places} cannot be compared without an IR pointer for each`;
  if (conflict === 'ir-unused') {
    const cause = code.usesAliasAnalysis
      ? `LLVM uses no alias analysis on ${code.target.arch}`
      : 'alias analysis is off';
    return `${places} are different pointers, and ${cause}`;
  }
  const [first, second] = [underlyingObject(a.value), underlyingObject(b.value)];
  return first === second
    ? `${places} both point into ${first.name}, at offsets that are not known to differ`
    : `nothing shows that ${first.name} and ${second.name} point to different memory, as 'noalias' (restrict) would`;
}

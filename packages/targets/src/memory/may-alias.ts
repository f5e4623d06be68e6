import { type AliasResult, aliasAnalysis, type MemOperand } from '@ms/mir';
import { underlyingObject } from '@ms/mir/internal';
import { areDisjoint } from '../aarch64/address.js';
import type { Code, Instr } from '../code.js';
import { amdgpuMemoryRules } from './amdgpu.js';
import type { MemoryRules } from './rules.js';

/** With more pairs of accesses than this, LLVM compares none. */
const MAX_ACCESS_PAIRS = 16;

const RULES: Readonly<Record<string, (code: Code) => MemoryRules>> = {
  amdgcn: amdgpuMemoryRules,
  aarch64: () => ({ areDisjoint }),
  x86_64: () => ({ ignoresIr: true }),
};

type AccessConflict = 'overlap' | 'unknown-size' | 'untraced' | 'ir-unused' | 'undecided';
type Conflict = AccessConflict | 'call' | 'undescribed' | 'too-many';

interface Oracle {
  readonly areDisjoint: MemoryRules['areDisjoint'];
  readonly askIr: ((a: MemOperand, b: MemOperand) => AliasResult) | undefined;
}

const oracles = new WeakMap<Code, Oracle>();

function oracleOf(code: Code): Oracle {
  let oracle = oracles.get(code);
  if (oracle === undefined) {
    const rules = RULES[code.target.arch]?.(code) ?? {};
    const usesIr = code.usesAliasAnalysis && !rules.ignoresIr;
    oracle = {
      areDisjoint: rules.areDisjoint,
      askIr: usesIr ? aliasAnalysis(code.fn, rules.arePointersDisjoint) : undefined,
    };
    oracles.set(code, oracle);
  }
  return oracle;
}

function accessConflict({ askIr }: Oracle, a: MemOperand, b: MemOperand): AccessConflict | undefined {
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

function conflictOf(oracle: Oracle, a: Instr, b: Instr): Conflict | undefined {
  if (a.isCall || b.isCall) return 'call';
  if (!(a.mayStore && (b.mayLoad || b.mayStore)) && !(b.mayStore && a.mayLoad)) return undefined;
  if (!a.isMemoryBarrier && !b.isMemoryBarrier && oracle.areDisjoint?.(a, b)) return undefined;
  const pairs = a.memOperands.length * b.memOperands.length;
  if (pairs === 0) return 'undescribed';
  if (pairs > MAX_ACCESS_PAIRS) return 'too-many';
  for (let i = 0; i < a.memOperands.length; i++) {
    for (let j = 0; j < b.memOperands.length; j++) {
      const conflict = accessConflict(oracle, a.memOperands[i], b.memOperands[j]);
      if (conflict !== undefined) return conflict;
    }
  }
  return undefined;
}

/**
 * Whether one of the two may write memory that the other accesses. `a` is the earlier one: as in LLVM, a few pairs
 * are proved independent in one order only.
 */
export function mayAlias(code: Code, a: Instr, b: Instr): boolean {
  return conflictOf(oracleOf(code), a, b) !== undefined;
}

/** {@link mayAlias} for one function, where it is asked millions of times. */
export function aliasTest(code: Code): (a: Instr, b: Instr) => boolean {
  const oracle = oracleOf(code);
  return (a, b) => conflictOf(oracle, a, b) !== undefined;
}

/** Why {@link mayAlias} holds, as a clause that can follow "because"; undefined if it does not. */
export function explainAlias(code: Code, a: Instr, b: Instr): string | undefined {
  const conflict = conflictOf(oracleOf(code), a, b);
  if (conflict === undefined) return undefined;
  if (conflict === 'call') return 'a call may access any memory';
  if (conflict === 'undescribed') return 'one has no memory operand to say what it accesses';
  if (conflict === 'too-many')
    return `they make more than ${MAX_ACCESS_PAIRS} pairs of accesses, which are not compared`;
  const [first, second] = a.memOperands
    .flatMap((own) => b.memOperands.map((other) => [own, other]))
    .find(([own, other]) => accessConflict(oracleOf(code), own, other)) as MemOperand[];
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

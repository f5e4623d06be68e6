// What the author of a kernel has to wait for by hand, since LLVM does not see it, and the waits that do so.
import type { CounterRole } from '../code.js';
import type { Instr } from '../instr.js';
import { isInlineAsm } from './hazards/history.js';
import { Encoding, hasEncoding, isDs, isLdsDma, isSmem, isVmem } from './kinds.js';

/** Kinds of access. Where a generation counts two together, its waits name both. */
const Counter = { vector: 1, lds: 2, scalar: 4, other: 8, all: 15 } as const;

const COUNTERS_BY_NAME: Readonly<Record<string, number>> = {
  vmcnt: Counter.vector,
  loadcnt: Counter.vector,
  lgkmcnt: Counter.lds | Counter.scalar,
  dscnt: Counter.lds,
  kmcnt: Counter.scalar,
};

/** The first that matches a mnemonic says what counts it. `other` is never known to have ended. */
const ACCESSES: readonly (readonly [RegExp, number])[] = [
  [/^ds_/, Counter.lds],
  [/^(global|t?buffer|scratch)_(?!\w*async)/, Counter.vector],
  [/^flat_/, Counter.vector | Counter.lds],
  [/^s_(\w*(load|store|atomic)|mem|sendmsg_rtn)/, Counter.scalar],
  [/^(image|global|cluster|tensor|lds)_/, Counter.all],
];

const NONE: CounterRole = { counts: 0, isUnseen: false, waitsFor: 0, drains: 0 };

/** A macro or an instruction written as a number may be any access, and any wait. */
const ANYTHING: CounterRole = { counts: Counter.all, isUnseen: true, waitsFor: Counter.all, drains: 0 };

/** The role of one after the other. */
function join(first: CounterRole, second: CounterRole): CounterRole {
  return {
    counts: (first.counts & ~second.drains) | second.counts,
    isUnseen: first.isUnseen || second.isUnseen,
    waitsFor: first.waitsFor | second.waitsFor,
    drains: first.drains | second.drains,
  };
}

const waitFor = (counters: number, isForAll: boolean): CounterRole => ({
  ...NONE,
  waitsFor: counters,
  drains: isForAll ? counters : 0,
});

/** `s_waitcnt` with a number. A field at its most waits for nothing. */
function packedWait(bits: number, generation: number): CounterRole {
  const [vector, lgkm] = generation >= 11 ? [0xfc00, 0x3f0] : [generation >= 9 ? 0xc00f : 0xf, 0xf00];
  const field = (mask: number, counters: number): CounterRole =>
    (bits & mask) === mask ? NONE : waitFor(counters, (bits & mask) === 0);
  return join(field(vector, Counter.vector), field(generation === 10 ? 0x3f00 : lgkm, COUNTERS_BY_NAME.lgkmcnt));
}

/** A count that is no plain 0, such as an operand of the inline assembly, is taken to leave something under way. */
function waitRole(mnemonic: string, operands: string, generation: number): CounterRole {
  if (/^s_wait(_alu|cnt_depctr|_xcnt|_event|cnt_lds_direct)|_soft$/.test(mnemonic)) return NONE;
  if (mnemonic === 's_wait_idle') return waitFor(Counter.all, true);
  const count = /^(?:\w+, *)?(\d\w*)$/.exec(operands)?.[1];
  if (mnemonic === 's_waitcnt' && count !== undefined) return packedWait(Number(count), generation);
  const terms =
    mnemonic === 's_waitcnt'
      ? Array.from(operands.matchAll(/(\w+cnt)\w* *\(([^)]*)/g), ([, name, value]) => [name, value])
      : mnemonic
          .split('_')
          .slice(2)
          .map((name) => [name, count]);
  if (terms.length === 0) return waitFor(Counter.all, false);
  const roles = terms.map(([name = '', value]) =>
    Object.hasOwn(COUNTERS_BY_NAME, name)
      ? waitFor(COUNTERS_BY_NAME[name], Number(value) === 0)
      : waitFor(Counter.other, false),
  );
  return roles.reduce(join);
}

function statementRole(statement: string, generation: number): CounterRole {
  const [mnemonic] = statement.split(/\s/, 1);
  if (mnemonic.startsWith('s_wait')) return waitRole(mnemonic, statement.slice(mnemonic.length).trim(), generation);
  const counts = ACCESSES.find(([pattern]) => pattern.test(mnemonic))?.[1];
  if (counts !== undefined) return { ...NONE, counts, isUnseen: true };
  return /^([sv]_|exp|\.p2align|$)/.test(mnemonic) ? NONE : ANYTHING;
}

function statementsOf({ operands }: Instr): string[] {
  const text = operands[0].mir.name
    .replace(/^&"?|"$/g, '')
    .replace(/\\([0-9a-f]{2})/gi, (_, hex) => String.fromCharCode(Number.parseInt(hex, 16)));
  const code = text.replace(/\/\*[\s\S]*?\*\/|(?:;|\/\/|^\s*#).*/gm, '').toLowerCase();
  return code.split('\n').map((line) => line.replace(/^\s*(?:[\w.]|\$\{.*?\})+:/, '').trim());
}

function countersOf(instr: Instr): number {
  if (isDs(instr)) return Counter.lds;
  if (isSmem(instr)) return Counter.scalar;
  if (hasEncoding(instr, Encoding.flat) && instr.opcode.startsWith('FLAT_')) return Counter.vector | Counter.lds;
  return isVmem(instr) || isLdsDma(instr) ? Counter.vector | Counter.other : 0;
}

export function counterRole(instr: Instr, generation: number): CounterRole {
  const { opcode, bundled } = instr;
  if (bundled.length > 0) return bundled.map((member) => counterRole(member, generation)).reduce(join);
  if (isInlineAsm(instr)) {
    return statementsOf(instr).reduce((role, statement) => join(role, statementRole(statement, generation)), NONE);
  }
  if (opcode.startsWith('S_WAIT')) {
    const count = instr.operands.find(({ kind }) => kind === 'immediate')?.value;
    return waitRole(opcode.toLowerCase(), String(count), generation);
  }
  const counts = countersOf(instr);
  return counts === 0 ? NONE : { ...NONE, counts, isUnseen: isLdsDma(instr) };
}

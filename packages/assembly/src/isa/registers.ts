/** Where each file's registers of 32 bits start in one numbering. The special ones count on from the SGPRs. */
export const File = { v: 0, a: 2048, s: 4096 } as const;
export const FILE_SIZE = 2048;

/** Numbered as instructions encode them on gfx9. */
export const Special = {
  flat_scratch: File.s + 102,
  xnack_mask: File.s + 104,
  vcc: File.s + 106,
  ttmp: File.s + 108,
  m0: File.s + 124,
  exec: File.s + 126,
  vccz: File.s + 251,
  execz: File.s + 252,
  scc: File.s + 253,
  lds_direct: File.s + 254,
} as const;

/** Registers in a row. */
export interface Span {
  readonly first: number;
  readonly count: number;
  /** 1 for `v0.l` and 2 for `v0.h`. Most rules go by whole registers. */
  readonly half?: number;
}

/** The place of a source that an instruction adds to, whether it is written out or is its result. */
export const ADDEND = 2;
export const IMPLICIT = -1;

/** The registers of one operand. */
export interface Operand extends Span {
  /** Among the sources or among the results, from 0; or {@link IMPLICIT}. */
  readonly at: number;
}

export const NO_REGISTERS: Span = { first: 0, count: 0 };
export const one = (first: number): Span => ({ first, count: 1 });
export const VCC: Span = { first: Special.vcc, count: 2 };
export const EXEC: Span = { first: Special.exec, count: 2 };
export const M0: Span = one(Special.m0);

export const isScalar = ({ first }: Span): boolean => first >= File.s && first < File.s + FILE_SIZE;
export const isVector = (span: Span): boolean => !isScalar(span);
export const isAgpr = ({ first }: Span): boolean => first >= File.a && first < File.s;
export const isVgpr = (span: Span): boolean => isVector(span) && !isAgpr(span);
/** An SGPR, a trap handler's or VCC. */
export const isSgpr = ({ first }: Span): boolean => first >= File.s && first < Special.m0;

export const overlap = (a: Span, b: Span): boolean => a.first < b.first + b.count && b.first < a.first + a.count;
export const shareBits = (a: Span, b: Span): boolean => overlap(a, b) && (a.half ?? 0) * (b.half ?? 0) !== 2;
export const areSame = (a: Span, b: Span): boolean => a.first === b.first && a.count === b.count;

/** The first of the operands that shares a register with `span`. */
export function among<T extends Span>(operands: readonly T[], span: Span): T | undefined {
  for (let index = 0; index < operands.length; index++) if (overlap(operands[index], span)) return operands[index];
  return undefined;
}

export function common(a: Span, b: Span): Span {
  const first = Math.max(a.first, b.first);
  return { first, count: Math.min(a.first + a.count, b.first + b.count) - first };
}

const REGISTER =
  /(?<![\w.$:@])(?:(acc|ttmp|[vsa])(?:(\d+)|\[\s*(\d+)\s*(?::\s*(\d+)\s*)?\])|(?:src_)?(vccz?|execz?|m0|scc|flat_scratch|xnack_mask|lds_direct)(_lo|_hi)?)(?![\w$@])/g;
const WIDE = new Set(['vcc', 'exec', 'flat_scratch', 'xnack_mask']);

/** Adds the registers that the lower-case text of one operand names. A list has several. */
export function readOperand(text: string, at: number, into: Operand[]): void {
  REGISTER.lastIndex = 0;
  for (let match = REGISTER.exec(text); match; match = REGISTER.exec(text)) {
    const special = match[5] as keyof typeof Special | undefined;
    if (special) {
      const count = WIDE.has(special) && !match[6] ? 2 : 1;
      into.push({ first: Special[special] + Number(match[6] === '_hi'), count, at, half: 0 });
      continue;
    }
    const base = match[1] === 'ttmp' ? Special.ttmp : File[match[1][0] as keyof typeof File];
    const from = Math.min(Number(match[2] ?? match[3]), FILE_SIZE - 1);
    const to = Math.min(Math.max(Number(match[4] ?? from), from), FILE_SIZE - 1);
    const half = text[REGISTER.lastIndex] === '.' ? 'lh'.indexOf(text[REGISTER.lastIndex + 1]) + 1 : 0;
    into.push({ first: base + from, count: to - from + 1, at, half });
  }
}

/** Replaces each numbered register or range in lower-case operands. Special registers stay. */
export function replaceRegisters(text: string, replace: (span: Span) => string): string {
  return text.replace(new RegExp(REGISTER), (name, file?: string) => {
    if (file === undefined || file === 'ttmp') return name;
    const spans: Operand[] = [];
    readOperand(name, 0, spans);
    return replace(spans[0]);
  });
}

/** As assembly writes it. */
export function nameOf({ first, count }: Span): string {
  const range = (file: string, from: number): string =>
    count === 1 ? `${file}${from}` : `${file}[${from}:${from + count - 1}]`;
  if (first < File.s) return first < File.a ? range('v', first) : range('a', first - File.a);
  if (first < Special.vcc) return range('s', first - File.s);
  const [name, start] = Object.entries(Special).findLast(([, start]) => start <= first) as [string, number];
  if (name === 'ttmp') return range(name, first - start);
  return WIDE.has(name) && count === 1 ? `${name}_${first === start ? 'lo' : 'hi'}` : name;
}

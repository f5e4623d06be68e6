// The assembler's expressions: hand-written code numbers its registers with them, and llc counts its resources.
import { AssemblyError } from '../error.js';
import { ASSEMBLY_LIMITS } from './lines.js';

type Operator = readonly [precedence: number, apply: (a: bigint, b: bigint) => bigint | undefined];

/** A comparison that holds gives all ones. */
const truth = (holds: boolean): bigint => (holds ? -1n : 0n);

/** As in the GNU assembler, bitwise operators bind tighter than sums, and shifts as tight as products. */
const OPERATORS = new Map<string, Operator>([
  ['||', [1, (a, b) => BigInt(a !== 0n || b !== 0n)]],
  ['&&', [2, (a, b) => BigInt(a !== 0n && b !== 0n)]],
  ['==', [3, (a, b) => truth(a === b)]],
  ['!=', [3, (a, b) => truth(a !== b)]],
  ['<', [3, (a, b) => truth(a < b)]],
  ['<=', [3, (a, b) => truth(a <= b)]],
  ['>', [3, (a, b) => truth(a > b)]],
  ['>=', [3, (a, b) => truth(a >= b)]],
  ['+', [4, (a, b) => a + b]],
  ['-', [4, (a, b) => a - b]],
  ['|', [5, (a, b) => a | b]],
  ['^', [5, (a, b) => a ^ b]],
  ['&', [5, (a, b) => a & b]],
  ['*', [6, (a, b) => a * b]],
  ['/', [6, (a, b) => (b === 0n ? undefined : a / b)]],
  ['%', [6, (a, b) => (b === 0n ? undefined : a % b)]],
  ['<<', [6, (a, b) => a << (b & 63n)]],
  ['>>', [6, (a, b) => BigInt.asUintN(64, a) >> (b & 63n)]],
]);

const PREFIXES = new Map<string, (a: bigint) => bigint>([
  ['-', (a) => -a],
  ['+', (a) => a],
  ['~', (a) => ~a],
  ['!', (a) => BigInt(a === 0n)],
]);

const largest = (values: bigint[]): bigint => values.toSorted((a, b) => Number(b - a))[0];
/** The processors on which AGPRs follow the VGPRs in one file, at a multiple of four. */
const UNIFIED_FILE = /^gfx9(0a|4|5|-4)/;

const FUNCTIONS = new Map<string, (values: bigint[], target: string) => bigint | undefined>([
  ['max', largest],
  [
    'totalnumvgprs',
    ([agprs, vgprs = 0n], target) =>
      agprs && UNIFIED_FILE.test(target) ? ((vgprs + 3n) & ~3n) + agprs : largest([agprs, vgprs]),
  ],
  ['or', (values) => values.reduce((a, b) => a | b)],
  ['alignto', ([value, granule]) => (granule ? ((value + granule - 1n) / granule) * granule : undefined)],
]);

const TOKEN = /"[^"]*"|[\w.$]+|<<|>>|[<>=!]=|&&|\|\||\S/g;

function numberOf(token: string): bigint | undefined {
  if (/^0[0-7]{1,22}$/.test(token)) return BigInt(`0o${token}`);
  return /^(\d{1,20}|0x[\da-f]{1,16}|0b[01]{1,64})$/i.test(token) ? BigInt(token) : undefined;
}

/** An integer that is not in decimal, and is no part of a name, a float or a pattern in quotes. */
const OTHER_BASE = /(?<![\w.$"]|[\w.][ep][-+])0\w+(?![\w.$"])/g;

/** Only the base changes: -1 and 0xffffffff, or 1.0 and its bits, differ in an operand of 64 bits. */
export const inDecimal = (operands: string): string =>
  operands.replace(OTHER_BASE, (token) => (/^0\d*[89]/.test(token) ? token : String(numberOf(token) ?? token)));

/** The symbols of a listing, as far as it has been read. */
export class Symbols {
  /** A value, or the text of an expression that names symbols yet to come. */
  private readonly known = new Map<string, bigint | string>();
  /** Those that the expression at hand has found to have no value, or is still working out. */
  private readonly open = new Set<string>();
  private depth = 0;

  /** `where` gives the file and the line being read, and `target` the processor that the file has named. */
  constructor(
    readonly where: () => string,
    private readonly target?: () => string | undefined,
  ) {}

  get isEmpty(): boolean {
    return this.known.size === 0;
  }

  has(name: string): boolean {
    return this.known.has(name);
  }

  define(name: string, expression: string): void {
    this.open.clear();
    this.known.set(name, this.evaluate(expression) ?? expression);
  }

  valueOf(expression: string): number | undefined {
    this.open.clear();
    const value = Number(this.evaluate(expression));
    return Number.isSafeInteger(value) ? value : undefined;
  }

  private lookUp(name: string): bigint | undefined {
    const known = this.known.get(name);
    if (typeof known !== 'string') return known;
    if (this.open.has(name)) return undefined;
    this.open.add(name);
    const value = this.evaluate(known);
    if (value !== undefined) this.known.set(name, value);
    return value;
  }

  private evaluate(expression: string): bigint | undefined {
    const tokens = (expression.match(TOKEN) ?? []).reverse();
    const value = this.binary(tokens, 1);
    return tokens.length === 0 ? value : undefined;
  }

  /** Takes tokens off the end of the list. */
  private binary(tokens: string[], least: number): bigint | undefined {
    let left = this.operand(tokens);
    while (left !== undefined) {
      const [precedence, apply] = OPERATORS.get(tokens.at(-1) ?? '') ?? [0];
      if (apply === undefined || precedence < least) break;
      tokens.pop();
      const right = this.binary(tokens, precedence + 1);
      left = right === undefined ? undefined : apply(left, right);
      if (left !== undefined) left = BigInt.asIntN(64, left);
    }
    return left;
  }

  private operand(tokens: string[]): bigint | undefined {
    if (++this.depth > ASSEMBLY_LIMITS.nesting) {
      throw new AssemblyError(`${this.where()}: an expression nests deeper than ${ASSEMBLY_LIMITS.nesting}, the limit`);
    }
    const token = tokens.pop() ?? '';
    const prefix = PREFIXES.get(token);
    let value: bigint | undefined;
    if (prefix) {
      value = this.operand(tokens);
      if (value !== undefined) value = prefix(value);
    } else if (token === '(') value = this.list(tokens)?.[0];
    else if (tokens.at(-1) === '(') {
      tokens.pop();
      const values = this.list(tokens);
      value = values && FUNCTIONS.get(token)?.(values, this.target?.() ?? '');
    } else value = numberOf(token) ?? this.lookUp(token);
    this.depth--;
    return value;
  }

  /** The values up to a closing parenthesis. */
  private list(tokens: string[]): bigint[] | undefined {
    for (const values: bigint[] = []; ; ) {
      const value = this.binary(tokens, 1);
      const next = tokens.pop();
      if (value === undefined || (next !== ',' && next !== ')')) return undefined;
      values.push(value);
      if (next === ')') return values;
    }
  }
}

/** Unless it is in plain numbers already. */
const REGISTER_RANGE = /\b(v|s|a|acc|ttmp)(?!\[\d+:\d+\])\s*\[([^[\]]*)\]/g;
/** Not a modifier's or a counter's own name, which a colon or a parenthesis follows. */
const WORD = /(?<![\w.$])[A-Za-z_.$][\w.$]*(?![\w.$:(@])/g;
const ARGUMENT = /(cnt(?:_sat)?\s*\(|:(?![:[]))((?:[^\s,&()]|\([^()]*\)|\s*[-+*/]\s+){1,200})/g;
const PLAIN = /^[\d:\s]*$/;

/** Operands with the numbers that their symbols and expressions stand for. What has no value stays as it is. */
export function resolveOperands(operands: string, symbols: Symbols): string {
  const resolved = (expression: string): string =>
    PLAIN.test(expression) ? expression.trim() : String(symbols.valueOf(expression) ?? expression);
  const numbered = operands.replace(REGISTER_RANGE, (register, file, range) => {
    const numbers = range.split(':').map(resolved).join(':');
    if (PLAIN.test(numbers)) return `${file}[${numbers}]`;
    throw new AssemblyError(`${symbols.where()}: cannot tell which register '${register}' is`, 'needs-assembler');
  });
  const named = symbols.isEmpty
    ? numbered
    : numbered.replace(WORD, (word) => (symbols.has(word) ? resolved(word) : word));
  if (named === numbered && !/[\d)]\s*[-+*/<>]+\s*[\d(]/.test(named)) return named;
  return named
    .replace(ARGUMENT, (_, start, expression) => start + resolved(expression))
    .replace(/(?<=^|,\s?)[^,\s][^,]*/g, (operand) => (/^\s*-?\w+\s*$/.test(operand) ? operand : resolved(operand)));
}

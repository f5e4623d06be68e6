import { IrFlag, type Value } from '../ir/values.js';
import * as B from './bits.js';
import { type Bits, NO_BITS } from './bits.js';
import { allSigned, fromHalfOpen, type Interval, max, min, power } from './intervals.js';

/** LLVM looks this many instructions deep. Looking further would drop dependences that it keeps. */
export const MAX_DEPTH = 6;

const OPPOSITE: Readonly<Record<string, string>> = {
  eq: 'ne',
  ne: 'eq',
  ult: 'uge',
  uge: 'ult',
  ugt: 'ule',
  ule: 'ugt',
  slt: 'sge',
  sge: 'slt',
  sgt: 'sle',
  sle: 'sgt',
};

export function widthOf(value: Value): number {
  return value.type.kind === 'integer' ? value.type.bits : 0;
}

/** The values that `value` can have when `condition`, a comparison of it with a constant, has this outcome. */
export function rangeGiven(value: Value, condition: Value, outcome: boolean): Interval | undefined {
  const { opcode, operands, detail } = condition.definition;
  const bound = opcode === 'icmp' && operands[0] === value ? operands[1].constant : undefined;
  if (bound === undefined || !Object.hasOwn(OPPOSITE, detail)) return undefined;
  const predicate = outcome ? detail : OPPOSITE[detail];
  const width = widthOf(operands[1]);
  if (predicate === 'eq') return { low: bound, high: bound };
  if (predicate === 'ne') return { low: bound + 1n, high: bound + B.mask(width) };
  const isSigned = predicate[0] === 's';
  const all = isSigned ? allSigned(width) : { low: 0n, high: B.mask(width) };
  const limit = isSigned ? bound : BigInt.asUintN(width, bound);
  const strictness = predicate[2] === 't' ? 1n : 0n;
  const range =
    predicate[1] === 'l' ? { low: all.low, high: limit - strictness } : { low: limit + strictness, high: all.high };
  return range.low <= range.high ? range : undefined;
}

/** What the branch from its block tells of a `phi`'s operand. */
export function rangeOnEntry(phi: Value, index: number): Interval | undefined {
  const branch = phi.owner?.branchOf(phi.definition.labels[index])?.definition;
  if (branch?.operands.length !== 1 || branch.labels[0] === branch.labels[1]) return undefined;
  return rangeGiven(phi.operands[index], branch.operands[0], branch.labels[0] === phi.block);
}

/** A `phi` of a start value and of itself combined with a step. */
export function recurrenceOf(phi: Value): { start: Value; update: Value; step: Value } | undefined {
  if (phi.operands.length !== 2) return undefined;
  for (const [index, update] of phi.operands.entries()) {
    const { opcode, operands } = update.definition;
    if (!/^(?:add|sub|mul|and|or|shl|lshr|ashr|udiv|urem)$/.test(opcode) || !operands.includes(phi)) continue;
    return { start: phi.operands[1 - index], update, step: operands[operands[0] === phi ? 1 : 0] };
  }
  return undefined;
}

/** The bits of an integer that are the same on every run. */
export function knownBits(value: Value, depth = 0): Bits {
  const width = widthOf(value);
  if (width === 0) return NO_BITS;
  if (value.constant !== undefined) return B.exactly(value.constant, width);
  if (depth >= MAX_DEPTH && value.opcode !== 'argument') return NO_BITS;
  if (depth > 0) return deriveBits(value, width, depth);
  value.knownBits ??= deriveBits(value, width, 0);
  return value.knownBits;
}

function deriveBits(value: Value, width: number, depth: number): Bits {
  const promised = value.definition.promises.ranges?.map((range) => B.ofInterval(fromHalfOpen(range, width), width));
  const computed = computeBits(value, width, depth + 1);
  return promised ? B.both(promised.reduce(B.either), computed) : computed;
}

function computeBits(value: Value, width: number, depth: number): Bits {
  const { opcode, operands } = value.definition;
  if (opcode === 'phi') return phiBits(value, width, depth);
  if (opcode === 'call') return intrinsicBits(value, width, depth);
  if (opcode === 'select') {
    const arm = (operand: Value, outcome: boolean) => {
      const range = rangeGiven(operand, operands[0], outcome);
      const bits = knownBits(operand, depth);
      return range && isNeverUndef(operand) ? B.both(bits, B.ofInterval(range, width)) : bits;
    };
    return B.either(arm(operands[1], true), arm(operands[2], false));
  }
  if (opcode === 'zext' || opcode === 'sext' || opcode === 'trunc') {
    const from = widthOf(operands[0]);
    if (from === 0) return NO_BITS;
    const source = knownBits(operands[0], depth);
    if (opcode === 'sext') return B.signExtended(source, from, width);
    const { zeros, ones } = value.has(IrFlag.nneg) ? B.withSign(source, false, from) : source;
    return { zeros: (zeros | ~B.mask(from)) & B.mask(width), ones: ones & B.mask(width) };
  }
  if (operands.length !== 2 || widthOf(operands[0]) !== width || widthOf(operands[1]) !== width) return NO_BITS;
  return binaryBits(value, knownBits(operands[0], depth), knownBits(operands[1], depth), width);
}

/** A comparison says nothing about another use of an undefined value. */
function isNeverUndef(value: Value): boolean {
  return value.definition.promises.isNeverUndef === true;
}

function binaryBits(value: Value, a: Bits, b: Bits, width: number): Bits {
  const { opcode } = value;
  const [mostA, mostB] = [B.largest(a, width), B.largest(b, width)];
  const divisor = value.operands[1].constant ?? 0n;
  const isPowerOfTwo = divisor > 0n && (divisor & (divisor - 1n)) === 0n;
  switch (opcode) {
    case 'and':
      return { zeros: a.zeros | b.zeros, ones: a.ones & b.ones };
    case 'or':
      return { zeros: a.zeros & b.zeros, ones: a.ones | b.ones };
    case 'xor':
      return { zeros: (a.zeros & b.zeros) | (a.ones & b.ones), ones: (a.zeros & b.ones) | (a.ones & b.zeros) };
    case 'add':
    case 'sub':
      return additionBits(value, a, b, width);
    case 'mul': {
      const bits = B.product(a, b, width);
      const signsAgree = [B.isNonNegative, B.isNegative].some((test) => test(a, width) && test(b, width));
      const isSquare = value.operands[0] === value.operands[1];
      // A negative factor, read as unsigned, would wrap when doubled.
      const grows = value.has(IrFlag.nuw) && [a, b].some((factor) => B.signedRange(factor, width).low > 1n);
      return value.has(IrFlag.nsw) && (signsAgree || isSquare || grows) ? B.withSign(bits, false, width) : bits;
    }
    case 'shl':
    case 'lshr':
    case 'ashr':
      return shiftBits(value, a, b, width);
    case 'sdiv':
      return B.isNonNegative(a, width) && B.isNonNegative(b, width)
        ? B.atMost(mostA / max(b.ones, 1n), width)
        : NO_BITS;
    case 'udiv':
      return B.atMost(mostA / max(b.ones, 1n), width);
    case 'srem':
    case 'urem': {
      const lowBits = B.mask(B.trailingOnes(b.zeros));
      const low = { zeros: a.zeros & lowBits, ones: a.ones & lowBits };
      if (isPowerOfTwo && low.zeros === divisor - 1n) return B.exactly(0n, width);
      if (opcode === 'srem' && !B.isNonNegative(a, width)) return low;
      return B.both(
        low,
        B.atMost(
          min(mostA, isPowerOfTwo ? divisor - 1n : B.isNonNegative(b, width) || opcode === 'urem' ? mostB : mostA),
          width,
        ),
      );
    }
    default:
      return NO_BITS;
  }
}

function additionBits(value: Value, a: Bits, b: Bits, width: number): Bits {
  const isAdd = value.opcode === 'add';
  let bits = isAdd ? B.sum(a, b, 0n, width) : B.sum(a, B.inverted(b), 1n, width);
  if (value.has(IrFlag.nuw)) {
    const all = B.mask(width);
    const range = isAdd ? { low: a.ones + b.ones, high: all } : { low: 0n, high: B.largest(a, width) - b.ones };
    // Sure to wrap, and so poison, which LLVM reads as zero.
    if (range.low > range.high) return B.exactly(0n, width);
    bits = B.both(bits, B.ofInterval(range, width));
  }
  if (!value.has(IrFlag.nsw)) return bits;
  const [x, y] = [B.signedRange(a, width), B.signedRange(b, width)];
  const range = isAdd ? { low: x.low + y.low, high: x.high + y.high } : { low: x.low - y.high, high: x.high - y.low };
  return B.withoutSignedWrap(bits, range, width);
}

function shiftBits(value: Value, bits: Bits, amounts: Bits, width: number): Bits {
  let result: Bits | undefined;
  const most = Number(min(B.largest(amounts, width), BigInt(width - 1)));
  for (let amount = Number(amounts.ones); amount <= most; amount++) {
    if ((BigInt(amount) & amounts.zeros) !== 0n || (BigInt(amount) & amounts.ones) !== amounts.ones) continue;
    let one = B.shifted(value.opcode, bits, amount, width);
    if (value.has(IrFlag.nsw)) {
      // Without signed overflow, all the bits shifted out equal the result's sign.
      const lost = power(width - amount - 1);
      if (bits.zeros >= lost || (value.has(IrFlag.nuw) && amount > 0)) one = B.withSign(one, false, width);
      else if (bits.ones >= lost) one = B.withSign(one, true, width);
    }
    result = result ? B.either(result, one) : one;
  }
  return result ?? NO_BITS;
}

function intrinsicBits(call: Value, width: number, depth: number): Bits {
  const name = /^llvm\.(\w+)\./.exec(call.definition.detail)?.[1] ?? '';
  if (name === 'ctpop' || name === 'ctlz' || name === 'cttz') return B.atMost(min(BigInt(width), B.mask(width)), width);
  if (name === 'abs') return call.operands[1]?.constant ? B.withSign(NO_BITS, false, width) : NO_BITS;
  if (!/^[su]m(?:in|ax)$/.test(name) || call.operands.length !== 2) return NO_BITS;
  const [a, b] = call.operands.map((operand) => (widthOf(operand) === width ? knownBits(operand, depth) : NO_BITS));
  const [x, y] = [a, b].map((bits) =>
    name[0] === 's' ? B.signedRange(bits, width) : { low: bits.ones, high: B.largest(bits, width) },
  );
  const pick = name.endsWith('min') ? min : max;
  return B.both(B.either(a, b), B.ofInterval({ low: pick(x.low, y.low), high: pick(x.high, y.high) }, width));
}

function phiBits(phi: Value, width: number, depth: number): Bits {
  const recurrent = recurrenceBits(phi, width, depth);
  if (depth >= MAX_DEPTH || recurrent.zeros !== 0n || recurrent.ones !== 0n) return recurrent;
  let result: Bits | undefined;
  for (const [index, incoming] of phi.operands.entries()) {
    if (incoming === phi) continue;
    // Only one instruction deep, or loops would be walked again and again.
    let bits = knownBits(incoming, MAX_DEPTH - 1);
    const range = incoming.constant === undefined ? rangeOnEntry(phi, index) : undefined;
    if (range) bits = B.both(bits, B.ofInterval(range, width));
    result = result ? B.either(result, bits) : bits;
    if (result.zeros === 0n && result.ones === 0n) break;
  }
  return result ?? NO_BITS;
}

function recurrenceBits(phi: Value, width: number, depth: number): Bits {
  const recurrence = recurrenceOf(phi);
  if (!recurrence) return NO_BITS;
  const { opcode, operands } = recurrence.update.definition;
  const start = knownBits(recurrence.start, depth);
  const startZeros = B.trailingOnes(start.zeros);
  if (/^(?:shl|lshr|ashr|udiv|urem)$/.test(opcode)) {
    if (operands[0] !== phi && opcode !== 'urem') return NO_BITS;
    if (opcode === 'shl') return { zeros: B.mask(startZeros), ones: 0n };
    return B.atMost(B.largest(start, width), width);
  }
  const step = knownBits(recurrence.step, depth);
  const bits = { zeros: B.mask(Math.min(startZeros, B.trailingOnes(step.zeros))), ones: 0n };
  if (!recurrence.update.has(IrFlag.nsw) || (opcode === 'sub' && operands[0] !== phi)) return bits;
  const rises = (opcode === 'sub' ? B.isNegative : B.isNonNegative)(step, width);
  const falls = opcode !== 'mul' && (opcode === 'sub' ? B.isNonNegative : B.isNegative)(step, width);
  if (rises && B.isNonNegative(start, width)) return B.withSign(bits, false, width);
  return falls && B.isNegative(start, width) ? B.withSign(bits, true, width) : bits;
}

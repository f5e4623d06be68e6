import { allSigned, type Interval, max, min, power, unsignedBounds } from './intervals.js';

/** The bits of an integer that are certain. Both masks are non-negative. */
export interface Bits {
  readonly zeros: bigint;
  readonly ones: bigint;
}

export const NO_BITS: Bits = { zeros: 0n, ones: 0n };

export function mask(width: number): bigint {
  return power(width) - 1n;
}

function bitLength(value: bigint): number {
  return value === 0n ? 0 : value.toString(2).length;
}

/** The number of set bits below the lowest clear one. */
export function trailingOnes(value: bigint): number {
  return bitLength(value & ~(value + 1n));
}

export function exactly(value: bigint, width: number): Bits {
  return { zeros: ~value & mask(width), ones: value & mask(width) };
}

/** What holds of a value that is described by one or the other. */
export function either(a: Bits, b: Bits): Bits {
  return { zeros: a.zeros & b.zeros, ones: a.ones & b.ones };
}

/** What holds of a value that both describe; `a` alone if they contradict each other. */
export function both(a: Bits, b: Bits): Bits {
  const zeros = a.zeros | b.zeros;
  const ones = a.ones | b.ones;
  return (zeros & ones) === 0n ? { zeros, ones } : a;
}

export function isNonNegative(bits: Bits, width: number): boolean {
  return bits.zeros >= power(width - 1);
}

export function isNegative(bits: Bits, width: number): boolean {
  return bits.ones >= power(width - 1);
}

export function withSign(bits: Bits, negative: boolean, width: number): Bits {
  return both(bits, negative ? { zeros: 0n, ones: power(width - 1) } : { zeros: power(width - 1), ones: 0n });
}

export function largest(bits: Bits, width: number): bigint {
  return mask(width) & ~bits.zeros;
}

export function signedRange(bits: Bits, width: number): Interval {
  const sign = power(width - 1);
  const low = isNonNegative(bits, width) ? bits.ones : bits.ones | sign;
  const high = isNegative(bits, width) ? largest(bits, width) : largest(bits, width) & ~sign;
  return { low: BigInt.asIntN(width, low), high: BigInt.asIntN(width, high) };
}

/** The leading bits that all members share. */
export function ofInterval(interval: Interval, width: number): Bits {
  const { low, high } = unsignedBounds(interval, width);
  const shared = mask(width) & ~mask(bitLength(low ^ high));
  return { zeros: ~low & shared, ones: low & shared };
}

export function atMost(limit: bigint, width: number): Bits {
  return ofInterval({ low: 0n, high: limit }, width);
}

/** A bit of the sum is certain where both inputs and the carry into it are. */
export function sum(a: Bits, b: Bits, carry: bigint, width: number): Bits {
  const [mostA, mostB] = [largest(a, width), largest(b, width)];
  const most = mostA + mostB + carry;
  const least = a.ones + b.ones + carry;
  const carriesAgree = ~(most ^ mostA ^ mostB ^ least ^ a.ones ^ b.ones);
  const certain = (a.zeros | a.ones) & (b.zeros | b.ones) & carriesAgree;
  return { zeros: ~least & certain, ones: least & certain };
}

export function inverted({ zeros, ones }: Bits): Bits {
  return { zeros: ones, ones: zeros };
}

/** Adds what follows if a result in `interval` cannot wrap as a signed number. */
export function withoutSignedWrap(bits: Bits, interval: Interval, width: number): Bits {
  const all = allSigned(width);
  if (interval.low >= 0n) return both(bits, ofInterval({ low: min(interval.low, all.high), high: all.high }, width));
  return interval.high < 0n ? both(bits, ofInterval({ low: all.low, high: max(interval.high, all.low) }, width)) : bits;
}

export function product(a: Bits, b: Bits, width: number): Bits {
  const most = largest(a, width) * largest(b, width);
  const [zerosA, zerosB] = [trailingOnes(a.zeros), trailingOnes(b.zeros)];
  const certainAbove = Math.min(trailingOnes(a.zeros | a.ones) - zerosA, trailingOnes(b.zeros | b.ones) - zerosB);
  const certain = mask(Math.min(width, zerosA + zerosB + certainAbove));
  const low = { zeros: ~(a.ones * b.ones) & certain, ones: (a.ones * b.ones) & certain };
  return most > mask(width) ? low : both(low, atMost(most, width));
}

export function signExtended({ zeros, ones }: Bits, from: number, to: number): Bits {
  return { zeros: BigInt.asIntN(from, zeros) & mask(to), ones: BigInt.asIntN(from, ones) & mask(to) };
}

export function shifted(opcode: string, bits: Bits, amount: number, width: number): Bits {
  const by = BigInt(amount);
  if (opcode === 'shl')
    return { zeros: ((bits.zeros << by) | mask(amount)) & mask(width), ones: (bits.ones << by) & mask(width) };
  const rest = { zeros: bits.zeros >> by, ones: bits.ones >> by };
  if (opcode === 'ashr') return signExtended(rest, width - amount, width);
  return { zeros: rest.zeros | (mask(width) & ~mask(width - amount)), ones: rest.ones };
}

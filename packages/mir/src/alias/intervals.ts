/** The integers from `low` to `high`, both included. As values of some width they are read modulo 2 to that width. */
export interface Interval {
  readonly low: bigint;
  readonly high: bigint;
}

const POWERS: bigint[] = [];

/** 2 to the `bits`. */
export function power(bits: number): bigint {
  POWERS[bits] ??= 1n << BigInt(bits);
  return POWERS[bits];
}

export function min(a: bigint, b: bigint): bigint {
  return a < b ? a : b;
}

export function max(a: bigint, b: bigint): bigint {
  return a > b ? a : b;
}

export function abs(value: bigint): bigint {
  return value < 0n ? -value : value;
}

export function allSigned(bits: number): Interval {
  return { low: -power(bits - 1), high: power(bits - 1) - 1n };
}

/** The tightest bounds on the members, read as signed numbers. */
export function signedBounds({ low, high }: Interval, bits: number): Interval {
  const start = BigInt.asIntN(bits, low);
  const end = start + high - low;
  return end < power(bits - 1) ? { low: start, high: end } : allSigned(bits);
}

export function unsignedBounds({ low, high }: Interval, bits: number): Interval {
  const start = BigInt.asUintN(bits, low);
  const end = start + high - low;
  return end < power(bits) ? { low: start, high: end } : { low: 0n, high: power(bits) - 1n };
}

/** From a half-open pair as the IR writes it. */
export function fromHalfOpen([low, end]: readonly [bigint, bigint], bits: number): Interval {
  return { low, high: low + BigInt.asUintN(bits, end - low - 1n) };
}

/** Holds every common member. Where those form two pieces or none, it is `a`. */
export function intersect(a: Interval, b: Interval, bits: number): Interval {
  const modulus = power(bits);
  if (a.high - a.low + 1n >= modulus) return b;
  const low = a.low + BigInt.asUintN(bits, b.low - a.low);
  const high = low + b.high - b.low;
  const meetsAbove = low <= a.high;
  const meetsBelow = high - modulus >= a.low;
  if (meetsAbove === meetsBelow) return a;
  return meetsAbove ? { low, high: min(high, a.high) } : { low: a.low, high: min(high - modulus, a.high) };
}

/** The shortest interval that holds both. */
export function unite(a: Interval, b: Interval, bits: number): Interval {
  const from = (first: Interval, second: Interval): Interval => {
    const end = first.low + BigInt.asUintN(bits, second.low - first.low) + second.high - second.low;
    return { low: first.low, high: max(first.high, end) };
  };
  const [one, other] = [from(a, b), from(b, a)];
  return one.high - one.low <= other.high - other.low ? one : other;
}

export function areDisjoint(a: Interval, b: Interval, bits: number): boolean {
  const distance = BigInt.asUintN(bits, b.low - a.low);
  return distance > a.high - a.low && distance + b.high - b.low < power(bits);
}

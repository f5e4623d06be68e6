import { IrFlag, type Value } from '../ir/values.js';
import {
  type AddressForm,
  castWidth,
  haveSameCasts,
  linearize,
  plainVariable,
  type Term,
  type Variable,
} from './address-form.js';
import { isGuardedAgainstZero } from './guards.js';
import { areUnequal, isNonZero, rangeOf } from './integer-facts.js';
import {
  abs,
  allSigned,
  areDisjoint,
  type Interval,
  intersect,
  max,
  min,
  power,
  signedBounds,
  unsignedBounds,
} from './intervals.js';
import { widthOf } from './known-bits.js';

/** One address minus another, whose bases are left out. */
export interface Distance {
  readonly width: number;
  readonly offset: bigint;
  readonly terms: readonly Term[];
  /** The terms can only add to the offset. */
  readonly onlyGrows: boolean;
}

/** Whether two mentions of a value are sure to be equal, which they are not when from two iterations of a loop. */
export type IsStable = (value: Value) => boolean;

function isBelow(a: bigint, b: bigint): boolean {
  return a < 0n === b < 0n ? a < b : b < 0n;
}

export function subtract(first: AddressForm, second: AddressForm, isStable: IsStable): Distance {
  const { width } = first;
  let onlyGrows = (first.flags & IrFlag.nuw) !== 0 && !isBelow(first.offset, second.offset);
  const terms = first.terms.slice();
  for (const term of second.terms) {
    const { variable } = term;
    let at = 0;
    while (
      at < terms.length &&
      !(terms[at].variable.value === variable.value && haveSameCasts(terms[at].variable, variable))
    )
      at++;
    if (at === terms.length || !isStable(variable.value)) {
      terms.push({ ...term, isNegated: true });
      onlyGrows = false;
      continue;
    }
    const scale = terms[at].isNegated ? -terms[at].scale : terms[at].scale;
    if (isBelow(scale, term.scale)) onlyGrows = false;
    if (scale === term.scale) terms.splice(at, 1);
    else
      terms[at] = {
        ...terms[at],
        scale: BigInt.asIntN(width, scale - term.scale),
        isExact: false,
        isNegated: false,
      };
  }
  return { width, offset: BigInt.asIntN(width, first.offset - second.offset), terms, onlyGrows };
}

function gcd(a: bigint, b: bigint): bigint {
  let [x, y] = [a, b];
  while (y !== 0n) [x, y] = [y, x % y];
  return x;
}

function areOpposite(a: Term, b: Term): boolean {
  return a.isNegated === b.isNegated ? a.scale === -b.scale : a.scale === b.scale;
}

/** Whether a product is zero only if its variable is. */
function keepsNonZero({ variable, scale, isExact }: Term): boolean {
  const spareBits = castWidth(variable) - widthOf(variable.value);
  return isExact || (spareBits > 0 && scale > 0n && scale < power(spareBits));
}

/** Proves that accesses whose distance has variable terms cannot overlap. It remembers facts about the variables. */
export class DistanceProver {
  private readonly valueRanges = new Map<Value, Interval>();
  /** Promised not to be negative, yet always so: an access that uses one is never made. */
  private readonly poisoned = new Set<Variable>();
  private readonly termRanges = new Map<Variable, Interval>();

  /** The first access starts `distance` bytes after the second. */
  areApart(
    distance: Distance,
    firstSize: bigint,
    secondSize: bigint,
    isStable: IsStable,
    mayCrossIterations: boolean,
  ): boolean {
    const { width, offset, terms } = distance;
    if (distance.onlyGrows && BigInt.asUintN(width, offset) >= secondSize) return true;
    if (max(firstSize, secondSize) >= power(width)) return false;

    // The distance is `offset` plus a multiple of the strides' common divisor; wrapping keeps only powers of two.
    let period = 0n;
    for (const { scale, isExact } of terms) period = gcd(isExact ? abs(scale) : scale & -scale, period);
    if (period === 0n) return false;
    const phase = ((offset % period) + period) % period;
    if (phase >= secondSize && period - phase >= firstSize) return true;

    let [low, high] = [offset, offset + firstSize - 1n];
    for (const term of terms) {
      const range = this.productRange(term, width);
      if (this.poisoned.has(term.variable)) return true;
      low += term.isNegated ? -range.high : range.low;
      high += term.isNegated ? -range.low : range.high;
    }
    if (areDisjoint({ low, high }, { low: 0n, high: secondSize - 1n }, width)) return true;

    const clears = (gap: bigint) => gap - offset >= firstSize && offset + gap >= secondSize;
    if (clears(abs(terms[0].scale)) && this.sumIsNonZero(terms, mayCrossIterations)) return true;
    return constantGap(terms, width, isStable) >= max(firstSize, secondSize) + abs(offset);
  }

  private productRange({ variable, scale, isExact }: Term, width: number): Interval {
    const { low, high } = this.variableRange(variable, width);
    const product = scale < 0n ? { low: high * scale, high: low * scale } : { low: low * scale, high: high * scale };
    const all = allSigned(width);
    if (product.low >= all.low && product.high <= all.high) return product;
    const clamp = (value: bigint) => min(max(value, all.low), all.high);
    return isExact ? { low: clamp(product.low), high: clamp(product.high) } : all;
  }

  /** Signed bounds, after the casts. */
  private variableRange(variable: Variable, width: number): Interval {
    let range = this.termRanges.get(variable);
    if (range) return range;
    const { value, truncated, signExtended, zeroExtended } = variable;
    range = this.valueRanges.get(value) ?? rangeOf(value);
    this.valueRanges.set(value, range);
    const narrow = widthOf(value) - truncated;
    if (variable.isNonNegative) {
      const nonNegative = { low: 0n, high: power(narrow - 1) - 1n };
      if (areDisjoint(nonNegative, range, narrow)) this.poisoned.add(variable);
      range = intersect(nonNegative, range, narrow);
    }
    if (signExtended > 0) range = signedBounds(range, narrow);
    if (zeroExtended > 0) range = unsignedBounds(range, narrow + signExtended);
    range = signedBounds(range, width);
    this.termRanges.set(variable, range);
    return range;
  }

  /** For `s * x` with x not zero, or `s * x - s * y` with x not y: the sum is then at least `s` either way. */
  private sumIsNonZero(terms: readonly Term[], mayCrossIterations: boolean): boolean {
    const [a, b] = terms;
    if (terms.length > 2 || a.variable.truncated > 0 || !terms.every(keepsNonZero)) return false;
    if (b && (mayCrossIterations || !areOpposite(a, b) || !haveSameCasts(a.variable, b.variable))) return false;
    const { value } = a.variable;
    return b ? areUnequal(value, b.variable.value) : isNonZero(value) || isGuardedAgainstZero(value, a.pointer);
  }
}

/**
 * For `s * ext(x + c) - s * ext(x + d)`, where the additions may wrap and so were not peeled off: the least number of
 * bytes by which it differs from zero. Otherwise 0.
 */
function constantGap(terms: readonly Term[], width: number, isStable: IsStable): bigint {
  if (terms.length !== 2) return 0n;
  const [a, b] = terms;
  if (a.variable.truncated > 0 || !areOpposite(a, b) || !haveSameCasts(a.variable, b.variable)) return 0n;
  const x = linearize(plainVariable(a.variable.value));
  const y = linearize(plainVariable(b.variable.value));
  const narrow = widthOf(a.variable.value);
  if (x.variable.value !== y.variable.value || BigInt.asIntN(narrow, x.scale - y.scale) !== 0n) return 0n;
  if (!haveSameCasts(x.variable, y.variable) || !isStable(x.variable.value)) return 0n;
  return BigInt.asUintN(width, abs(BigInt.asIntN(narrow, x.offset - y.offset)) * abs(a.scale));
}

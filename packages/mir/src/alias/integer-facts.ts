import { IrFlag, type Value } from '../ir/values.js';
import { isNonNegative, largest, mask, signedRange } from './bits.js';
import { abs, allSigned, areDisjoint, fromHalfOpen, type Interval, intersect, max, min, unite } from './intervals.js';
import { knownBits, MAX_DEPTH, rangeGiven, rangeOnEntry, recurrenceOf, widthOf } from './known-bits.js';

const ZERO: Interval = { low: 0n, high: 0n };

/** The values that an integer of known width can have. */
export function rangeOf(value: Value): Interval {
  const width = widthOf(value);
  return intersect(signedRange(knownBits(value), width), rangeByForm(value, width, 0), width);
}

/** From the instruction itself and what is promised of it. */
function rangeByForm(value: Value, width: number, depth: number): Interval {
  const { opcode, operands, constant, promises } = value.definition;
  if (constant !== undefined) return { low: constant, high: constant };
  let range = allSigned(width);
  if (opcode === 'select' && depth + 1 < MAX_DEPTH) {
    range = unite(rangeByForm(operands[1], width, depth + 1), rangeByForm(operands[2], width, depth + 1), width);
  } else if (operands.length === 2) range = rangeWithConstant(value, width) ?? range;
  const promised = promises.ranges?.map((pair) => fromHalfOpen(pair, width)).reduce((a, b) => unite(a, b, width));
  return promised ? intersect(range, promised, width) : range;
}

function rangeWithConstant(value: Value, width: number): Interval | undefined {
  const { opcode, operands, detail } = value.definition;
  const all = allSigned(width);
  const signed = operands[1].constant ?? operands[0].constant;
  if (signed === undefined) return undefined;
  const unsigned = BigInt.asUintN(width, signed);
  const operation = opcode === 'call' ? detail.split('.', 2).join('.') : opcode;
  if (operands[1].constant === undefined) {
    if (operation === 'sub' && !value.has(IrFlag.nuw) && value.has(IrFlag.nsw)) {
      return { low: max(all.low, signed - all.high), high: min(all.high, signed - all.low) };
    }
    const isBounded = operation === 'sub' ? value.has(IrFlag.nuw) : ['lshr', 'udiv', 'urem'].includes(operation);
    return isBounded ? { low: 0n, high: unsigned } : undefined;
  }
  switch (operation) {
    case 'add':
      if (value.has(IrFlag.nuw)) return { low: unsigned, high: mask(width) };
      return value.has(IrFlag.nsw) ? { low: all.low + max(signed, 0n), high: all.high + min(signed, 0n) } : undefined;
    case 'and':
    case 'llvm.umin':
      return { low: 0n, high: unsigned };
    case 'or':
    case 'llvm.umax':
      return { low: unsigned, high: mask(width) };
    case 'llvm.smin':
      return { low: all.low, high: signed };
    case 'llvm.smax':
      return { low: signed, high: all.high };
    case 'ashr':
      return unsigned < width ? { low: all.low >> unsigned, high: all.high >> unsigned } : undefined;
    case 'sdiv':
      return signed > 1n ? { low: all.low / signed, high: all.high / signed } : undefined;
    case 'udiv':
      return unsigned > 0n ? { low: 0n, high: mask(width) / unsigned } : undefined;
    case 'srem':
      return signed !== 0n ? { low: 1n - abs(signed), high: abs(signed) - 1n } : undefined;
    case 'urem':
      return unsigned > 0n ? { low: 0n, high: unsigned - 1n } : undefined;
    default:
      return undefined;
  }
}

function cannotWrap(value: Value): boolean {
  return value.has(IrFlag.nuw) || value.has(IrFlag.nsw);
}

export function isNonZero(value: Value, depth = 0): boolean {
  const width = widthOf(value);
  if (value.constant !== undefined) return value.constant !== 0n;
  if (width === 0 || depth >= MAX_DEPTH) return false;
  const { ranges } = value.definition.promises;
  if (ranges?.every((pair) => areDisjoint(fromHalfOpen(pair, width), ZERO, width))) return true;
  if (value.opcode === 'sub') return areUnequal(value.operands[0], value.operands[1], depth + 1);
  return isNonZeroByForm(value, width, depth + 1) || knownBits(value, depth).ones !== 0n;
}

function isNonZeroByForm(value: Value, width: number, depth: number): boolean {
  const { opcode, operands, detail } = value.definition;
  const nonZero = (operand: Value) => isNonZero(operand, depth);
  const excludesZero = (range: Interval | undefined) => range !== undefined && areDisjoint(range, ZERO, width);
  switch (opcode) {
    case 'zext':
    case 'sext':
      return nonZero(operands[0]);
    case 'trunc':
    case 'shl':
      return cannotWrap(value) && nonZero(operands[0]);
    case 'lshr':
    case 'ashr':
    case 'sdiv':
      return value.has(IrFlag.exact) && nonZero(operands[0]);
    case 'udiv':
      if (value.has(IrFlag.exact)) return nonZero(operands[0]);
      return knownBits(operands[0], depth).ones >= largest(knownBits(operands[1], depth), width);
    case 'or':
      return operands.some(nonZero);
    case 'xor':
      return areUnequal(operands[0], operands[1], depth);
    case 'add': {
      const onlyGrows =
        value.has(IrFlag.nuw) || operands.every((operand) => isNonNegative(knownBits(operand, depth), width));
      return onlyGrows && operands.some(nonZero);
    }
    case 'mul':
      return (
        (cannotWrap(value) || operands.some((operand) => knownBits(operand, depth).ones & 1n)) &&
        operands.every(nonZero)
      );
    case 'select':
      return [1, 2].every(
        (arm) => excludesZero(rangeGiven(operands[arm], operands[0], arm === 1)) || nonZero(operands[arm]),
      );
    case 'call':
      if (detail.startsWith('llvm.vscale.')) return true;
      if (detail.startsWith('llvm.umax.')) return operands.some(nonZero);
      if (detail.startsWith('llvm.smax.') && operands.some((operand) => (operand.constant ?? 0n) > 0n)) return true;
      return /^llvm\.(?:umin|smin|smax)\./.test(detail) && operands.every(nonZero);
    case 'phi':
      return (
        staysAwayFromZero(value) ||
        operands.every(
          (incoming, index) =>
            incoming === value ||
            excludesZero(rangeOnEntry(value, index)) ||
            isNonZero(incoming, Math.max(depth, MAX_DEPTH - 1)),
        )
      );
    default:
      return false;
  }
}

function staysAwayFromZero(phi: Value): boolean {
  const recurrence = recurrenceOf(phi);
  const start = recurrence?.start.constant;
  if (!recurrence || !start) return false;
  const { update } = recurrence;
  const step = recurrence.step.constant;
  if (update.opcode === 'add') {
    return update.has(IrFlag.nuw) || (update.has(IrFlag.nsw) && step !== undefined && step < 0n === start < 0n);
  }
  if (update.opcode === 'mul') return cannotWrap(update) && Boolean(step);
  return update.operands[0] === phi && (update.opcode === 'shl' ? cannotWrap(update) : update.has(IrFlag.exact));
}

/** If `a` and `b` apply one injective operation, the inputs in which they differ. */
function differingInputs(a: Value, b: Value): readonly [Value, Value] | undefined {
  const { opcode } = a;
  if (opcode !== b.opcode) return undefined;
  const both = (flag: number) => a.has(flag) && b.has(flag);
  const [a0, a1] = a.operands;
  const [b0, b1] = b.operands;
  if (opcode === 'zext' || opcode === 'sext') return widthOf(a0) === widthOf(b0) ? [a0, b0] : undefined;
  if (opcode === 'add' || opcode === 'xor' || (opcode === 'or' && both(IrFlag.disjoint))) {
    if (a0 === b0 || a0 === b1) return [a1, a0 === b0 ? b1 : b0];
    if (a1 === b0 || a1 === b1) return [a0, a1 === b0 ? b1 : b0];
  }
  if (opcode === 'sub' && a0 === b0) return [a1, b1];
  const keepsAllBits =
    opcode === 'sub' ||
    ((opcode === 'shl' || (opcode === 'mul' && Boolean(a1.constant))) && (both(IrFlag.nuw) || both(IrFlag.nsw))) ||
    ((opcode === 'lshr' || opcode === 'ashr') && both(IrFlag.exact));
  if (keepsAllBits && a1 === b1) return [a0, b0];
  if (opcode !== 'phi' || a.block !== b.block) return undefined;
  const [first, second] = [recurrenceOf(a), recurrenceOf(b)];
  const inputs = first && second && differingInputs(first.update, second.update);
  return inputs?.[0] === a && inputs[1] === b && first && second ? [first.start, second.start] : undefined;
}

/** Whether `changed` is `original` put through an operation that never leaves it as it was. */
function isAlteredCopy(changed: Value, original: Value, depth: number): boolean {
  const { opcode, operands } = changed.definition;
  if (operands.length !== 2 || !operands.includes(original)) return false;
  const other = operands[operands[0] === original ? 1 : 0];
  if (opcode === 'add' || opcode === 'xor' || changed.has(IrFlag.disjoint)) return isNonZero(other, depth);
  const factor = operands[1].constant;
  const scales = factor !== undefined && factor !== 0n && (opcode === 'shl' || (opcode === 'mul' && factor !== 1n));
  return scales && cannotWrap(changed) && isNonZero(original, depth);
}

function arePhisUnequal(a: Value, b: Value, depth: number): boolean {
  if (a.opcode !== 'phi' || b.opcode !== 'phi' || a.block !== b.block) return false;
  const pairs = a.operands.map((own, index) => [
    own,
    b.operands[b.definition.labels.indexOf(a.definition.labels[index])],
  ]);
  if (pairs.some(([, other]) => other === undefined)) return false;
  // As in LLVM, only one pair is followed further.
  const open = pairs.filter(([x, y]) => x.constant === undefined || y.constant === undefined || x === y);
  return open.length <= 1 && open.every(([x, y]) => areUnequal(x, y, depth));
}

export function areUnequal(a: Value, b: Value, depth = 0): boolean {
  const width = widthOf(a);
  if (a === b || width === 0 || width !== widthOf(b) || depth >= MAX_DEPTH) return false;
  const inputs = differingInputs(a, b);
  if (inputs) return areUnequal(inputs[0], inputs[1], depth + 1);
  if (arePhisUnequal(a, b, depth + 1) || isAlteredCopy(a, b, depth + 1) || isAlteredCopy(b, a, depth + 1)) return true;
  const [x, y] = [knownBits(a, depth), knownBits(b, depth)];
  if (((x.zeros & y.ones) | (x.ones & y.zeros)) !== 0n) return true;
  return isSelectUnequal(a, b, depth + 1) || isSelectUnequal(b, a, depth + 1);
}

function isSelectUnequal(select: Value, other: Value, depth: number): boolean {
  if (select.opcode !== 'select') return false;
  const isParallel = other.opcode === 'select' && other.operands[0] === select.operands[0];
  return [1, 2].every((arm) => areUnequal(select.operands[arm], isParallel ? other.operands[arm] : other, depth));
}

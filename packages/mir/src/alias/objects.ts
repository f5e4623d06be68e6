import type { IrValue, Value } from '../ir/values.js';

/** How many steps LLVM follows from a pointer towards its object. */
export const MAX_STEPS = 10;

/** Intrinsics whose result points where their first argument does. */
const FORWARDING =
  /^llvm\.(?:(?:launder|strip)\.invariant\.group|aarch64\.(?:irg|tagp)|amdgcn\.make\.buffer\.rsrc|ptrmask|threadlocal\.address)/;

export function isForwardingIntrinsic(call: Value): boolean {
  return FORWARDING.test(call.definition.detail) && call.operands.length > 0;
}

function returnedArgument(call: Value): Value | undefined {
  return call.operands[call.definition.argumentPromises.findIndex((promises) => promises.isReturned)];
}

/** The pointer that `value` is a mere cast or copy of. */
export function forwardedPointer(value: Value): Value | undefined {
  const { opcode, operands } = value.definition;
  switch (opcode) {
    case 'bitcast':
    case 'addrspacecast':
    case 'alias':
      return operands[0].usedType.kind === 'vector' ? undefined : operands[0];
    case 'phi':
      return operands.length === 1 ? operands[0] : undefined;
    case 'call':
      return returnedArgument(value) ?? (isForwardingIntrinsic(value) ? operands[0] : undefined);
    default:
      return undefined;
  }
}

/** Looks through whatever leaves the address as it is. */
export function stripCasts(pointer: Value): Value {
  let value = pointer;
  // The bound only matters for IR in which a value is defined by itself.
  for (let steps = 0; steps < 1000; steps++) {
    const { opcode, operands, detail } = value.definition;
    let next: Value | undefined;
    if (opcode === 'getelementptr') {
      if (operands.every((index, at) => at === 0 || index.constant === 0n)) next = operands[0];
    } else if (opcode === 'call')
      next = returnedArgument(value) ?? (detail.includes('invariant.group') ? forwardedPointer(value) : undefined);
    else if (opcode !== 'alias') next = forwardedPointer(value);
    if (next === undefined) break;
    value = next;
  }
  return value;
}

export function objectOf(pointer: Value): Value {
  let value = pointer;
  for (let steps = 0; steps < MAX_STEPS; steps++) {
    const next = value.opcode === 'getelementptr' ? value.operands[0] : forwardedPointer(value);
    if (next === undefined) break;
    value = next;
  }
  return value;
}

/** What a pointer is computed from by casts and offsets, as far as LLVM's `getUnderlyingObject` looks. */
export function underlyingObject(pointer: IrValue): IrValue {
  return objectOf(pointer as Value);
}

/** Memory that only this function can name, unless it gives the address away. */
export function isLocalObject({ definition: { opcode, promises } }: Value): boolean {
  if (opcode === 'argument') return promises.isNoAlias === true || promises.byval !== undefined;
  return opcode === 'alloca' || (opcode === 'call' && promises.isNoAlias === true);
}

/** Whether `value` is an object that overlaps no other such: a global, an `alloca`, or `noalias` or `byval`. */
export function isIdentifiedObject(value: IrValue): boolean {
  return value.opcode === 'variable' || value.opcode === 'function' || isLocalObject(value as Value);
}

/** The pointer behind `inttoptr (ptrtoint p + offset)`. */
function pointerBehind(cast: Value): Value | undefined {
  let value = cast.operands[0];
  for (let steps = 0; steps < 1000 && value.opcode === 'add'; steps++) {
    const { opcode } = value.operands[1];
    if (opcode !== 'integer' && opcode !== 'mul' && opcode !== 'phi') break;
    value = value.operands[0];
  }
  return value.opcode === 'ptrtoint' ? value.operands[0] : undefined;
}

/** What a `phi` was found to point into, so that a pointer carried through many blocks is not traced back each time. */
const soleObjects = new WeakMap<Value, Value | undefined>();

/** Every object that a pointer may point into, through `phi` and `select`; undefined unless all are identified. */
export function identifiedObjects(pointer: IrValue): IrValue[] | undefined {
  const root = objectOf(pointer as Value);
  const objects = collectObjects(pointer as Value);
  if (root.opcode === 'phi' && (objects === undefined || objects.length === 1)) soleObjects.set(root, objects?.[0]);
  return objects;
}

function collectObjects(pointer: Value): Value[] | undefined {
  const objects: Value[] = [];
  const seen = new Set<Value>();
  const pending = [pointer];
  for (let next = pending.pop(); next !== undefined; next = pending.pop()) {
    const value = objectOf(next);
    if (seen.has(value)) continue;
    seen.add(value);
    const behind = value.opcode === 'inttoptr' ? pointerBehind(value) : undefined;
    if (soleObjects.has(value)) {
      const object = soleObjects.get(value);
      if (object === undefined) return undefined;
      pending.push(object);
    } else if (behind) pending.unshift(behind);
    else if (value.opcode === 'select') pending.push(value.operands[1], value.operands[2]);
    else if (value.opcode === 'phi') for (const incoming of value.operands) pending.push(incoming);
    else if (isIdentifiedObject(value)) objects.push(value);
    else return undefined;
  }
  return objects;
}

/** In bytes, for an object that is known in full. */
export function objectSize({ definition: { opcode, elementType, promises } }: Value): number | undefined {
  return opcode === 'alloca' || opcode === 'variable' ? elementType?.size : promises.byval?.size;
}

import type { IrFunction } from '../ir/function.js';
import { IrFlag, type Value } from '../ir/values.js';
import { isForwardingIntrinsic } from './objects.js';

/** LLVM assumes that a pointer with more uses than this escapes. */
const MAX_USES = 100;

type Effect = 'none' | 'derives' | 'escapes';

function effectOfCall(call: Value, pointer: Value): Effect {
  const { operands, argumentPromises, detail } = call.definition;
  if (isForwardingIntrinsic(call) && !detail.includes('ptrmask')) return 'derives';
  const isVolatile = /^llvm\.mem(?:cpy|move|set)/.test(detail) && operands[3]?.constant !== 0n;
  const promises = argumentPromises.filter((_, index) => operands[index] === pointer);
  if (isVolatile || promises.some((it) => !it.isNotCaptured && !it.byval)) return 'escapes';
  return promises.some((it) => it.flowsToResult) ? 'derives' : 'none';
}

function effectOf(user: Value, pointer: Value): Effect {
  const { opcode, operands } = user.definition;
  if (opcode === 'ret') return 'none';
  if (user.has(IrFlag.volatile) || !operands.includes(pointer)) return 'escapes';
  switch (opcode) {
    case 'load':
    case 'icmp':
      return 'none';
    case 'store':
      return operands[0] === pointer ? 'escapes' : 'none';
    case 'atomicrmw':
    case 'cmpxchg':
      return operands.includes(pointer, 1) ? 'escapes' : 'none';
    case 'getelementptr':
    case 'bitcast':
    case 'addrspacecast':
    case 'phi':
    case 'select':
      return 'derives';
    case 'call':
      return effectOfCall(user, pointer);
    default:
      return 'escapes';
  }
}

/** Whether the function may leave a pointer to `object` where a load, a call or a cast could pick it up. */
export function mayEscape(fn: IrFunction, object: Value): boolean {
  const derived = new Set([object]);
  let uses = 0;
  for (const pointer of derived) {
    const users = fn.users(pointer);
    uses += users.length;
    if (uses > MAX_USES) return true;
    for (const user of users) {
      const effect = effectOf(user, pointer);
      if (effect === 'escapes') return true;
      if (effect === 'derives' && user.name !== '') derived.add(user);
    }
  }
  return false;
}

/** Whether `value` can only point to objects that have escaped. */
export function comesFromOutside(value: Value): boolean {
  const { opcode, argumentPromises, detail } = value.definition;
  if (opcode !== 'call') return ['load', 'inttoptr', 'extractvalue', 'extractelement'].includes(opcode);
  return (
    (!isForwardingIntrinsic(value) || detail.includes('ptrmask')) && !argumentPromises.some((it) => it.flowsToResult)
  );
}

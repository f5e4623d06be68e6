// Two bindings of a function share its MIR and its target's tables. Their types say that they are read-only, but a
// plug-in in JavaScript has no types. What never changes is frozen, and the rest is put back after the stages.
import type { ParsedFunction, ParsedInstr } from '@ms/mir/internal';
import type { Code, Instr } from '@ms/targets';

function refuse(): never {
  throw new TypeError('this is shared with other functions, and may only be read');
}

function freezeDeep(value: unknown): void {
  if (typeof value !== 'object' || value === null || ArrayBuffer.isView(value) || Object.isFrozen(value)) return;
  if (value instanceof Set || value instanceof Map) {
    for (const method of ['add', 'set', 'delete', 'clear']) Object.defineProperty(value, method, { value: refuse });
  }
  Object.values(Object.freeze(value)).forEach(freezeDeep);
}

function freezeFacts({ mir, bundled }: Instr): void {
  for (const list of [bundled, mir.bundled, mir.flags]) Object.freeze(list);
  bundled.forEach(freezeFacts);
  if (Object.isFrozen(mir.memOperands)) return;
  Object.freeze(mir.memOperands);
  // Not deeply: the IR behind an access is read on demand.
  for (const access of mir.memOperands) [access, access.pseudo, access.targetFlags].forEach(Object.freeze);
}

/** Returns a function that gives an object the properties that it has now. */
function remember(object: object): () => void {
  const [fields, saved] = [object, { ...object }] as Record<string, unknown>[];
  return () => {
    for (const key in fields) if (!(key in saved)) Reflect.deleteProperty(fields, key);
    for (const key in saved) if (fields[key] !== saved[key]) Reflect.set(fields, key, saved[key]);
  };
}

/** Guards what `code` shares with other bindings. Returns a function that undoes every write that it could not forbid. */
export function guardSharedData(code: Code): () => void {
  const { target, virtualRegs } = code;
  const fn = code.fn as ParsedFunction;
  const { registers, instructions, model, waves, gcn, features } = target;
  [
    model,
    waves,
    gcn,
    features,
    registers.pressureSets,
    fn.attributes,
    fn.syncScopes,
    ...virtualRegs,
    fn.virtualRegisters,
  ].forEach(freezeDeep);
  const tables = new Set<unknown>();
  for (const instr of code.instrs)
    for (const { desc, schedClass } of [instr, ...instr.bundled]) tables.add(desc).add(schedClass);
  tables.forEach(freezeDeep);
  code.instrs.forEach(freezeFacts);
  Object.freeze(fn.blocks);
  for (const { successors, liveIns } of fn.blocks) [successors, liveIns].forEach(freezeDeep);

  const { operands } = fn;
  const flags = operands.flags.slice();
  const lists = fn.blocks.map((block) => block.instructions.slice());
  const instrs: ParsedInstr[] = [];
  for (const list of lists as ParsedInstr[][]) for (const instr of list) instrs.push(instr, ...instr.bundled);
  const undos = [target, registers, instructions, fn, operands, ...fn.blocks, ...instrs].map(remember);
  return () => {
    for (const undo of undos) undo();
    for (const instr of instrs) instr.forgetOperands();
    for (const [index, block] of fn.blocks.entries()) block.instructions = lists[index];
    operands.flags.set(flags);
  };
}

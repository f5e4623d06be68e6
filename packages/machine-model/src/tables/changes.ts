// LLVM 23's tables, which are stored as changes to 22's.
import type { InstrDesc, InstructionTable } from '../instructions.js';
import type { RegisterTable } from '../registers.js';
import type { Timing } from '../sched-model.js';
import { type Arch, AS_IN_BASE, type ModelChanges, type ReleaseChanges } from './format.js';
import { cached, once, unpackNumbers } from './packed.js';
import { createTiming } from './timing-table.js';

const MODULES: Readonly<Record<Arch, () => Promise<{ data: ReleaseChanges }>>> = {
  amdgcn: () => import('../data/23/amdgcn.js'),
  aarch64: () => import('../data/23/aarch64.js'),
  x86_64: () => import('../data/23/x86_64.js'),
  riscv64: () => import('../data/23/riscv64.js'),
};

export const loadChanges = async (arch: Arch): Promise<ReleaseChanges> => (await MODULES[arch]()).data;

const namesOf = (...tables: InstructionTable[]): InstructionTable['names'] =>
  once(() => [...new Set(tables.flatMap((table) => table.names()))].sort());

export function overlaid(changed: InstructionTable, base: InstructionTable): InstructionTable {
  return { get: cached((name: string) => changed.get(name) ?? base.get(name)), names: namesOf(changed, base) };
}

/** For code of one release under the rules of another. An opcode that the latter lacks has no timing. */
export function withOperandsOf(written: InstructionTable, ruling: InstructionTable): InstructionTable {
  const get = cached((name: string): InstrDesc | undefined => {
    const [shape, own] = [written.get(name), ruling.get(name)];
    if (shape === undefined || own?.operands.length === shape.operands.length) return own;
    return { ...shape, schedClass: own?.schedClass ?? 0 };
  });
  return { get, names: namesOf(written, ruling) };
}

export function withClassAliases(registers: RegisterTable, aliases: ReleaseChanges['classes']): RegisterTable {
  return { ...registers, regClass: (name) => registers.regClass(Object.hasOwn(aliases, name) ? aliases[name] : name) };
}

export function changedTiming(
  name: string,
  { base: _, ...data }: ModelChanges,
  base: Timing | undefined,
  features: ReadonlySet<string>,
): Timing {
  const own = createTiming(name, data, features);
  if (base === undefined) return own;
  const timingIds = unpackNumbers(data.timingByClass);
  return {
    model: { ...own.model, isUntimed: own.model.isUntimed && base.model.isUntimed },
    variantsOf: (desc) => (timingIds[desc.schedClass] === AS_IN_BASE ? base : own).variantsOf(desc),
  };
}

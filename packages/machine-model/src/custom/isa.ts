import type { InstrDesc, InstructionTable } from '../instructions.js';
import type { PhysReg, RegClass, RegisterTable } from '../registers.js';
import { INSTR_FLAGS } from '../tables/format.js';
import { find } from './check-shape.js';
import type { IsaDefinition, MachineModel, OpcodeDefinition } from './definition.js';

type Opcode = Omit<OpcodeDefinition, 'rw'> & Partial<Pick<InstrDesc, 'isMeta' | 'isVariadic'>>;

/** The opcodes of LLVM itself that hand-written MIR may use on any processor. */
const GENERIC_OPCODES: Readonly<Record<string, Opcode>> = {
  COPY: { defs: 1, uses: 1 },
  IMPLICIT_DEF: { defs: 1, isMeta: true },
  KILL: { isVariadic: true, isMeta: true },
  DBG_VALUE: { isVariadic: true, isMeta: true },
  BUNDLE: { isVariadic: true },
};

/** Register n is unit n - 1. Each class is a pressure set, and also counts against the classes that hold it. */
export function inventRegisters(model: MachineModel, isa: IsaDefinition): RegisterTable {
  const names = ['noreg', ...new Set(Object.values(isa.registerClasses).flat())];
  const numbers = new Map(names.map((name, reg) => [name, reg]));
  for (const [index, name] of (isa.reserved ?? []).entries()) {
    find(model, `isa.reserved[${index}]`, 'register', numbers, name);
  }
  const lists = Object.values(isa.registerClasses).map((list) =>
    [...new Set(list)].map((n) => numbers.get(n) as PhysReg),
  );
  const setsHolding = (regs: readonly PhysReg[]): number[] =>
    lists.flatMap((list, set) => (regs.every((reg) => list.includes(reg)) ? [set] : []));

  const classes = Object.keys(isa.registerClasses).map((name, index): RegClass => {
    const members = lists[index];
    return {
      name,
      sizeInBits: 32,
      isAllocatable: true,
      laneMask: 1n,
      hasDisjointSubRegs: false,
      weight: 1,
      weightLimit: members.length,
      pressureSets: setsHolding(members),
      targetFlags: 0,
      members,
      allocationOrder: members,
      contains: (reg) => members.includes(reg),
      hasSubClass: (other) => other.name !== name && other.members.every((reg) => members.includes(reg)),
    };
  });
  const units = names.map((_, reg) => (reg === 0 ? [] : [reg - 1]));
  const unitSets = names.slice(1).map((_, unit) => setsHolding([unit + 1]));
  const bySize = classes.toSorted((a, b) => a.members.length - b.members.length);

  return {
    count: names.length,
    unitCount: names.length - 1,
    pressureSets: classes.map(({ name, members }) => ({ name, limit: members.length, largestClass: name })),
    lookup: (name) => numbers.get(name),
    name: (reg) => names[reg],
    units: (reg) => units[reg],
    unitLanes: (reg) => units[reg].map(() => 1n),
    overlaps: (a, b) => a === b && a !== 0,
    encoding: (reg) => reg - 1,
    minimalClass: (reg) => bySize.find((regClass) => regClass.contains(reg)),
    unitRoot: (unit) => unit + 1,
    unitWeight: () => 1,
    unitPressureSets: (unit) => unitSets[unit],
    inAllocatableClass: (reg) => reg !== 0,
    isConstant: () => false,
    subRegIndex: () => undefined,
    regClass: (name) => classes.find((regClass) => regClass.name === name),
    regClasses: () => classes,
    preservedBy: () => undefined,
  };
}

export function inventInstructions(
  model: MachineModel,
  isa: IsaDefinition,
  registers: RegisterTable,
): InstructionTable {
  const numbers = new Map(
    Array.from({ length: registers.count - 1 }, (_, unit) => [registers.name(unit + 1), unit + 1]),
  );

  function describe(name: string, opcode: Opcode): InstrDesc {
    const { defs = 0, uses = 0 } = opcode;
    const resolve = (key: 'implicitDefs' | 'implicitUses'): PhysReg[] =>
      (opcode[key] ?? []).map((reg, at) => find(model, `isa.opcodes.${name}.${key}[${at}]`, 'register', numbers, reg));
    const flags = Object.fromEntries(INSTR_FLAGS.map((flag) => [flag, opcode[flag as keyof Opcode] === true]));
    return {
      ...(flags as Record<(typeof INSTR_FLAGS)[number], boolean>),
      // In LLVM only a terminator is a barrier. On any other opcode, the flag can only have been meant as a fence.
      hasSideEffects: flags.hasSideEffects || (flags.isBarrier && !flags.isTerminator),
      name,
      numDefs: defs,
      operands: Array.from({ length: defs + uses }, () => ({ name: '', type: 0, regClass: '', tiedTo: -1 })),
      implicitDefs: resolve('implicitDefs'),
      implicitUses: resolve('implicitUses'),
      targetFlagsLow: 0,
      targetFlagsHigh: 0,
      schedClass: 0,
      traits: new Set(),
      operandIndex: () => -1,
    };
  }

  const opcodes = Object.entries({ ...GENERIC_OPCODES, ...isa.opcodes });
  const descs = new Map(opcodes.map(([name, opcode]) => [name, describe(name, opcode)]));
  return { get: (name) => descs.get(name), names: () => [...descs.keys()].sort() };
}

/** LLVM's number for a physical register; 0 is none. */
export type PhysReg = number & { readonly __kind?: 'PhysReg' };

/** A named part of a register, such as `sub0_sub1`. */
export interface SubRegIndex {
  readonly name: string;
  /** In bits. */
  readonly offset: number;
  readonly size: number;
  readonly laneMask: bigint;
}

/** The registers that an operand or a virtual register may be given. */
export interface RegClass {
  /** In lower case, as MIR spells it. */
  readonly name: string;
  readonly sizeInBits: number;
  readonly isAllocatable: boolean;
  readonly laneMask: bigint;
  readonly hasDisjointSubRegs: boolean;
  /** What a live register adds to each of `pressureSets`. */
  readonly weight: number;
  /** The pressure with every member live. */
  readonly weightLimit: number;
  /** Ascending indices into {@link RegisterTable.pressureSets}. */
  readonly pressureSets: readonly number[];
  readonly targetFlags: number;
  readonly members: readonly PhysReg[];
  /** The members that the allocator may pick, in its order, before reserved registers are taken off. */
  readonly allocationOrder: readonly PhysReg[];
  contains(reg: PhysReg): boolean;
  /** Whether `other` is a proper subclass. */
  hasSubClass(other: RegClass): boolean;
}

/** Register units that compete with each other, and how many of them there are. */
export interface PressureSet {
  readonly name: string;
  /** Before reserved registers are taken off. */
  readonly limit: number;
  /** The first of the classes that can put the most pressure on the set. */
  readonly largestClass: string;
}

/** A target's registers. Two registers overlap exactly when they share a unit. Names are as MIR spells them. */
export interface RegisterTable {
  readonly count: number;
  readonly unitCount: number;
  readonly pressureSets: readonly PressureSet[];
  lookup(name: string): PhysReg | undefined;
  name(reg: PhysReg): string;
  /** Ascending; the same array on every call. */
  units(reg: PhysReg): readonly number[];
  /** The lanes of `reg` that each of its units holds. */
  unitLanes(reg: PhysReg): readonly bigint[];
  overlaps(a: PhysReg, b: PhysReg): boolean;
  /** The hardware's number for the register, with the target's flag bits. */
  encoding(reg: PhysReg): number;
  /** The most specific class that holds the register. The first call decodes every class. */
  minimalClass(reg: PhysReg): RegClass | undefined;
  /** The smallest register that holds the unit. */
  unitRoot(unit: number): PhysReg;
  unitWeight(unit: number): number;
  unitPressureSets(unit: number): readonly number[];
  inAllocatableClass(reg: PhysReg): boolean;
  /** Declared to hold one value for ever, as a zero register does. */
  isConstant(reg: PhysReg): boolean;
  subRegIndex(name: string): SubRegIndex | undefined;
  regClass(name: string): RegClass | undefined;
  regClasses(): readonly RegClass[];
  /** The registers that a named call mask preserves. */
  preservedBy(mask: string): ReadonlySet<PhysReg> | undefined;
}

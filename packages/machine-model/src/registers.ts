/** LLVM's number for a physical register; 0 is none. */
export type PhysReg = number & { readonly __kind?: 'PhysReg' };

export interface SubRegIndex {
  readonly name: string;
  /** In bits. */
  readonly offset: number;
  readonly size: number;
  readonly laneMask: bigint;
}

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
  /** In allocation order. */
  readonly members: readonly PhysReg[];
  contains(reg: PhysReg): boolean;
}

export interface PressureSet {
  readonly name: string;
  /** Before reserved registers are taken off. */
  readonly limit: number;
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

// The layout of the files in ../data. See packed.ts for how numbers, records and dictionaries are written.
import type { PressureSet } from '../registers.js';
import type { SchedModel } from '../sched-model.js';

/** The architectures that have built-in tables, as a triple spells them. */
export type Arch = 'amdgcn' | 'aarch64' | 'x86_64' | 'riscv64';

/** Features are numbered by their place in `features`. */
export interface CatalogData {
  /** Names between spaces. */
  readonly features: string;
  /** Between spaces, the numbers of the features that each feature implies. */
  readonly implies: string;
  /** The features that each has and, after a space, those that tuning for it adds. */
  readonly processors: Readonly<Record<string, string>>;
}

export type Catalogs = Readonly<Record<Arch, CatalogData>>;

/** From bit 0. */
export const INSTR_FLAGS = [
  'isVariadic',
  'mayLoad',
  'mayStore',
  'hasSideEffects',
  'mayRaiseFpException',
  'isCall',
  'isReturn',
  'isBranch',
  'isIndirectBranch',
  'isBarrier',
  'isTerminator',
  'isMoveImmediate',
  'isRematerializable',
  'isNotDuplicable',
  'isConvergent',
  'isMeta',
] as const;

export interface InstructionData {
  readonly operandNames: readonly string[];
  readonly traits: readonly string[];
  /** The place in the target flags of each bit of `knownFlags`; -1 for one that this LLVM lacks. */
  readonly flagPlaces: readonly number[];
  /** A dictionary from opcode to an index into `descs`. */
  readonly opcodes: readonly string[];
  /**
   * Records of: definitions, flags, both halves of the target flags, scheduling class; then indices into `lists` for
   * the operands, implicit definitions, implicit uses and traits.
   */
  readonly descs: readonly string[];
  readonly lists: readonly string[];
  /** Records of: name, type, class, tied operand. Class -1 is none, and `-2 - n` is entry n of the mode's `classes`. */
  readonly operands: readonly string[];
}

/** The facts about opcodes that differ between subtargets. */
export interface ModeData {
  readonly classes: string;
  /** Which of {@link InstructionData.traits} apply. */
  readonly traits: string;
}

/** Columns by unit hold the even units and then the odd, since the halves of GCN registers alternate. */
export function unitPlace(unit: number, unitCount: number): number {
  return (unit >> 1) + (unit & 1) * Math.ceil(unitCount / 2);
}

export interface RegisterData {
  readonly count: number;
  readonly unitCount: number;
  readonly pressureSets: readonly PressureSet[];
  /** Numbers by register, or by unit. */
  readonly columns: Readonly<
    Record<'pattern' | 'number' | 'firstUnit' | 'shape' | 'encoding' | 'unitRoot' | 'unitKind', string>
  >;
  /** See register-names.ts. */
  readonly patterns: readonly string[];
  /** Records of: flags, units less the first, their lanes. */
  readonly shapes: readonly string[];
  /** Records of a weight followed by pressure sets. */
  readonly unitKinds: readonly string[];
  readonly subRegIndexNames: readonly string[];
  readonly subRegIndices: readonly string[];
  readonly classNames: readonly string[];
  readonly classes: readonly string[];
  readonly masks: Readonly<Record<string, string>>;
}

/** `resources` lacks the placeholder at index 0. A timing of -1 means that the model says nothing. */
export interface ModelData extends Omit<SchedModel, 'name'> {
  readonly timingByClass: string;
  readonly timings: readonly string[];
  /** A dictionary from opcode to an index into `variants`. */
  readonly variantOpcodes: readonly string[];
  /** The first that holds gives the timing; the last always holds. See conditions.ts; without one, rules know the name. */
  readonly variants: readonly (readonly (readonly [predicate: string, timing: number, condition?: string])[])[];
}

export interface TargetData {
  /** On GCN the first mode is for wave64 and the second for wave32. */
  readonly processors: Readonly<Record<string, { readonly model: number; readonly modes: readonly number[] }>>;
  readonly modes: readonly ModeData[];
  readonly registers: RegisterData;
  readonly instructions: InstructionData;
}

/** The names of `SchedWrite`s. Both are records, and both are empty where the names cannot be had. */
export interface WriteData {
  readonly names: readonly string[];
  /** By scheduling class, indices into `names`. */
  readonly byClass: readonly string[];
}

/** Goes up with any change to this layout, so that tables which an earlier release extracted are left unread. */
export const TABLE_FORMAT = 1;

/** All that one LLVM says about one architecture. */
export interface ExtractedTables {
  readonly catalog: CatalogData;
  readonly target: TargetData;
  readonly models: readonly ModelData[];
  readonly writes: WriteData;
}

/** The releases of LLVM that have built-in tables. */
export type LlvmRelease = 22 | 23;

/** In {@link ModelChanges}, the timing of a class that is as in the base. */
export const AS_IN_BASE = -2;

export interface ModelChanges extends ModelData {
  /** A model of LLVM 22 with the same resources. */
  readonly base?: number;
}

/** How a later LLVM's tables depart from 22's. Registers, classes and operand names are numbered as there. */
export interface ReleaseChanges {
  readonly catalog: CatalogData;
  /** `like` is the processor of LLVM 22 whose modes it has. */
  readonly processors: Readonly<Record<string, readonly [model: number, like: string]>>;
  /** For each register class that 22 lacks or does not allocate from, the one that stands in for it. */
  readonly classes: Readonly<Record<string, string>>;
  /** The opcodes that are new or have changed. A scheduling class keeps its number where it can. */
  readonly instructions: InstructionData;
  readonly models: readonly ModelChanges[];
}

/** What a program must know of those before it loads any. */
export type AddedNames = Readonly<Record<Arch, Readonly<Record<'processors' | 'features', readonly string[]>>>>;

/** The same as modules, so that a program loads one model of the many. */
export type TableModules = Readonly<
  Record<
    Arch,
    {
      target(): Promise<{ data: TargetData }>;
      writes(): Promise<{ data: WriteData }>;
      readonly models: readonly (() => Promise<{ data: ModelData }>)[];
    }
  >
>;

// A machine model as its author writes it, in the terms of LLVM's TargetSchedule.td.

/** A kind of functional unit (`ProcResource`), or a choice among several kinds (`ProcResGroup`). */
export interface ProcResourceDefinition {
  /** By default 1. A group has the units of its members. */
  readonly units?: number;
  /** Makes this a group of the named resources. */
  readonly group?: readonly string[];
  /** -1, the default, shares the processor's buffer; 0 is reserved at issue; 1 issues in order. */
  readonly bufferSize?: number;
}

/** What producing a result costs. */
export interface WriteRes {
  /** In cycles; by default 1. */
  readonly latency?: number;
  /** A bare name holds the resource for one cycle. Cycles count from issue. */
  readonly resources?: readonly (
    | string
    | { readonly resource: string; readonly acquireAt?: number; readonly releaseAt: number }
  )[];
  /** By default 1. */
  readonly microOps?: number;
  /** Must be the first, or the last, to issue in its cycle. */
  readonly beginsGroup?: boolean;
  readonly endsGroup?: boolean;
}

/** Forwarding: an operand can be read `cycles` before its producer's latency has passed. */
export interface ReadAdvance<Write extends string = string> {
  /** Negative for an operand that is needed early. */
  readonly cycles: number;
  /** The producers that forward; by default all. */
  readonly writes?: readonly Write[];
}

/** An instruction as a predicate sees it. */
export interface PredicateInstr {
  readonly opcode: string;
  /** Definitions first. */
  readonly operands: readonly {
    /** Such as `%3` or `$r0`. */
    readonly register?: string;
    /** The class of a virtual register. */
    readonly regClass?: string;
    /** An immediate. */
    readonly value?: number;
    readonly isGlobal?: boolean;
  }[];
}

/** A choice by operands. The first entry whose predicate holds applies, and the last has none. */
export interface SchedVariant<Name extends string = string, Predicate extends string = string> {
  readonly variants: readonly { readonly when?: Predicate; readonly use: Name }[];
}

/** A category of results. */
export type SchedWrite<Write extends string = string, Predicate extends string = string> =
  WriteRes | SchedVariant<Write, Predicate>;

/** A category of register operands that are read. */
export type SchedRead<Write extends string = string, Read extends string = string, Predicate extends string = string> =
  ReadAdvance<Write> | SchedVariant<Read, Predicate>;

/**
 * The name of a `SchedWrite` or a `SchedRead`. In a list, the writes go to an instruction's definitions in order, and
 * the reads to the registers that it reads. `ReadDefault` is a read with no advance.
 */
export type SchedReadWrite<Name extends string = string> = Name | 'ReadDefault';

/** Gives other timing to the opcodes in `instrs` and to those whose start matches `instregex`. */
export interface InstRW<Name extends string = string> {
  readonly instrs?: readonly string[];
  readonly instregex?: string;
  /** Replaces the timing. */
  readonly rw?: readonly SchedReadWrite<Name>[];
  /** In place of `rw`: changes the latency of the results, and keeps the rest. */
  readonly latency?: number;
}

/** An opcode of an invented processor. */
export interface OpcodeDefinition<Name extends string = string> {
  /** How many explicit operands are definitions, and how many follow them. Both are 0 by default. */
  readonly defs?: number;
  readonly uses?: number;
  readonly rw: readonly SchedReadWrite<Name>[];
  readonly implicitDefs?: readonly string[];
  readonly implicitUses?: readonly string[];
  readonly mayLoad?: boolean;
  readonly mayStore?: boolean;
  /** No access to memory crosses it, as for a fence. */
  readonly hasSideEffects?: boolean;
  /** Nothing at all crosses either of these. */
  readonly isCall?: boolean;
  readonly isTerminator?: boolean;
  /** Of a terminator: control never reaches the next instruction. On another opcode it means `hasSideEffects`. */
  readonly isBarrier?: boolean;
}

/** The instruction set of an invented processor. No two of its registers overlap. */
export interface IsaDefinition<Name extends string = string> {
  /** The registers of each class. */
  readonly registerClasses: Readonly<Record<string, readonly string[]>>;
  /** Registers that the allocator never hands out. */
  readonly reserved?: readonly string[];
  readonly opcodes: Readonly<Record<string, OpcodeDefinition<Name>>>;
}

/** A processor of one's own or, without `isa`, changes to a built-in one. */
export interface MachineModel<
  Write extends string = string,
  Read extends string = string,
  Predicate extends string = string,
> {
  /** The version of this format. */
  readonly version: 1;
  readonly name: string;
  /** The built-in processor whose timing to start from; by default, the one that the code is for. */
  readonly base?: string;
  readonly isa?: IsaDefinition<NoInfer<Write | Read>>;
  /** Micro-ops per cycle. */
  readonly issueWidth?: number;
  /** 0 is in order and waits for operands; 1 is in order and stalls; more is out of order. */
  readonly microOpBufferSize?: number;
  /** For a load whose result has no `SchedWrite`. */
  readonly loadLatency?: number;
  /** New resources, and changes to those of the base. */
  readonly procResources?: Readonly<Record<string, ProcResourceDefinition>>;
  readonly predicates?: Readonly<Record<Predicate, (instr: PredicateInstr) => boolean>>;
  /** One that no `rw` list uses changes LLVM's write of that name, on AMDGPU and RISC-V. */
  readonly schedWrites?: Readonly<Record<Write, SchedWrite<NoInfer<Write>, NoInfer<Predicate>>>>;
  readonly schedReads?: Readonly<
    Record<Read, SchedRead<NoInfer<Write>, NoInfer<Read> | 'ReadDefault', NoInfer<Predicate>>>
  >;
  /** Applied in order, so a later entry overrides an earlier one. */
  readonly instRW?: readonly InstRW<NoInfer<Write | Read>>[];
}

/** Lets TypeScript check the names that a model's entries give each other. Loading checks the rest. */
export function defineModel<
  Write extends string = never,
  Read extends string = never,
  Predicate extends string = never,
>(model: MachineModel<Write, Read, Predicate>): MachineModel {
  return model;
}

import type { AliasMetadata, IrValue } from './ir/values.js';

/** Where in a compile code is scheduled: before or after register allocation. */
export type Phase = 'pre-ra' | 'post-ra';

/** Bits of {@link Operand.flags}. */
export enum RegFlag {
  def = 1,
  implicit = 2,
  dead = 4,
  kill = 8,
  undef = 16,
  earlyClobber = 32,
  internal = 64,
  debugUse = 128,
  renamable = 256,
}

/** `other` is any operand that scheduling need not understand, such as metadata or a symbol. */
export type OperandKind = 'register' | 'immediate' | 'frameIndex' | 'block' | 'global' | 'registerMask' | 'other';

/** One operand. Every kind has the same fields. `flags` is a getter, which a spread does not copy. */
export interface Operand {
  readonly kind: OperandKind;
  /** {@link RegFlag} bits. Printing reflects changes to `dead`, `kill` and `undef`. */
  flags: number;
  /** Index into {@link MachineFunction.virtualRegisters}, or -1. */
  readonly virtualReg: number;
  /**
   * A physical register without its `$` (`noreg` too), a register mask or a global. For an `other`, and an immediate
   * that `value` cannot hold exactly, its text. Otherwise empty.
   */
  readonly name: string;
  /** The subregister index, such as `sub0_sub1`, or empty. */
  readonly subReg: string;
  /** The operand named by `tied-def`, or -1. */
  readonly tiedTo: number;
  /** An immediate (to the nearest double), a block's index, a frame index (negative if fixed) or a global's offset. */
  readonly value: number;
}

/** Memory that has no IR value: a stack slot, the constant pool, a target's own. One object per location. */
export interface PseudoSource {
  readonly name: string;
  /** Never written while the function runs. */
  readonly isConstant: boolean;
  /** An IR value may point into it. */
  readonly isAliased: boolean;
  /** An access through an IR value may touch it. */
  readonly mayAliasIr: boolean;
}

/** What is known about one access to memory. */
export interface MemOperand extends AliasMetadata {
  readonly isLoad: boolean;
  readonly isStore: boolean;
  readonly isVolatile: boolean;
  readonly isInvariant: boolean;
  readonly isDereferenceable: boolean;
  /** Volatile, or atomic beyond `unordered`. */
  readonly isOrdered: boolean;
  readonly isNonTemporal: boolean;
  /** Such as `acquire`; empty unless atomic. */
  readonly ordering: string;
  /** Such as `workgroup`; empty for the whole system. */
  readonly syncScope: string;
  /** Such as `amdgpu-noclobber`. */
  readonly targetFlags: readonly string[];
  /** In bytes. */
  readonly align: number;
  /** In bytes; undefined when unknown. */
  readonly size: number | undefined;
  /** In bytes from `value` or `pseudo`. */
  readonly offset: number;
  readonly addressSpace: number;
  readonly value: IrValue | undefined;
  readonly pseudo: PseudoSource | undefined;
}

/** One instruction, or the head of a bundle. `operands` is a getter, which a spread does not copy. */
export interface MachineInstr {
  readonly opcode: string;
  /** Words before the opcode, such as `nofpexcept` and `frame-setup`. */
  readonly flags: readonly string[];
  /** In LLVM's order: the definitions left of `=`, then the rest as written. */
  readonly operands: readonly Operand[];
  readonly memOperands: readonly MemOperand[];
  /** The instructions between this one's braces, which move with it. */
  readonly bundled: readonly MachineInstr[];
  /** @internal If it stands for a line of assembly: that, and the instructions of its block that it must follow. */
  readonly assembly?: { readonly text: string; readonly follows: MachineInstr[] };
  /** From 1, in the file that was parsed. */
  readonly line: number;
}

/** A basic block. */
export interface MachineBlock {
  /** The `N` of `bb.N`. */
  readonly number: number;
  /** Indices into {@link MachineFunction.blocks}: those listed or, without a list, those that operands name. */
  readonly successors: readonly number[];
  /** How likely each is, as parts of their sum; empty unless the text says so for all. */
  readonly weights: readonly number[];
  /** The text lists no successors, so the next block is one too unless this one ends in a barrier. */
  readonly mayFallThrough: boolean;
  /** Physical registers. `lanes` is absent when the whole register is live. */
  readonly liveIns: readonly { readonly name: string; readonly lanes?: bigint }[];
  /** Reorder these, or move them between blocks, and printing follows. */
  instructions: MachineInstr[];
  readonly line: number;
}

/** A virtual register, from the `registers:` list or from its first mention. */
export interface VirtualRegister {
  /** As written, without the `%`. */
  readonly name: string;
  /** A register class or bank; empty when the text gives none. */
  readonly regClass: string;
}

/** An entry of `stack` or `fixedStack`. */
export interface FrameObject {
  /** In bytes. */
  readonly offset: number;
  /** In bytes. */
  readonly size: number;
  readonly isFixed: boolean;
  readonly isSpillSlot: boolean;
}

/** One function of a MIR file: its code, its frame, and what its IR says about it. */
export interface MachineFunction {
  readonly name: string;
  /** The file's name, for messages. */
  readonly file: string;
  readonly line: number;
  /** In layout order. */
  readonly blocks: readonly MachineBlock[];
  /** Numbered as llc numbers them on loading: the `registers:` list first, then by first mention. */
  readonly virtualRegisters: readonly VirtualRegister[];
  /** The YAML keys other than `body` and `registers`, as parsed. */
  readonly properties: Readonly<Record<string, unknown>>;
  /** The IR function's attributes; one without a value maps to the empty string. */
  readonly attributes: ReadonlyMap<string, string>;
  /** Such as `amdgpu_kernel`; `ccc` when the IR names none or is absent. */
  readonly callingConvention: string;
  /** The release of LLVM that printed it, as far as that can be told: 22 stands for the earlier ones too. */
  readonly writtenBy: 22 | 23 | undefined;
  /** The module's `target triple`. */
  readonly triple: string | undefined;
  /** The names of the synchronization scopes, by the numbers that llc gives them on loading; `''` is the system. */
  readonly syncScopes: readonly string[];
  /** `machineFunctionInfo.occupancy`. Printing reflects a change where the text has that key. */
  occupancy: number | undefined;
  /** The object behind a frame index. */
  frameObject(index: number): FrameObject | undefined;
}

/** A parsed MIR file. `printMir` turns it back into text. */
export interface MirModule {
  readonly functions: readonly MachineFunction[];
}

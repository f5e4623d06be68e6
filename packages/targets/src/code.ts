// A function knows its target, and a target's rules are asked about functions, so the two share a file.
import type { GcnSubtarget } from '@ms/machine-model';
import type {
  InstrDesc,
  InstructionTable,
  LlvmRelease,
  PhysReg,
  RegClass,
  RegisterTable,
  SchedClass,
  SchedModel,
} from '@ms/machine-model/internal';
import type { MachineFunction } from '@ms/mir';
import type { Mentions } from './bind/mentions.js';
import type { Block, Instr, VirtualReg } from './instr.js';
import type { LlvmRules } from './releases.js';
import type { Address, Direction, FunctionLimits, GcnFunction, HazardRecognizer, RegionPolicy } from './target.js';

/** @internal The instructions of a function that repeat another with a result of their own. */
export interface Copies {
  /** Repeats an instruction whose first operand is its only result, for these readers. The copy is in no block yet. */
  add(original: Instr, readers: readonly Instr[]): Instr;
  /** Takes back the latest copy, which must have left its block. */
  removeLatest(): void;
}

/** A function bound to a target: a working copy, so that a failure leaves the MIR as it was. */
export interface Code {
  readonly fn: MachineFunction;
  readonly target: Target;
  readonly blocks: readonly Block[];
  /** Every instruction outside a bundle, in the order of the input, and then the copies that a stage has made. */
  readonly instrs: readonly Instr[];
  readonly virtualRegs: readonly VirtualReg[];
  /** @internal */
  readonly mentions: Mentions;
  /** @internal */
  readonly copies: Copies;
  readonly gcn: GcnFunction | undefined;
  /** The waves that the function is meant to run before scheduling; undefined on a processor without waves. */
  readonly occupancy?: number;
  /** Whether aliasing questions may be put to the IR. */
  readonly usesAliasAnalysis: boolean;
  isReserved(reg: PhysReg): boolean;
  /** Holds one value throughout the function, so it orders nothing. */
  isConstant(reg: PhysReg): boolean;
  /** A pressure set's limit, less the reserved registers. */
  pressureLimit(set: number): number;
  /** Writes the order of the blocks and the operand flags back to `fn`. */
  commit(): void;
}

/** The rules of a processor that runs waves of threads in step, under a mask that says which lanes are active. */
export interface WaveRules {
  /** The pressure sets of the registers that the lanes share, and of those that each lane has to itself. */
  readonly pressureSets: readonly [scalar: number, vector: number];
  /** Whether it may read what its operands hold in lanes that are not active. */
  readsInactiveLanes(instr: Instr): boolean;
  changesMask(instr: Instr): boolean;
  /**
   * For a change of the mask that ends an `if` or a loop: the instruction after which the mask last had all the lanes
   * that it gets back. `writersOf` gives the definitions of a virtual register.
   */
  rejoins(code: Code, instr: Instr, writersOf: (virtualReg: number) => readonly Instr[]): Instr | undefined;
  /** Exports order nothing after them but each other, and one of a position may pass the others. */
  exportKind(instr: Instr): 'position' | 'other' | undefined;
  counterRole(instr: Instr): CounterRole;
}

/** How an instruction bears on the counters of accesses that are under way. Each number is a set of them, as bits. */
export interface CounterRole {
  /** Those that its accesses may still be counted in after it. */
  readonly counts: number;
  /** The author waits for it, and not the compiler: it is inline assembly, or goes straight into LDS. */
  readonly isUnseen: boolean;
  /** For a wait of the author's: the counters that it names, and those of them that it surely leaves at zero. */
  readonly waitsFor: number;
  readonly drains: number;
}

/** A processor with its features: its tables, and the rules that are code rather than tables. */
export interface Target {
  readonly arch: string;
  readonly triple: string;
  readonly cpu: string;
  readonly features: ReadonlySet<string>;
  /** The release of LLVM whose scheduler is followed, and what depends on that. */
  readonly llvm: LlvmRelease;
  readonly llvmRules: LlvmRules;
  readonly instructions: InstructionTable;
  readonly registers: RegisterTable;
  readonly model: SchedModel;
  readonly gcn: GcnSubtarget | undefined;
  /** Absent where one thread runs alone. */
  readonly waves?: WaveRules;
  /** Dependences and liveness before allocation follow subregister lanes. */
  readonly tracksLanes: boolean;
  readonly stackGrowsUp: boolean;

  limitsOf(fn: MachineFunction): FunctionLimits;
  /** Also knows the names that older LLVM releases print. */
  describe(opcode: string): InstrDesc | undefined;
  /** The register that an implicit operand stands for: `$vcc` is `$vcc_lo` in wave32. */
  implicitRegister(reg: PhysReg): PhysReg;
  registerFile(regClass: RegClass): VirtualReg['file'];
  /** Whether the opcode only guides the scheduler, so that its side effects order no memory access. */
  isSchedulingHint(desc: InstrDesc): boolean;
  /** Called while binding, so the timing fields of `instr` are not yet set. */
  schedClassOf(instr: Instr): SchedClass | undefined;
  /** Cycles until all results are ready. Called while binding, once `schedClass` is set. */
  instrLatency(instr: Instr): number;
  /** Whether `block.instrs[index]` ends a region. */
  isBoundary(code: Code, block: Block, index: number): boolean;
  regionPolicy(code: Code, instrCount: number): RegionPolicy;
  /** The direction of scheduling after allocation. */
  postRaDirection(code: Code): Direction;
  /** False where a use takes nothing from a definition that it overlaps. The edge then keeps their order, and has no latency. */
  feeds?(def: Instr, defOperand: number, use: Instr, useOperand: number): boolean;
  /** Cycles from a definition to a use, by operand index. `use` is undefined for a value that leaves the region. */
  dataLatency(def: Instr, defOperand: number, use: Instr | undefined, useOperand: number): number;
  /** The subtarget's last word on a data edge whose latency would otherwise be `latency`. */
  adjustDataLatency(
    def: Instr,
    defOperand: number,
    use: Instr | undefined,
    useOperand: number,
    latency: number,
  ): number;
  /** Cycles from a definition to a later one of the same register. */
  outputLatency(def: Instr, defOperand: number, next: Instr): number;
  address(code: Code, instr: Instr): Address | undefined;
  /** Whether `next` should join a cluster that `previous` ends, giving `size` accesses of `bytes` in all. */
  shouldCluster(code: Code, previous: Instr, next: Instr, size: number, bytes: number): boolean;
  /** Whether the two run faster back to back. Without `first`: whether `second` can end any such pair. */
  shouldFuse(code: Code, first: Instr | undefined, second: Instr): boolean;
  /** Whether the two can become one dual-issue instruction after allocation. Without `first`: whether `second` ever can. */
  readonly canDualIssue?: (first: Instr | undefined, second: Instr) => boolean;
  /** After allocation, overrides every other preference: positive if `a` should go before `b`, negative if after. */
  compareStores(a: Instr, b: Instr): number;
  /** Whether recomputing `instr` elsewhere gives the same value, provided its virtual registers are unchanged. */
  isRematerializable(code: Code, instr: Instr): boolean;
  /** For scheduling after allocation; undefined where the target has none. */
  createHazardRecognizer(code: Code, direction: 'topdown' | 'bottomup'): HazardRecognizer | undefined;
}

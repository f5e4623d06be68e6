import type { SUnit } from '@ms/dag';
import type { GcnPressure, Liveness, LiveSet } from '@ms/regpressure';
import type { Code, Instr, Lanes, Target } from '@ms/targets';
import type { Direction } from '@ms/targets/internal';
import type { TimingOptions } from '@ms/timing';
import type { Edit } from './edit.js';
import type { Heuristic, Tracker } from './heuristic.js';
import type { Mutation, Phase, Region, RegionGraph, Setting, UseDef } from './region.js';

/** An option that a strategy declares. A setting must have the type of the default. */
export interface OptionSpec {
  readonly description: string;
  readonly default: Setting;
  readonly choices?: readonly string[];
  readonly min?: number;
  readonly max?: number;
}

/** Register counts that candidates are measured against on GCN, in place of the generic pressure sets. */
export interface GcnLimits {
  readonly criticalSgprs: number;
  readonly criticalVgprs: number;
  readonly excessSgprs: number;
  readonly excessVgprs: number;
  /** Count live 32-bit pieces, as occupancy does, rather than whole tuples. */
  readonly usesGcnTrackers?: boolean;
}

/** How to order one region. Whatever a stage leaves out comes from the strategy. */
export interface RegionPlan {
  readonly direction?: Direction;
  readonly heuristics?: readonly Heuristic[];
  /** With these, nodes held back by a hazard compete too, and a zone waits for one that wins. */
  readonly pendingHeuristics?: readonly Heuristic[];
  /** State for the heuristics, which is told of each node that is placed. */
  readonly trackers?: readonly Tracker<unknown>[];
  readonly mutations?: readonly Mutation[];
  readonly limits?: GcnLimits;
  /** Let any two operands of one virtual register depend on each other, even on a target that tracks lanes. */
  readonly ignoresLanes?: boolean;
  /**
   * Lets the readers of what inline assembly loads pass the author's waits, and accesses that those count change places,
   * as LLVM does. LLVM's strategies have it set in a way that a spread does not copy.
   */
  readonly ignoresWaits?: boolean;
  /** Orders the whole region in place of the picking loop: every node but the exit, top first. */
  order?(graph: RegionGraph, run: Run): ArrayLike<SUnit>;
}

/** A way to schedule functions. It is plain data: spread one to derive another. */
export interface Strategy extends RegionPlan {
  /** The version of the plug-in interface that this was written for. */
  readonly apiVersion: 1;
  readonly name: string;
  /** The only phase in which it works. Without one it works in both. */
  readonly phase?: Phase;
  /** By default, one stage that schedules every region and reverts none. */
  readonly stages?: readonly Stage[];
  readonly options?: Readonly<Record<string, OptionSpec>>;
  /** Replaces some of the target's rules, after those of its `mutations`. It is called once for each target. */
  rules?(target: Target): RuleOverrides;
}

/** The rules of a target that bear on how good a schedule is, and not on what is legal. A boundary of the target's stays one. */
export type RuleOverrides = Partial<
  Pick<
    Target,
    | 'shouldCluster'
    | 'shouldFuse'
    | 'isBoundary'
    | 'instrLatency'
    | 'dataLatency'
    | 'adjustDataLatency'
    | 'outputLatency'
  >
>;

/** One pass over a function's regions. */
export interface Stage {
  readonly name: string;
  /** A list in which another stage follows this one is refused. */
  readonly mustBeLast?: boolean;
  /**
   * Starts the stage for one function. The hooks that it returns are called as each region of two or more instructions
   * is visited. Return undefined to skip the stage, or after driving `run.schedule` yourself.
   */
  start(run: Run): StageHooks | undefined;
}

/** What a stage does in one function. */
export interface StageHooks {
  /** Returns the plan for the region, or undefined to pass it by. Without this hook, every region is scheduled. */
  startRegion?(region: Region): RegionPlan | undefined;
  /** Returns the rule, in words, by which the new order is reverted, or undefined to keep it. */
  finishRegion?(attempt: Attempt): string | undefined;
  finish?(): void;
}

/** The length of an order if one instruction issues per cycle and each waits for its registers. */
export interface ScheduleMetrics {
  /** In cycles. */
  readonly length: number;
  /** The cycles in which nothing issues. */
  readonly bubbles: number;
}

/** A new order of a region, checked and applied. */
export interface Attempt {
  readonly region: Region;
  /** Its `instrs` are the order before. */
  readonly graph: RegionGraph;
  readonly order: readonly SUnit[];
  /** Whether any candidate reached one of the plan's `limits`. */
  readonly reachedLimit: boolean;
  /** The region's peak. All zero except on GCN before allocation. */
  readonly pressureBefore: GcnPressure;
  readonly pressureAfter: GcnPressure;
  readonly metricsBefore: ScheduleMetrics;
  readonly metricsAfter: ScheduleMetrics;
}

/** The lanes of one virtual register that are live before a region's first instruction, and after its last. */
export interface RegionCrossing {
  readonly region: Region;
  readonly lanesIn: Lanes;
  readonly lanesOut: Lanes;
}

/** One function while it is being scheduled: all that a stage may see and do. */
export interface Run {
  readonly code: Code;
  readonly strategy: Strategy;
  readonly phase: Phase;
  readonly seed: number;
  /** Every option of the strategy and its mutations, with defaults filled in. */
  readonly settings: Readonly<Record<string, Setting>>;
  /** What is known of the launch, for the functions of `@ms/timing` and for `residency`. */
  readonly timing: TimingOptions;
  readonly regions: readonly Region[];
  /** Of virtual registers, so empty after allocation. A move or a copy replaces it. */
  readonly liveness: Liveness;
  /** A copy replaces it. */
  readonly useDef: UseDef;
  /** What has been done to the function so far. */
  readonly edits: readonly Edit[];
  /** State that lasts for this function, by its owner's name. */
  readonly shared: Map<string, unknown>;
  /** The waves that a GCN function is scheduled for, written to its MIR at the end; 0 on other targets. */
  occupancy: number;
  /**
   * Tells an explanation that an input, such as an attribute or a budget, decided something. `effect` follows `input` in
   * a sentence. It is absent unless someone is listening, so `run.cite?.(…)` costs nothing otherwise.
   */
  readonly cite?: (input: string, effect: string, region?: Region) => void;
  /** Undefined for a boundary, and for an instruction that was moved to between two boundaries. */
  regionOf(instr: Instr): Region | undefined;
  /** What is live before the region's first instruction. */
  liveIn(region: Region): LiveSet;
  /** What is live after its last, before the boundary. */
  liveOut(region: Region): LiveSet;
  /** The regions that a virtual register enters or leaves, in their order. */
  crossings(virtualReg: number): RegionCrossing[];
  /** The peak of the region's current order. */
  pressure(region: Region): GcnPressure;
  /** Builds the region's graph, with mutations applied, and changes nothing. */
  graph(region: Region, plan?: RegionPlan): RegionGraph;
  /** Orders the region, checks the order against its dependences, and applies it. */
  schedule(region: Region, plan?: RegionPlan): Attempt;
  /** Restores the order before the region's latest attempt. `rule` says why, in words. */
  revert(attempt: Attempt, rule: string): void;
  /** The one instruction that reads what `instr` defines, if `instr` could be moved to just before it. */
  rematerializationPoint(instr: Instr): Instr | undefined;
  /** Moves `instr` to just before its `rematerializationPoint`, and throws if it has none. A list goes faster. */
  rematerialize(instr: Instr | readonly Instr[]): void;
  /** Whether `instr` is a copy or as cheap, has not moved yet, and would give the same value at the start of `region`. */
  canRecompute(instr: Instr, region: Region): boolean;
  /**
   * Moves `instr` to the start of the region that holds all its readers, and throws unless it `canRecompute` there.
   * Unlike `rematerialize` it may keep operands live for longer, and their definitions may then be sunk in turn.
   */
  sink(instr: Instr): void;
  /** Whether `instr` is cheap, would give the same value at the start of `region`, and is read both there and elsewhere. */
  canCopy(instr: Instr, region: Region): boolean;
  /**
   * Repeats `instr` at the start of `region` with a new register, which the region and its boundary then read instead.
   * It throws unless it `canCopy`. The copy joins `code.instrs`, and its register `code.virtualRegs`. The original stays,
   * and can be sunk once one region holds the readers that it has left.
   */
  copy(instr: Instr, region: Region): Instr;
  /**
   * Moves a rematerialized or sunk instruction back to the end of its old region, or removes the latest copy. What it
   * reads, and the original of a copy, must go back first. A list goes faster.
   */
  undoRematerialization(instr: Instr | readonly Instr[]): void;
}

import type { Dag, Edge, Mutation as GraphMutation, SUnit } from '@ms/dag';
import type { PhysReg } from '@ms/machine-model/internal';
import type { Phase } from '@ms/mir';
import type { Liveness, LiveSet } from '@ms/regpressure';
import type { Block, Code, Instr, Target } from '@ms/targets';
import type { OptionSpec, RuleOverrides } from './strategy.js';

/** The value of one of a strategy's options. */
export type Setting = boolean | number | string;

export type { Phase };

/** A stretch of a block between boundaries, within which instructions may be reordered. */
export interface Region {
  /** Blocks count in layout order, and the regions of each from the bottom up. */
  readonly index: number;
  readonly block: Block;
  /** The current order, without debug instructions. A change of order replaces the array. */
  readonly instrs: readonly Instr[];
  /** The instruction that ends the region and never moves; undefined at the end of a block. */
  readonly boundary: Instr | undefined;
}

/** Who writes and who reads each virtual register, in the order of `code.instrs` and without debug instructions. */
export interface UseDef {
  writers(virtualReg: number): readonly Instr[];
  readers(virtualReg: number): readonly Instr[];
}

/** The dependences of a region, as it stood when the graph was built. */
export interface RegionGraph {
  readonly code: Code;
  readonly region: Region;
  readonly phase: Phase;
  /** Undefined after allocation. */
  readonly liveness: Liveness | undefined;
  /** The virtual registers that are live after the last of `instrs`. */
  readonly liveOut: LiveSet;
  /** Of the whole function. */
  readonly useDef: UseDef;
  /** Whether an earlier stage has scheduled this region, whether or not its order was kept. */
  readonly isReschedule: boolean;
  /** Node `n` is `instrs[n]`. */
  readonly instrs: readonly Instr[];
  /** One more node, after the others and in no order. It stands for the boundary and all that follows. */
  readonly exit: SUnit;
  /** Its items are `instrs`, then the boundary. */
  readonly dag: Dag<Instr | undefined>;
  /** The settings of the options of the strategy and its mutations. */
  readonly settings: Readonly<Record<string, Setting>>;
  /** What mutations found out about this graph, by their names, for explanations. */
  readonly notes: Map<string, unknown>;
  /** State that lasts for one function, by its owner's name. */
  readonly shared: Map<string, unknown>;
  /** -1 for an instruction outside the region. */
  nodeOf(instr: Instr): SUnit;
  /** The virtual register behind a data, anti or output edge, or -1. */
  virtualRegOf(edge: Edge): number;
  /** The physical register behind such an edge, or 0. */
  physRegOf(edge: Edge): PhysReg;
  /** Makes a group of nodes that the cluster heuristic keeps together. Each leaves any group that it was in. */
  addCluster(nodes: Iterable<SUnit>): void;
  /** The node's group, or -1. */
  clusterOf(node: SUnit): number;
}

/** Adds or adjusts edges of a region's graph before it is scheduled. It can't make an illegal order legal. */
export interface Mutation extends GraphMutation<RegionGraph> {
  /** They join the options of any strategy that lists the mutation, and their values are in the graph's `settings`. */
  readonly options?: Readonly<Record<string, OptionSpec>>;
  /** Replaces some of the target's rules in any strategy that lists the mutation. It is called once for each target. */
  rules?(target: Target): RuleOverrides;
}

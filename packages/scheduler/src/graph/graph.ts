import { type Dag, type Edge, EdgeKind, edgeKindName, type SUnit } from '@ms/dag';
import type { PhysReg } from '@ms/machine-model/internal';
import type { Liveness, LiveSet } from '@ms/regpressure';
import type { Code, Instr } from '@ms/targets';
import type { Phase, Region, RegionGraph, Setting, UseDef } from '../region.js';
import type { GraphOptions } from './graph-builder.js';

/** A graph of a region's instructions and then its boundary, which is the exit. */
export type RegionDag = Dag<Instr | undefined>;

/** The label of an edge on a virtual register. A physical register is its own label. */
export function virtualLabel(virtualReg: number): number {
  return ~virtualReg;
}

/** What the graphs of one function have in common. */
export interface GraphContext {
  readonly code: Code;
  readonly phase: Phase;
  readonly liveness: Liveness;
  readonly useDef: UseDef;
  readonly shared: Map<string, unknown>;
  readonly settings: Readonly<Record<string, Setting>>;
  liveOut(region: Region): LiveSet;
}

export class Graph implements RegionGraph {
  readonly code: Code;
  readonly phase: Phase;
  readonly liveness: Liveness | undefined;
  readonly shared: Map<string, unknown>;
  readonly settings: Readonly<Record<string, Setting>>;
  readonly instrs: readonly Instr[];
  readonly exit: SUnit;
  /** The edges below this id are true dependences; mutations added the rest. */
  readonly dependenceCount: number;
  /** The mutations that removed edges. */
  readonly removers: string[] = [];
  private nodes: Map<Instr, SUnit> | undefined = undefined;
  private clusters: Int32Array | undefined = undefined;
  private clusterCount = 0;
  private noted: Map<string, unknown> | undefined = undefined;

  constructor(
    private readonly context: GraphContext,
    readonly region: Region,
    readonly isReschedule: boolean,
    readonly dag: RegionDag,
    readonly options: GraphOptions,
  ) {
    this.code = context.code;
    this.phase = context.phase;
    this.liveness = context.phase === 'pre-ra' ? context.liveness : undefined;
    this.shared = context.shared;
    this.settings = context.settings;
    this.instrs = region.instrs;
    this.exit = region.instrs.length;
    this.dependenceCount = dag.edgeCount;
  }

  get useDef(): UseDef {
    return this.context.useDef;
  }

  get liveOut(): LiveSet {
    return this.context.liveOut(this.region);
  }

  get notes(): Map<string, unknown> {
    this.noted ??= new Map();
    return this.noted;
  }

  nodeOf(instr: Instr): SUnit {
    this.nodes ??= new Map(this.instrs.map((each, node) => [each, node]));
    return this.nodes.get(instr) ?? -1;
  }

  virtualRegOf(edge: Edge): number {
    const label = this.dag.label(edge);
    return label < 0 ? ~label : -1;
  }

  physRegOf(edge: Edge): PhysReg {
    return Math.max(0, this.dag.label(edge));
  }

  addCluster(nodes: Iterable<SUnit>): void {
    this.clusters ??= new Int32Array(this.dag.size).fill(-1);
    for (const node of nodes) this.clusters[node] = this.clusterCount;
    this.clusterCount++;
  }

  clusterOf(node: SUnit): number {
    return this.clusters === undefined || node < 0 ? -1 : this.clusters[node];
  }
}

/** An edge's kind and origin in words, such as `data edge on %5` or `cluster edge from load-cluster`. */
export function describeEdge(graph: RegionGraph, edge: Edge): string {
  const { dag, code } = graph;
  const name = `${edgeKindName(dag.kind(edge))} edge`;
  const origin = dag.origin(edge);
  if (origin !== undefined) return `${name} from ${origin}`;
  if (dag.kind(edge) > EdgeKind.output) return name;
  const virtualReg = graph.virtualRegOf(edge);
  return virtualReg >= 0
    ? `${name} on %${code.fn.virtualRegisters[virtualReg].name}`
    : `${name} on $${code.target.registers.name(graph.physRegOf(edge))}`;
}

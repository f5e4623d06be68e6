import type { SUnit } from '@ms/dag';
import type { Liveness, LiveSet } from '@ms/regpressure';
import { definesSubReg, normalizeFlags, repairUndefFlags } from '@ms/regpressure/internal';
import type { Code, Instr } from '@ms/targets';
import type { Direction } from '@ms/targets/internal';
import { mention } from '../check/problem.js';
import type { Edit } from '../edit.js';
import { Graph, type GraphContext } from '../graph/graph.js';
import { GraphBuilder, type GraphOptions } from '../graph/graph-builder.js';
import { addAssemblyEdges, WaitDependences } from '../graph/wait-dependences.js';
import type { Phase, Region, Setting, UseDef } from '../region.js';
import { Scratch } from '../scratch.js';
import { recomputeKillFlags } from './kill-flags.js';
import { Layout, type Position } from './layout.js';
import { findFault } from './order-check.js';
import type { RegionState } from './regions.js';
import { Relocations } from './relocations.js';
import { UnitRanges } from './unit-ranges.js';

/** The one way by which a function changes. It checks each edit, applies it, keeps the flags true, and lists it. */
export class Gate implements GraphContext {
  readonly edits: Edit[] = [];
  readonly layout: Layout;
  readonly relocations: Relocations;
  /** Undefined after allocation. */
  readonly units: UnitRanges | undefined;
  readonly shared = new Map<string, unknown>();
  private builder: GraphBuilder | undefined = undefined;
  private waits: WaitDependences | undefined = undefined;
  private readonly scratch = new Scratch();

  constructor(
    readonly code: Code,
    readonly phase: Phase,
    readonly settings: Readonly<Record<string, Setting>>,
    boundaries?: Uint8Array,
  ) {
    this.layout = new Layout(code, boundaries);
    this.relocations = new Relocations(this.layout);
    this.units = phase === 'pre-ra' ? new UnitRanges(code) : undefined;
    if (phase === 'pre-ra') normalizeFlags(this.liveness);
  }

  get liveness(): Liveness {
    return this.layout.liveness;
  }

  get useDef(): UseDef {
    return this.layout.useDef;
  }

  liveOut(region: Region): LiveSet {
    return this.layout.liveOut(region);
  }

  /** The dependences of the region as it stands. */
  graph(region: RegionState, options: GraphOptions): Graph {
    this.builder ??= new GraphBuilder(this.code, this.liveness.references.defCounts);
    const dag = this.builder.build(region, options);
    if (region.instrs[0]?.mir.assembly) addAssemblyEdges(dag, region.instrs);
    else if (!options.ignoresWaits) {
      this.waits ??= new WaitDependences(this.code);
      this.waits.addTo(dag, region.instrs);
    }
    return new Graph(this, region, region.wasScheduled, dag, options);
  }

  /**
   * Applies an order of the graph's nodes, or says what is wrong with it. `placed` is the end that it was built from;
   * undefined after the picking loop, which reports its own moves, since they affect the pressure that it sees.
   */
  reorder(graph: Graph, order: readonly SUnit[], placed: Direction | undefined): string | undefined {
    const region = this.layout.regions[graph.region.index];
    if (region.instrs !== graph.instrs || !this.layout.isIntact(region)) return 'changed the region while ordering it';
    const fault = findFault(graph, order, this.scratch.reset().zeros(graph.dag.size), () =>
      this.graph(region, { ...graph.options, hugeRegion: Infinity, ignoresExports: true }),
    );
    if (fault !== undefined) return fault;
    const instrs: Instr[] = [];
    for (let i = 0; i < order.length; i++) instrs.push(graph.instrs[order[i]]);
    this.arrange(region, instrs, placed, graph.options);
    return undefined;
  }

  /** Gives a region an order that it has had before, which the caller vouches for. */
  restore(region: RegionState, instrs: readonly Instr[], options: GraphOptions, placed: Direction | undefined): void {
    this.arrange(region, instrs, placed, { ...options, ignoresLanes: false });
  }

  /** `verb` is for the message if it can't. */
  move(instr: Instr, before: Instr, verb = 'moved'): void {
    this.layout.move(instr, this.admitMove(instr, before, verb));
  }

  /** The same as `move` for each in turn, in time that is linear for all together unless they bear on each other. */
  moveAll(instrs: readonly Instr[], goalOf: (instr: Instr, index: number) => Instr, verb = 'moved'): void {
    const { layout } = this;
    this.together((moves) => {
      for (const [index, instr] of instrs.entries()) {
        const before = goalOf(instr, index);
        if (moves.has(before) || this.relocations.dependsOnAny(instr, moves)) {
          layout.moveAll(moves);
          moves.clear();
        }
        moves.set(instr, this.admitMove(instr, before, verb));
      }
    });
  }

  copy(instr: Instr, region: RegionState): Instr {
    const { layout, relocations } = this;
    const fault = relocations.copyFault(instr, region);
    if (fault !== undefined) throw new Error(`${mention(instr)} can't be copied into region ${region.index}: ${fault}`);
    const copy = this.code.copies.add(instr, relocations.readersIn(instr, region));
    relocations.originals.set(copy, instr);
    layout.insert(copy, { block: region.block, index: region.start });
    this.forgetRegisters();
    this.edits.push({ kind: 'copy', instr, region, copy });
    return copy;
  }

  undo(instr: Instr): void {
    const { layout, relocations } = this;
    const home = this.admitUndo(instr);
    if (home !== undefined) {
      layout.move(instr, home);
      return;
    }
    relocations.originals.delete(instr);
    layout.remove(instr);
    this.code.copies.removeLatest();
    this.forgetRegisters();
  }

  /** The same as `undo` for each, in time that is linear for all together. None may be a copy. */
  undoMoves(instrs: readonly Instr[]): void {
    this.together((moves) => {
      for (const instr of instrs) moves.set(instr, this.admitUndo(instr) as Position);
    });
  }

  /** To be called after the last edit. */
  settleKillFlags(): void {
    if (this.units === undefined) recomputeKillFlags(this.code);
    else this.units.dropKillFlags();
  }

  private admitMove(instr: Instr, before: Instr, verb: string): Position {
    const { layout, relocations } = this;
    const to = layout.positionOf(before);
    const fault = relocations.moveFault(instr, to);
    if (fault !== undefined) throw new Error(`${mention(instr)} can't be ${verb}: ${fault}`);
    relocations.homes.set(instr, layout.regionHolding(instr) as RegionState);
    this.edits.push({ kind: 'move', instr, before });
    return to;
  }

  /** Where the instruction goes back to; undefined for a copy. */
  private admitUndo(instr: Instr): Position | undefined {
    const { relocations } = this;
    const fault = relocations.undoFault(instr);
    if (fault !== undefined) throw new Error(`${mention(instr)} ${fault}`);
    const home = relocations.homes.get(instr);
    relocations.homes.delete(instr);
    this.edits.push({ kind: 'undo', instr });
    return home && { block: home.block, index: home.end };
  }

  /** If one is refused, those before it are still made, as the list of edits says. */
  private together(admit: (moves: Map<Instr, Position>) => void): void {
    const moves = new Map<Instr, Position>();
    try {
      admit(moves);
    } finally {
      this.layout.moveAll(moves);
    }
  }

  private arrange(
    region: RegionState,
    instrs: readonly Instr[],
    placed: Direction | undefined,
    options: GraphOptions,
  ): void {
    // After a move it is worked out anew, which must happen while the flags still fit the order.
    const { liveness } = this;
    if (placed !== undefined) this.units?.noteReorder(region.instrs, instrs, placed);
    this.layout.reorder(region, instrs);
    this.edits.push({ kind: 'reorder', region, instrs, options });
    // Without lanes, the operands of each register have kept their order, and so their flags still hold.
    const mayBeWrong = this.phase === 'pre-ra' && this.code.target.tracksLanes && !options.ignoresLanes;
    if (mayBeWrong && definesSubReg(liveness, instrs)) {
      repairUndefFlags(liveness, instrs, this.layout.lanesAfter(region));
    }
  }

  private forgetRegisters(): void {
    this.layout.forgetUseDef();
    this.builder = undefined;
  }
}

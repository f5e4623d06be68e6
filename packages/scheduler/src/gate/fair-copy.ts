import { RegFlag } from '@ms/mir';
import type { ParsedFunction } from '@ms/mir/internal';
import type { Code, Instr } from '@ms/targets';
import type { Edit } from '../edit.js';
import type { GraphOptions } from '../graph/graph-builder.js';
import type { Phase } from '../region.js';
import { Gate } from './gate.js';
import { dropFalseKills } from './kill-flags.js';
import type { RegionState } from './regions.js';

/**
 * A second binding of a function, which no plug-in sees. Plug-ins work on objects that nothing stops them from writing
 * to, and could so mislead the gate there. So the edits are made again here, and it is this that gets written.
 */
export class FairCopy {
  private readonly inputCount: number;
  private readonly earlierOrders = new Map<RegionState, Set<string>>();
  private readonly copyNames = new Map<Instr, number>();

  constructor(readonly code: Code) {
    this.inputCount = code.instrs.length;
  }

  /** Makes the edits that were made to `draft`, and throws if one is refused. */
  repeat(edits: readonly Edit[], draft: Code, phase: Phase, boundaries: Uint8Array): void {
    const { code } = this;
    const gate = new Gate(code, phase, {}, boundaries);
    const { regions } = gate.layout;
    const own = ({ id }: Instr): Instr => code.instrs[id];
    for (let at = 0; at < edits.length; ) {
      const edit = edits[at];
      const instrs: Instr[] = [];
      const goals: Instr[] = [];
      // Moves that follow each other are made together, and so are their undoings.
      for (let next = edit; next?.kind === edit.kind; next = edits[++at]) {
        if (next.kind === 'move') goals.push(own(next.before));
        else if (next.kind !== 'undo' || next.instr.id >= this.inputCount) break;
        instrs.push(own(next.instr));
      }
      if (edit.kind === 'move') gate.moveAll(instrs, (_, index) => goals[index]);
      else if (edit.kind === 'reorder')
        this.reorder(gate, regions[edit.region.index], edit.instrs.map(own), edit.options);
      else if (edit.kind === 'copy') gate.copy(own(edit.instr), regions[edit.region.index]);
      else if (instrs.length > 0) gate.undoMoves(instrs);
      else gate.undo(own(edit.instr));
      if (instrs.length === 0) at++;
    }
    if (phase === 'post-ra') gate.settleKillFlags();
    else this.settleKillsLike(draft);
  }

  private reorder(gate: Gate, region: RegionState, instrs: readonly Instr[], given: GraphOptions): void {
    const options = {
      ignoresLanes: Boolean(given.ignoresLanes),
      ignoresWaits: Boolean(given.ignoresWaits),
      hugeRegion: Math.max(2, Number(given.hugeRegion) || 0),
    };
    const [before, after] = [region.instrs, instrs].map((order) => order.map((instr) => this.nameOf(instr)).join());
    // A revert goes back to an order from which the present one was reached, though its graph may not allow that.
    const earlier = this.earlierOrders.get(region) ?? new Set();
    this.earlierOrders.set(region, earlier.add(before));
    const isInside = (instr: Instr): boolean => gate.layout.regionHolding(instr) === region;
    const isComplete = instrs.length === region.instrs.length && instrs.every(isInside);
    if (earlier.has(after) && isComplete && !options.ignoresLanes) {
      gate.restore(region, instrs, options, undefined);
      return;
    }
    const graph = gate.graph(region, options);
    const fault = gate.reorder(graph, instrs.map(graph.nodeOf, graph), undefined);
    if (fault !== undefined) throw new Error(`it ${fault}`);
  }

  /** A copy's id is used again once it has been taken back. */
  private nameOf(instr: Instr): number {
    if (instr.id < this.inputCount) return instr.id;
    if (!this.copyNames.has(instr)) this.copyNames.set(instr, ~this.copyNames.size);
    return this.copyNames.get(instr) as number;
  }

  /**
   * Which kill flags LLVM drops depends on how it came by an order, which only the draft knows. Dropping one is always
   * right, and here any more go that a later read would make wrong.
   */
  private settleKillsLike(draft: Code): void {
    const { code } = this;
    const { flags } = code.mentions;
    const drafted = draft.mentions?.flags;
    const { count } = (code.fn as ParsedFunction).operands;
    for (let slot = 0; slot < count; slot++) if ((drafted?.[slot] & RegFlag.kill) === 0) flags[slot] &= ~RegFlag.kill;
    for (const region of this.earlierOrders.keys()) dropFalseKills(code, region.instrs);
  }
}

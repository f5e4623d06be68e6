import { RegFlag } from '@ms/mir';
import type { Block, Code, Instr } from '@ms/targets';
import type { WaveRules } from '@ms/targets/internal';
import { mention } from '../check/problem.js';
import type { Layout, Position } from './layout.js';

/** Why a value can't be computed at another place. */
export interface Objection {
  /** A clause that can follow "because". */
  readonly reason: string;
  /** It would be right for one thread alone. LLVM does not ask beyond that. */
  readonly isOfLanes: boolean;
}

/** The register that an instruction defines, if it is worth computing again and does nothing else; otherwise -1. */
export function cheapResult(code: Code, instr: Instr): number {
  const { start, reg, position, slot, flags } = code.mentions;
  const [first, end] = [start[instr.id], start[instr.id + 1]];
  if (first === end || position[first] !== 0 || reg[first] < 0 || instr.bundled.length > 0) return -1;
  let namesPhysical = false;
  for (let at = first; at < end; at++) {
    const isDef = (flags[slot[at]] & RegFlag.def) !== 0;
    if (isDef !== (at === first) || (at > first && reg[at] === reg[first])) return -1;
    namesPhysical ||= reg[at] < 0;
  }
  const isCheap = (instr.isCopy && !namesPhysical && end - first > 1) || code.target.isRematerializable(code, instr);
  return isCheap && !code.target.waves?.readsInactiveLanes(instr) ? reg[first] : -1;
}

function inputsOf({ operands }: Instr): number[] {
  const isRead = (flags: number): boolean => (flags & (RegFlag.def | RegFlag.undef)) === 0;
  return operands.flatMap(({ virtualReg, flags }) => (virtualReg >= 0 && isRead(flags) ? [virtualReg] : []));
}

/** The one rule for whether an instruction, or a copy of it, may stand in another place. */
export class MoveRule {
  private readonly reached = new Map<string, Set<number>>();
  private readonly divergent = new Map<Block, boolean>();

  constructor(private readonly layout: Layout) {}

  /** Undefined if `instr`, put at `to`, would give `readers` what they get now. They must follow `to` in its region. */
  objection(instr: Instr, to: Position, readers: readonly Instr[]): Objection | undefined {
    const { layout } = this;
    const { code } = layout;
    const result = cheapResult(code, instr);
    const object = (reason: string): Objection => ({ reason, isOfLanes: false });
    if (result < 0 || layout.regionHolding(instr) === undefined) return object('it is not cheap and free of effects');
    if (layout.useDef.writers(result).length > 1) return object('its register has another definition');
    const from = layout.positionOf(instr);
    const reason = this.pathFault(instr, from, to);
    if (reason !== undefined) return object(reason);

    const { waves } = code.target;
    if (waves === undefined || code.virtualRegs[result].file === 'sgpr') return undefined;
    const lanesFault = this.iterationFault(waves, instr, from, to) ?? this.maskFault(waves, instr, to, readers);
    return lanesFault === undefined ? undefined : { reason: lanesFault, isOfLanes: true };
  }

  private pathFault(instr: Instr, from: Position, to: Position): string | undefined {
    const { layout } = this;
    let above = to.index - 1;
    while (above >= 0 && to.block.instrs[above].isDebug) above--;
    if (above >= 0 && to.block.instrs[above].isTerminator) return 'it would stand between two terminators';
    const isWithinBlock = from.block === to.block;
    const crossed = isWithinBlock ? undefined : this.reach(to.block, 'predecessors', from.block);
    if (crossed === undefined ? to.index <= from.index : to.block.index === 0 || crossed.has(0)) {
      return 'the new place can be reached without passing the old one';
    }
    const isOnTheWay = (writer: Instr): boolean => {
      const block = layout.blockHolding(writer);
      if (crossed?.has(block.index)) return true;
      if (block !== from.block && block !== to.block) return false;
      const { index } = layout.positionOf(writer);
      const isAfterOrigin = block === from.block && index > from.index;
      const isBeforeGoal = block === to.block && index < to.index;
      return isWithinBlock ? isAfterOrigin && isBeforeGoal : isAfterOrigin || isBeforeGoal;
    };
    const writer = inputsOf(instr).flatMap(layout.useDef.writers).find(isOnTheWay);
    return writer && `${mention(writer)} changes its operand on the way`;
  }

  /** Lanes leave a divergent loop at different times, and a scalar keeps only the value that the last of them saw. */
  private iterationFault(waves: WaveRules, instr: Instr, from: Position, to: Position): string | undefined {
    const { layout } = this;
    const { blocks, virtualRegs } = layout.code;
    const scalars = inputsOf(instr).filter((reg) => virtualRegs[reg].file === 'sgpr');
    if (from.block === to.block || scalars.length === 0) return undefined;
    const onward = this.reach(from.block, 'successors', to.block);
    if (!onward.has(from.block.index)) return undefined;
    const backward = this.reach(from.block, 'predecessors', to.block);
    const isInLoop = ({ index }: Block): boolean => onward.has(index) && backward.has(index);
    const writer = scalars.flatMap(layout.useDef.writers).find((each) => isInLoop(layout.blockHolding(each)));
    if (writer === undefined || !blocks.some((block) => isInLoop(block) && this.diverges(waves, block)))
      return undefined;
    return `lanes that left the loop early would see what ${mention(writer)} wrote in a later iteration`;
  }

  private maskFault(waves: WaveRules, instr: Instr, to: Position, readers: readonly Instr[]): string | undefined {
    const reader = readers.find(waves.readsInactiveLanes);
    const change = reader && this.narrowing(waves, instr, to);
    return reader && change && `${mention(reader)} reads lanes that ${mention(change)} may have turned off`;
  }

  /** A change of the mask between `origin` and `to` that is not surely taken back. It walks up, over whole `if`s and loops. */
  private narrowing(waves: WaveRules, origin: Instr, to: Position): Instr | undefined {
    const { layout } = this;
    const { code } = layout;
    const entered = new Set<Block | Instr>();
    // Each walk starts just above its position, and knows the join that sent it there.
    const walks: [Position, Instr | undefined][] = [[to, undefined]];
    for (const [{ block, index }, join] of walks) {
      let at = index - 1;
      const isChange = (instr: Instr): boolean => layout.boundaries[instr.id] === 1 && waves.changesMask(instr);
      while (at >= 0 && block.instrs[at] !== origin && !isChange(block.instrs[at])) at--;
      if (at >= 0 && block.instrs[at] !== origin) {
        const change = block.instrs[at];
        const head = waves.rejoins(code, change, layout.useDef.writers);
        if (head === undefined) return change;
        const start = layout.positionOf(head);
        // The mask is the same throughout a region, whatever its order.
        const end = layout.regionHolding(head)?.end ?? start.index + 1;
        if (!entered.has(head)) walks.push([{ block: start.block, index: end }, change]);
        entered.add(head);
      } else if (at < 0) {
        // The origin lies inside what the join ended.
        if (block.index === 0) return join;
        for (const previous of block.predecessors.map((number) => code.blocks[number])) {
          if (!entered.has(previous)) walks.push([{ block: previous, index: previous.instrs.length }, join]);
          entered.add(previous);
        }
      }
    }
    return undefined;
  }

  private diverges(waves: WaveRules, block: Block): boolean {
    if (!this.divergent.has(block)) this.divergent.set(block, block.instrs.some(waves.changesMask));
    return this.divergent.get(block) === true;
  }

  /** The blocks that one or more steps from `start` lead to without entering `stop`. */
  private reach(start: Block, along: 'predecessors' | 'successors', stop: Block): Set<number> {
    const key = `${start.index} ${along} ${stop.index}`;
    let reached = this.reached.get(key);
    if (reached === undefined) {
      reached = new Set(start[along]);
      for (const index of reached) {
        if (index !== stop.index) for (const next of this.layout.code.blocks[index][along]) reached.add(next);
      }
      reached.delete(stop.index);
      this.reached.set(key, reached);
    }
    return reached;
  }
}

import { RegFlag } from '@ms/mir';
import type { Code, Instr } from '@ms/targets';
import type { WaveRules } from '@ms/targets/internal';
import { cached } from './effects.js';
import type { Slot } from './pairing.js';
import { mention } from './problem.js';
import type { PairWithEffects } from './step.js';

/** A boundary that changes the mask. `head` is where the mask had the lanes that it gets back, if that is known. */
interface Change {
  readonly head: Slot | undefined;
}

/** What a move of a vector instruction has to obey where threads run in step under a mask. */
export class LaneCheck {
  /** By block: for each of its boundaries in turn, what it does to the mask. */
  private readonly changes: (Change | undefined)[][];
  private readonly narrowedFrom = new Map<string, boolean[][]>();

  constructor(
    private readonly code: Code,
    private readonly waves: WaveRules,
    slots: readonly Slot[],
  ) {
    const writers = new Map<number, Instr[]>();
    for (const instr of code.instrs) {
      const defs = instr.operands.filter(({ flags }) => flags & RegFlag.def);
      for (const reg of new Set(defs.map(({ virtualReg }) => virtualReg)))
        cached(writers, reg, (): Instr[] => []).push(instr);
    }
    this.changes = code.blocks.map(() => []);
    for (const { instr, block } of slots.filter(({ isBoundary }) => isBoundary)) {
      const head = waves.rejoins(code, instr, (reg) => writers.get(reg) ?? []);
      this.changes[block].push(waves.changesMask(instr) ? { head: head && slots[head.id] } : undefined);
    }
  }

  /** `scalarWriters` define the operands of `move` that all lanes share. */
  objection(
    move: PairWithEffects,
    readers: readonly PairWithEffects[],
    scalarWriters: readonly PairWithEffects[],
  ): string | undefined {
    const { before: from, after: to } = move;
    if (this.waves.readsInactiveLanes(from.instr)) return 'it reads other lanes than its own';
    const reader = readers.find(({ before }) => this.waves.readsInactiveLanes(before.instr));
    if (
      reader &&
      cached(this.narrowedFrom, `${from.block} ${from.region}`, () => this.narrowed(from))[to.block][to.region]
    ) {
      return `${mention(reader.after.instr)} reads lanes that may be inactive there`;
    }
    if (scalarWriters.length === 0 || from.block === to.block) return undefined;
    const loop = this.loopAround(from.block, to.block);
    const writer = scalarWriters.find(({ before }) => loop.has(before.block));
    if (writer === undefined || ![...loop].some((block) => this.changes[block].some(Boolean))) return undefined;
    return `lanes that leave the loop early would see what ${mention(writer.after.instr)} writes in a later iteration`;
  }

  /** By block and region: whether the mask there may lack a lane that was active at `origin`. */
  private narrowed(origin: Slot): boolean[][] {
    const state = this.changes.map((changes) => new Array<boolean>(changes.length + 1).fill(false));
    const after = (slot: Slot): boolean => state[slot.block][slot.region + Number(slot.isBoundary)];
    for (let isSettled = false; !isSettled; ) {
      isSettled = true;
      for (const { index, predecessors } of this.code.blocks) {
        let isNarrowed = index === 0 || predecessors.some((previous) => state[previous].at(-1));
        for (let region = 0; region < state[index].length; region++) {
          if (index === origin.block && region === origin.region) isNarrowed = false;
          if (isNarrowed && !state[index][region]) isSettled = false;
          state[index][region] ||= isNarrowed;
          const change = this.changes[index][region];
          if (change !== undefined) isNarrowed = change.head === undefined || after(change.head);
        }
      }
    }
    return state;
  }

  /** The blocks on the cycles through `block` that avoid `outside`. */
  private loopAround(block: number, outside: number): Set<number> {
    const closure = (along: 'successors' | 'predecessors'): Set<number> => {
      const found = new Set(this.code.blocks[block][along]);
      found.delete(outside);
      for (const index of found)
        for (const next of this.code.blocks[index][along]) if (next !== outside) found.add(next);
      return found;
    };
    const above = closure('predecessors');
    return new Set([...closure('successors')].filter((index) => above.has(index)));
  }
}

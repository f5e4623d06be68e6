// Delta debugging (Zeller and Hildebrandt, 2002) over the cuts of one function.
import { Liveness } from '@ms/regpressure';
import type { Code } from '@ms/targets';
import { loopDepths } from '@ms/timing';
import { type Cut, readsOf } from './excerpt.js';

/** How many blocks are tried alone, with the stub and with all of the IR, which is slow to read. */
const BLOCKS_TRIED = { bare: 64, withIr: 8 };

/** Each block by itself, with what was live through it. The deepest in loops come first, and then the longest. */
function* loneBlocks(code: Code, whole: Cut): Generator<Cut> {
  const [depths, liveness, optional] = [loopDepths(code), new Liveness(code), new Set(whole.instrs)];
  const blocks = code.blocks
    .filter(({ instrs }) => instrs.length > 1)
    .sort((a, b) => depths[b.index] - depths[a.index] || b.instrs.length - a.instrs.length);
  for (const hasIr of [false, true]) {
    for (const block of blocks.slice(0, hasIr ? BLOCKS_TRIED.withIr : BLOCKS_TRIED.bare)) {
      const instrs = block.instrs.filter((instr) => optional.has(instr));
      yield { instrs, held: Array.from(liveness.liveOut(block).regs), shape: 'loops', hasIr };
    }
  }
}

/** Gives the smallest cut that it finds for which the condition holds. It must hold for `whole`. */
export async function shrink(code: Code, whole: Cut, holds: (cut: Cut) => Promise<boolean>): Promise<Cut> {
  let best = whole;
  const attempt = async (cut: Cut): Promise<boolean> => {
    const isGood = await holds(cut);
    if (isGood) best = cut;
    return isGood;
  };
  /** Tries to do without each half of a list, then each quarter, and so on down to each item. */
  async function thin(list: 'instrs' | 'held', without: (from: number, to: number) => Cut): Promise<void> {
    for (let size = best[list].length; size > 0; size = size > 1 ? Math.ceil(size / 2) : 0) {
      for (let to = best[list].length; to > 0; to -= size) await attempt(without(Math.max(0, to - size), to));
    }
  }
  const omit = (from: number, to: number): Cut => ({ ...best, instrs: best.instrs.toSpliced(from, to - from) });
  // Waves are lost only above some pressure, which the operands of what is left out can keep up.
  const omitHolding = (from: number, to: number): Cut => ({
    ...omit(from, to),
    held: [...new Set([...best.held, ...best.instrs.slice(from, to).flatMap(readsOf)])],
  });

  for (const cut of loneBlocks(code, whole)) if (await attempt(cut)) break;
  for (let before: Cut | undefined; before !== best; ) {
    before = best;
    if (best.hasIr) await attempt({ ...best, hasIr: false });
    if (best.shape !== 'line') await attempt({ ...best, shape: 'line' });
    if (best.shape === 'graph') await attempt({ ...best, shape: 'loops' });
    await thin('instrs', omit);
    if (best.shape !== 'graph') await thin('instrs', omitHolding);
    await thin('held', (from, to) => ({ ...best, held: best.held.toSpliced(from, to - from) }));
  }
  return best;
}

import type { Block, Code } from '@ms/targets';
import { findLoops } from '@ms/timing';

/** The trips that LLVM gives a loop without an exit. */
const ENDLESS_TRIPS = 4096;

/** The frequency of the entry. Results are whole numbers, so that blocks which run equally often tie. */
export const ENTRY_FREQUENCY = 2 ** 24;

function chancesOf({ successors, mir: { weights } }: Block): number[] {
  const total = weights.reduce((sum, weight) => sum + weight, 0);
  const isWeighted = total > 0 && weights.length === successors.length;
  return successors.map((_, at) => (isWeighted ? weights[at] / total : 1 / successors.length));
}

/** How often each block runs by the probabilities of the branches, after Wu and Larus (1994). */
export function blockFrequencies(code: Code): number[] {
  const { loops, order } = findLoops(code);
  const chances = code.blocks.map(chancesOf);
  const trips = new Map<number, number>();

  /** Lets the first block run once. Gives how often each runs, and how often the first is reached again. */
  function flow(blocks: readonly number[]): [runs: Map<number, number>, returns: number] {
    const arriving = new Map([[blocks[0], 1]]);
    const runs = new Map<number, number>();
    for (const block of blocks) {
      const own = (arriving.get(block) ?? 0) * (trips.get(block) ?? 1);
      runs.set(block, own);
      arriving.delete(block);
      for (const [at, next] of code.blocks[block].successors.entries()) {
        arriving.set(next, (arriving.get(next) ?? 0) + own * chances[block][at]);
      }
    }
    return [runs, arriving.get(blocks[0]) ?? 0];
  }

  for (const { header, blocks } of loops.toReversed()) {
    const leaving = 1 - flow(blocks)[1];
    trips.set(header, leaving > 1e-12 ? 1 / leaving : ENDLESS_TRIPS);
  }
  const [runs] = flow(order);
  return code.blocks.map(({ index }) => Math.round((runs.get(index) ?? 0) * ENTRY_FREQUENCY));
}

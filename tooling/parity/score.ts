import type { Line, Listing } from './listing.js';

/** How far two schedules of the same input agree. */
export interface Score {
  /** Blocks that either side reorders, and those of them with the same order on both. */
  blocks: number;
  sameBlocks: number;
  functions: number;
  /** With every block in the same order. */
  sameFunctions: number;
  /** Also with the same flags and occupancy. */
  identicalFunctions: number;
}

function emptyScore(): Score {
  return { blocks: 0, sameBlocks: 0, functions: 0, sameFunctions: 0, identicalFunctions: 0 };
}

export function agree(a: readonly Line[], b: readonly Line[], field: 'identity' | 'text'): boolean {
  return a.length === b.length && a.every((line, i) => line[field] === b[i][field]);
}

/** Without `ours`, because we failed, every block that llc reorders counts against us. */
export function score(
  inputs: readonly Listing[],
  references: readonly Listing[],
  ours?: readonly Listing[],
  comparesFlags = true,
): Score {
  const total = emptyScore();
  for (const [f, input] of inputs.entries()) {
    let same = ours !== undefined;
    let identical = ours?.[f].occupancy === references[f].occupancy;
    for (const [b, { lines }] of input.blocks.entries()) {
      const theirs = references[f].blocks[b].lines;
      const mine = ours?.[f].blocks[b].lines ?? lines;
      const matches = agree(theirs, mine, 'identity');
      same &&= matches;
      identical &&= !comparesFlags || agree(theirs, mine, 'text');
      if (matches && agree(lines, mine, 'identity')) continue;
      total.blocks++;
      if (matches) total.sameBlocks++;
    }
    total.functions++;
    if (same) total.sameFunctions++;
    if (same && identical) total.identicalFunctions++;
  }
  return total;
}

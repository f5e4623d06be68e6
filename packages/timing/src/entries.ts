// A loop that can be entered at several blocks looks like a nest, in which every trip count multiplies the others.
import type { AssemblyFunction } from '@ms/assembly/internal';

import { findLoops } from './loops.js';
import type { Program } from './program.js';

/** One pass mends the outermost such loop of each nest. */
const MOST_PASSES = 8;

/** Gives each such loop an empty header of its own, through which every way to any of its entries leads. */
export function withSingleEntries(program: Program, passes = MOST_PASSES): Program {
  const { loops, innermost, order } = findLoops(program);
  const entries = new Map(loops.map((loop) => [loop, new Set([loop.header])]));
  for (const block of order) {
    const around = new Set<unknown>();
    for (let loop = innermost[block]; loop; loop = loop.parent) around.add(loop);
    for (const next of program.blocks[block].successors)
      for (let loop = innermost[next]; loop && !around.has(loop); loop = loop.parent) entries.get(loop)?.add(next);
  }
  const headers = new Map<number, number>();
  const added: Program['blocks'][number][] = [];
  const mended = new Set<unknown>();
  for (const [loop, blocks] of entries) {
    if (mended.has(loop.parent)) mended.add(loop);
    if (blocks.size === 1 || mended.has(loop) || blocks.has(0)) continue;
    mended.add(loop);
    const successors = [...blocks].sort((a, b) => a - b);
    for (const block of blocks) headers.set(block, program.blocks.length + added.length);
    added.push({ line: program.blocks[successors[0]].line, ops: [], successors });
  }
  if (added.length === 0 || passes === 0) return program;
  const blocks = program.blocks.map((block) => ({
    ...block,
    successors: [...new Set(block.successors.map((next) => headers.get(next) ?? next))],
  }));
  const original = (from: number, to: number): number =>
    program.blocks[from]?.successors.findLast((next) => headers.get(next) === to) ?? to;
  const isJump: Program['isJump'] = (from, to, isBackEdge) => program.isJump(from, original(from, to), isBackEdge);
  const graph = { blocks: [...blocks, ...added] };
  return withSingleEntries({ ...program, ...graph, isJump, facts: program.facts?.over(graph) }, passes - 1);
}

/** The blocks of each loop of some assembly, in the order of its timing's loops. */
export function loopBlocksOf({ blocks }: AssemblyFunction): number[][] {
  const program = withSingleEntries({ blocks: blocks.map((block) => ({ ...block, ops: [] })), isJump: () => false });
  return findLoops(program).loops.map((loop) => loop.blocks.filter((block) => block < blocks.length));
}

// Which vector registers a block must leave as they are.
import { effectsOf, isVector, Special, type Subject, writes } from '@ms/assembly/internal';
import { registersIn } from './graph.js';

const EXEC = { first: Special.exec, count: 2 };

/**
 * By block, what may be read after it; undefined for one in which some lanes may be off. A write then keeps their old
 * value. The lanes are told from how compilers nest their masks, which is a guess: the proof has the last word.
 */
export function liveAfter({ flow: { blocks, successors } }: Subject): (ReadonlySet<number> | undefined)[] {
  let depth = 0;
  const summaries = blocks.map((block) => {
    const [used, killed] = [new Set<number>(), new Set<number>()];
    let isMasked = false;
    for (const instruction of block) {
      const { sources, results, opcode } = instruction;
      const keeps = depth > 0 || effectsOf(instruction).keepsResult;
      for (const register of registersIn([...sources, ...(keeps ? results : [])].filter(isVector)))
        if (!killed.has(register)) used.add(register);
      for (const register of registersIn(results)) killed.add(register);
      isMasked ||= depth > 0 || writes(instruction, EXEC);
      if (!writes(instruction, EXEC)) continue;
      if (/^s_and_saveexec|^v_cmpx/.test(opcode.name)) depth++;
      else if (/^s_(or|mov)_b64$/.test(opcode.name)) depth = Math.max(0, depth - 1);
    }
    return { used, killed, isMasked };
  });
  const after = blocks.map(() => new Set<number>());
  for (let grew = true; grew; ) {
    grew = false;
    for (let block = blocks.length - 1; block >= 0; block--) {
      const { size } = after[block];
      for (const next of successors[block]) {
        for (const register of summaries[next].used) after[block].add(register);
        for (const register of after[next]) if (!summaries[next].killed.has(register)) after[block].add(register);
      }
      grew ||= after[block].size > size;
    }
  }
  return after.map((live, block) => (summaries[block].isMasked ? undefined : live));
}

import { parseMir } from '@ms/mir';
import { bindFunction, loadTarget } from '../src/index.js';

export const triple = 'amdgcn-amd-amdhsa';

/** A function of one block. Its first instruction is on line 5. */
export function mirOf(...instrs) {
  return `---\nname: f\nbody: |\n  bb.0:\n${instrs.map((instr) => `    ${instr}\n`).join('')}...\n`;
}

export async function bindText(cpu, text, features = '') {
  return bindFunction(parseMir(text, { file: 'f.mir' }).functions[0], await loadTarget({ triple, cpu, features }));
}

export function bind(cpu, ...instrs) {
  return bindText(cpu, mirOf(...instrs));
}

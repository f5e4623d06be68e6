import { readdirSync, readFileSync } from 'node:fs';
import { parseMir, printInstr } from '../src/index.js';

const folder = new URL('../../../examples/', import.meta.url);

/** MIR that llc wrote for our own kernels, by file name. */
export const examples = Object.fromEntries(
  readdirSync(folder)
    .filter((name) => name.endsWith('.mir'))
    .map((name) => [name, readFileSync(new URL(name, folder), 'utf8')]),
);

export function indent(text, by = '  ') {
  return text.replace(/^(?=.)/gm, by);
}

/** A function `f`. Without `keys` or `ir`, its body starts on line 4. */
export function mirOf(body, { keys = '', ir = '' } = {}) {
  return `${ir && `--- |\n${indent(ir)}\n...\n`}---\nname: f\n${keys && `${keys}\n`}body: |\n${indent(body)}\n...\n`;
}

export function parseFunction(body, options) {
  return parseMir(mirOf(body, options), { file: 'f.mir' }).functions[0];
}

export function parseInstr(line, options) {
  return parseFunction(`bb.0:\n  ${line}`, options).blocks[0].instructions[0];
}

/** All that scheduling reads, without places in the text. */
export function meaningOf(module) {
  const instr = (it) => ({
    text: printInstr(it).split(/[ \r]*\n/),
    operands: it.operands.map((operand) => [operand.flags, ...Object.values(operand)].join()),
    accesses: it.memOperands.map((access) => [
      access.size,
      access.value?.name,
      access.value?.opcode,
      access.tbaa?.text,
    ]),
  });
  return module.functions.map((fn) => ({
    header: [fn.name, fn.triple, fn.callingConvention, fn.occupancy, [...fn.attributes], fn.properties],
    registers: fn.virtualRegisters,
    blocks: fn.blocks.map((block) => [block.successors, block.liveIns, block.instructions.map(instr)]),
  }));
}

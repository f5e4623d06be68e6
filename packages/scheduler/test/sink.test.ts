import { parseMir, printMir } from '@ms/mir';
import { loadTarget } from '@ms/targets';
import { expect, test } from 'vitest';
import { checkSchedule, schedule } from '../src/index.js';

const target = await loadTarget({ triple: 'amdgcn-amd-amdhsa', cpu: 'gfx90a' });
const mir = (lines) =>
  `---\nname: f\ntracksRegLiveness: true\nbody: |\n${lines.map((line) => `  ${line}\n`).join('')}...\n`;
const functionOf = (text) => parseMir(text, { file: 'f.mir' }).functions[0];

/** The results of each block, in order, after `act`; the checker must agree. */
function after(lines, act) {
  const module = parseMir(mir(lines), { file: 'f.mir' });
  const stages = [{ name: 'move', start: (run) => void act(run, run.code.instrs) }];
  schedule(module.functions[0], target, { apiVersion: 1, name: 'test', stages });
  const text = printMir(module);
  expect(checkSchedule(functionOf(mir(lines)), functionOf(text), target)).toEqual([]);
  return text.match(/bb\.\d:|%\d(?=:)/g).join(' ');
}

const CHAIN = [
  'bb.0:',
  '%0:vgpr_32 = V_MOV_B32_e32 7, implicit $exec',
  '%1:vgpr_32 = V_NOT_B32_e32 %0, implicit $exec',
  '%2:vgpr_32 = COPY %1',
  'bb.1:',
  '%3:vgpr_32 = V_NOT_B32_e32 %2, implicit $exec',
  '%4:vgpr_32 = V_XOR_B32_e32 %2, %3, implicit $exec',
  'S_ENDPGM 0, implicit %4',
];

test('a copy with two readers sinks, and then what it copies', () => {
  expect(after(CHAIN, (run, i) => [run.sink(i[2]), run.sink(i[1])])).toBe('bb.0: %0 bb.1: %1 %2 %3 %4');
});

test('a value cannot leave a reader behind, either way', () => {
  expect(() => after(CHAIN, (run, i) => run.sink(i[1]))).toThrow("can't be sunk");
  const sunk = (run, i) => [run.sink(i[2]), run.sink(i[1])];
  expect(() => after(CHAIN, (run, i) => [sunk(run, i), run.undoRematerialization(i[2])])).toThrow("can't go back");
  const undone = (run, i) => [sunk(run, i), run.undoRematerialization(i[1]), run.undoRematerialization(i[2])];
  expect(after(CHAIN, undone)).toBe('bb.0: %0 %1 %2 bb.1: %3 %4');
});

test('the checker refuses a sunk chain in the wrong order', () => {
  const swapped = [0, 1, 4, 3, 2, 5, 6, 7].map((i) => CHAIN[i]);
  expect(checkSchedule(functionOf(mir(CHAIN)), functionOf(mir(swapped)), target)[0].message).toMatch('reads %1 before');
});

const value = (source) => `%1:vgpr_32 = COPY ${source}`;
const vector = '%0:vgpr_32 = V_MOV_B32_e32 0, implicit $exec';
const scalar = '%0:sreg_32 = S_MOV_B32 0';
const use = 'S_NOP 0, implicit %1';
const repeat = (block) => `S_CBRANCH_EXECNZ %bb.${block}, implicit $exec`;
const END = 'S_ENDPGM 0';

test.each([
  ['into a loop', true, ['bb.0:', vector, value('%0'), 'bb.1:', use, repeat(1), 'bb.2:', END]],
  ['past a write of its operand', false, ['bb.0:', vector, value('%0'), vector, 'bb.1:', use, END]],
  ['into a loop that writes it', false, ['bb.0:', vector, value('%0'), 'bb.1:', use, vector, repeat(1), 'bb.2:', END]],
  ['out of a loop, from a vector', true, ['bb.0:', 'bb.1:', vector, value('%0'), repeat(1), 'bb.2:', use, END]],
  ['out of a loop, from a scalar', false, ['bb.0:', 'bb.1:', scalar, value('%0'), repeat(1), 'bb.2:', use, END]],
  ['to where a path avoids it', false, ['bb.0:', vector, repeat(2), 'bb.1:', value('%0'), 'bb.2:', use, END]],
  [
    'to a read of another lane',
    false,
    ['bb.0:', vector, value('%0'), 'bb.1:', '%2:sreg_32 = V_READLANE_B32 %1, 3', END],
  ],
])('sinking %s: %s', (_, isAllowed, lines) => {
  const sink = () => after(lines, (run, instrs) => run.sink(instrs.find(({ isCopy }) => isCopy)));
  if (isAllowed) expect(sink()).toMatch(/bb\.[12]: %1/);
  else expect(sink).toThrow("can't be sunk");
});

import { parseMir, printMir, RegFlag } from '@ms/mir';
import { expect, test } from 'vitest';
import { schedule } from '../src/index.js';
import { gfx900, mirOf, scheduled, strategyOf } from './support.js';

const SHADER = `
bb.0:
  liveins: $vgpr0_vgpr1, $vgpr2_vgpr3, $vgpr4
  %0:vreg_64 = COPY $vgpr0_vgpr1
  %1:vreg_64 = COPY $vgpr2_vgpr3
  %2:vgpr_32 = COPY $vgpr4
  GLOBAL_STORE_DWORD %0, %2, 0, 0, implicit $exec :: (store (s32), addrspace 1)
  EXP 0, %2, %2, %2, %2, -1, 0, 15, implicit $exec
  %3:vgpr_32 = GLOBAL_LOAD_DWORD %1, 0, 0, implicit $exec :: (load (s32), addrspace 1)
  S_ENDPGM 0, implicit %3`;

const staged = (act) => strategyOf({ stages: [{ name: 'mine', start: (run) => void act(run, run.code.blocks[0]) }] });
const assigning = (order) => staged((_, block) => (block.instrs = order.map((index) => block.instrs[index])));
const lines = scheduled(
  SHADER,
  staged(() => {}),
);
const freeExports = {
  apiVersion: 1,
  name: 'free-exports',
  apply: ({ dag }) => [...dag.succs(4)].forEach(dag.removeEdge, dag),
};
const LOAD_FIRST = [0, 1, 2, 5, 3, 4];

test.each([true, false])('a stage that assigns to a block is told to give an order (trusted: %s)', (trusted) => {
  const run = () => scheduled(SHADER, assigning([2, 1, 0, 3, 5, 4, 6]), { trusted });
  expect(run).toThrow(/stage 'mine' of strategy 'test' failed.*instrs of bb.0.*`order`/);
});

test('a load may pass an export, but not the store that it followed only through it', () => {
  const ordering = (order) => strategyOf({ mutations: [freeExports], order: () => order });
  expect(scheduled(SHADER, ordering([0, 1, 2, 3, 5, 4]))[4]).toMatch('GLOBAL_LOAD');
  expect(() => scheduled(SHADER, ordering(LOAD_FIRST), { trusted: true })).toThrow(
    /'test' put GLOBAL_LOAD_DWORD .* before GLOBAL_STORE_DWORD .* memory edge.*'free-exports'/,
  );
});

test.each([
  ['the facts of an instruction', ({ code }) => Object.assign(code.instrs[5], { isInvariantLoad: true })],
  ['its memory operand', ({ code }) => Object.assign(code.instrs[5].memOperands[0], { isInvariant: true })],
  ['its opcode', ({ code }) => Object.assign(code.instrs[5].desc, { mayLoad: false })],
])('a write to %s makes no order legal', (_, write) => {
  const module = parseMir(mirOf(SHADER));
  const strategy = staged((run) => [write(run), run.schedule(run.regions[0], { order: () => LOAD_FIRST })]);
  expect(() => schedule(module.functions[0], gfx900, strategy)).toThrow(/strategy 'test' (wrote to|failed)/);
  expect(printMir(module)).toBe(mirOf(SHADER));
});

test.each([false, true])('flags and MIR that a stage writes to never reach the output (dry run: %s)', (dryRun) => {
  const act = ({ code }, block) => {
    code.instrs[0].operands[0].flags |= RegFlag.dead;
    code.instrs[3].mir.operands[0].flags |= RegFlag.undef;
    block.mir.instructions.reverse();
  };
  expect(scheduled(SHADER, staged(act), { dryRun })).toEqual(lines);
});

test('a dead value keeps a name of its own once the values around it have changed sides', () => {
  const body = `
bb.0:
  %0:vreg_64 = IMPLICIT_DEF
  S_CBRANCH_SCC1 %bb.2, implicit undef $scc
bb.1:
  %1:vgpr_32 = COPY %0.sub1
  undef %0.sub0:vreg_64 = V_MOV_B32_e32 1, implicit $exec
  undef %0.sub0:vreg_64 = V_MOV_B32_e32 2, implicit $exec
bb.2:
  S_ENDPGM 0, implicit %0.sub0`;
  const text = scheduled(body, strategyOf({ order: () => [2, 1, 0] })).join('\n');
  expect(text).toMatch(/^%0.sub0.* 2, .*\ndead undef %2.sub0.* 1, /m);
});

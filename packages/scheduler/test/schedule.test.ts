import { parseMir, printMir } from '@ms/mir';
import { describe, expect, test } from 'vitest';
import { prefer, schedule } from '../src/index.js';
import { gfx900, mirOf, reversing, scheduled, strategyOf } from './support.js';

const THREE_MOVES = `
bb.0:
  %0:sreg_32 = S_MOV_B32 0
  %1:sreg_32 = S_MOV_B32 1
  %2:sreg_32 = S_MOV_B32 2
  S_ENDPGM 0, implicit %0, implicit %1, implicit %2`;
const constants = (lines) => lines.slice(0, -1).map((line) => Number(line.at(-1)));

describe('direction', () => {
  const middleFirst = strategyOf({ heuristics: [prefer('middle', ({ node }) => [1, 2, 0][node])] });

  test('the best node goes to whichever end is picking', () => {
    expect(constants(scheduled(THREE_MOVES, middleFirst, { direction: 'topdown' }))).toEqual([1, 0, 2]);
    expect(constants(scheduled(THREE_MOVES, middleFirst, { direction: 'bottomup' }))).toEqual([2, 0, 1]);
  });

  test("a subtarget's policy holds unless the strategy or the caller overrides it", () => {
    const topDown = {
      ...gfx900,
      regionPolicy: (...args) => ({ ...gfx900.regionPolicy(...args), direction: 'topdown' }),
    };
    const bottomUp = { ...middleFirst, direction: 'bottomup' };
    expect(constants(scheduled(THREE_MOVES, middleFirst, {}, topDown))).toEqual([1, 0, 2]);
    expect(constants(scheduled(THREE_MOVES, bottomUp, {}, topDown))).toEqual([2, 0, 1]);
    expect(constants(scheduled(THREE_MOVES, bottomUp, { direction: 'topdown' }))).toEqual([1, 0, 2]);
  });
});

describe('flags', () => {
  test('undef moves to whichever part of a register is now written first', () => {
    const body = `
bb.0:
  undef %0.sub0:vreg_64 = V_MOV_B32_e32 0, implicit $exec
  %0.sub1:vreg_64 = V_MOV_B32_e32 1, implicit $exec
  S_ENDPGM 0, implicit %0`;
    expect(scheduled(body, reversing).slice(0, 2)).toEqual([
      'undef %0.sub1:vreg_64 = V_MOV_B32_e32 1, implicit $exec',
      '%0.sub0:vreg_64 = V_MOV_B32_e32 0, implicit $exec',
    ]);
  });

  const twoReads = `
bb.0:
  liveins: $sgpr0
  $sgpr1 = S_MOV_B32 $sgpr0
  $sgpr2 = S_MOV_B32 killed $sgpr0
  S_ENDPGM 0`;

  test('after allocation, the kill goes to the read that is now last', () => {
    expect(scheduled(twoReads, reversing, { phase: 'post-ra' }).slice(0, 2)).toEqual([
      '$sgpr2 = S_MOV_B32 $sgpr0',
      '$sgpr1 = S_MOV_B32 killed $sgpr0',
    ]);
  });

  test('before it, the kill goes away', () => {
    expect(scheduled(twoReads, reversing).slice(0, 2)).toEqual([
      '$sgpr2 = S_MOV_B32 $sgpr0',
      '$sgpr1 = S_MOV_B32 $sgpr0',
    ]);
  });
});

test('a debug value stays behind the instruction that it followed', () => {
  const body = `
bb.0:
  DBG_VALUE 7, $noreg
  %0:sreg_32 = S_MOV_B32 0
  DBG_VALUE 8, $noreg
  %1:sreg_32 = S_MOV_B32 1
  S_ENDPGM 0, implicit %0, implicit %1`;
  expect(scheduled(body, reversing).slice(0, 4)).toEqual([
    'DBG_VALUE 7, $noreg',
    '%1:sreg_32 = S_MOV_B32 1',
    '%0:sreg_32 = S_MOV_B32 0',
    'DBG_VALUE 8, $noreg',
  ]);
});

describe('stages', () => {
  const LOAD_AND_USE = `
bb.0:
  %0:vgpr_32 = DS_READ_B32_gfx9 undef %9:vgpr_32, 0, 0, implicit $exec :: (load (s32), addrspace 3)
  %1:vgpr_32 = V_MOV_B32_e32 1, implicit $exec
  %2:vgpr_32 = V_MOV_B32_e32 %0, implicit $exec
  S_ENDPGM 0, implicit %1, implicit %2`;

  test('run their hooks in order, see both orders measured, and can revert', () => {
    const calls = [];
    const hooks = {
      startRegion: ({ index }) => calls.push(`start ${index}`) && { order: () => [1, 0, 2] },
      finishRegion: ({ metricsBefore, metricsAfter }) => calls.push(metricsBefore, metricsAfter) && 'it is longer',
      finish: () => calls.push('finish'),
    };
    const stages = [
      { name: 'skipped', start: () => undefined },
      { name: 'tried', start: () => hooks },
    ];
    const module = parseMir(mirOf(LOAD_AND_USE));
    const result = schedule(module.functions[0], gfx900, strategyOf({ stages }));
    // The read takes 5 cycles, of which the move fills one only if it comes second.
    expect(calls).toEqual(['start 0', { length: 6, bubbles: 3 }, { length: 7, bubbles: 4 }, 'finish']);
    expect(result.stages).toEqual([
      { name: 'skipped', scheduled: 0, reverted: 0 },
      { name: 'tried', scheduled: 1, reverted: 1 },
    ]);
    expect(printMir(module)).toBe(mirOf(LOAD_AND_USE));
  });

  test('a failure in a later stage leaves the function as it was', () => {
    const broken = { name: 'broken', start: () => ({ startRegion: () => ({ order: () => [0, 0, 0] }) }) };
    const module = parseMir(mirOf(THREE_MOVES));
    const strategy = { ...reversing, stages: [{ name: 'fine', start: () => ({}) }, broken] };
    expect(() => schedule(module.functions[0], gfx900, strategy)).toThrow('placed S_MOV_B32 (line 8) twice');
    expect(printMir(module)).toBe(mirOf(THREE_MOVES));
  });

  test('a mutation can remove a dependence, but no order may break it', () => {
    const careless = { apiVersion: 1, name: 'careless', apply: ({ dag }) => dag.removeEdge(dag.succs(0)[0]) };
    expect(() => scheduled(LOAD_AND_USE, { ...reversing, mutations: [careless] }, { direction: 'topdown' })).toThrow(
      "f.mir:6: in region 0 (bb.0) of f, strategy 'test' put V_MOV_B32_e32 (line 8) before DS_READ_B32_gfx9 (line 6), which breaks the data edge on %0",
    );
  });
});

describe('rematerialization', () => {
  const BODY = `
bb.0:
  %0:vgpr_32 = V_MOV_B32_e32 0, implicit $exec
  %1:vgpr_32 = V_MOV_B32_e32 1, implicit $exec
  %2:vgpr_32 = V_NOT_B32_e32 %1, implicit $exec
  %3:vgpr_32 = V_MOV_B32_e32 3, implicit $exec
  %4:vgpr_32 = V_NOT_B32_e32 %3, implicit $exec
  %5:vgpr_32 = V_MOV_B32_e32 5, implicit $exec
  %6:vgpr_32 = V_NOT_B32_e32 %5, implicit $exec
bb.1:
  %3:vgpr_32 = V_MOV_B32_e32 4, implicit $exec
  S_NOP 0, implicit %0, implicit %2, implicit %4, implicit %6
  S_ENDPGM 0, implicit %1, implicit %3`;
  const withRun = (start) =>
    scheduled(BODY, strategyOf({ stages: [{ name: 'move', start: (run) => void start(run) }] }));
  const results = (lines) => lines.map((line) => /^%(\d)/.exec(line)?.[1] ?? '-').join('');

  test('needs one user elsewhere, and inputs that are live and unchanged there', () => {
    let movable = [];
    withRun((run) => {
      movable = run.regions[0].instrs.map((instr) => run.rematerializationPoint(instr) !== undefined);
    });
    expect(movable).toEqual([true, false, true, false, false, false, false]);
  });

  test('moves to just before the user, and back to the end of the region', () => {
    const move = (run) => run.rematerialize(run.code.instrs[0]);
    expect(results(withRun(move))).toBe('12345630--');
    expect(results(withRun((run) => [move(run), run.undoRematerialization(run.code.instrs[0])]))).toBe('12345603--');
    expect(() => withRun((run) => run.rematerialize(run.code.instrs[4]))).toThrow("(line 10) can't be rematerialized");
  });
});

describe('refusals', () => {
  const options = { width: { description: '', default: 2, min: 1 }, eager: { description: '', default: false } };
  const stage = (name, mustBeLast) => ({ name, mustBeLast, start: () => undefined });
  test.each([
    [{ apiVersion: 2 }, {}, "strategy 'test' is written for API version 2"],
    [{ stages: [stage('end', true), stage('more')] }, {}, "the stage 'end' must be the last"],
    [
      { mutations: [() => ({})] },
      {},
      'mutations[0] must be an object with a name and the method apply; call the function',
    ],
    [{ phase: 'pre-ra' }, { phase: 'post-ra' }, 'works only before register allocation'],
    [{}, { phase: 'post-ra' }, 'f.mir:6: post-RA scheduling met a virtual register'],
    [{ options }, { settings: { depth: 1 } }, "has no option 'depth'; it has width, eager"],
    [{ options }, { settings: { width: '0' } }, "must be a number from 1, not '0'"],
    [{ options }, { settings: { eager: 'yes' } }, "must be true or false, not 'yes'"],
  ])('%j with %j', (fields, given, message) => {
    expect(() => scheduled(THREE_MOVES, { ...reversing, ...fields }, given)).toThrow(message);
  });
});

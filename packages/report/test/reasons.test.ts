import { describe, expect, test } from 'vitest';
import { explainInstructions, reportPage, summarize } from '../src/index.js';
import { formatInstruction, formatSummary } from '../src/internal.js';
import { LOAD_AND_ADD, SLOWEST_FIRST, traced } from './small.js';

const reasonsAt = (trace, line) => explainInstructions(trace, { line })[0];

describe('a pick', () => {
  test('names its rival, the heuristic and the two values', async () => {
    const load = reasonsAt(await traced(LOAD_AND_ADD), 7);
    expect(load).toMatchObject({ position: 1, inputPosition: 2, stage: 'schedule' });
    expect(load.pick).toMatchObject({
      step: 1,
      zone: 'top',
      rivals: [6],
      wins: [{ heuristic: 'slowest', loser: { line: 6 }, winnerValue: 80, loserValue: 1 }],
    });
    expect(formatInstruction(load)).toContain('line 6 (V_MOV_B32_e32), which lost to it on slowest: 80 against 1.');
  });

  test('that came late says what it lost to', async () => {
    const text = formatInstruction(reasonsAt(await traced(LOAD_AND_ADD), 6));
    expect(text).toContain("It was the zone's only choice.");
    expect(text).toContain('passed over in 1 pick, last for line 7 (GLOBAL_LOAD_DWORD) on slowest: 80 against 1.');
  });

  test('is put down to the closest rival', async () => {
    const second = '%3:vgpr_32 = GLOBAL_LOAD_DWORD $vgpr0_vgpr1, 4, 0, implicit $exec :: (load (s32), addrspace 1)';
    const { pick } = reasonsAt(await traced(LOAD_AND_ADD.toSpliced(2, 0, second)), 7);
    expect(pick.wins.map(({ heuristic, loser }) => `${heuristic} ${loser.line}`)).toEqual(['earliest 8', 'slowest 6']);
  });

  test('is not claimed for a boundary, or for an order made as a whole', async () => {
    const strategy = { apiVersion: 1, name: 'whole', order: () => [1, 0, 2, 3] };
    const trace = await traced(LOAD_AND_ADD, { strategy });
    expect(formatInstruction(reasonsAt(trace, 7))).toContain('ordered the region as a whole');
    expect(formatInstruction(reasonsAt(trace, 10))).toContain('boundary between regions');
  });
});

test('an edge comes from a register, an alias result or a mutation', async () => {
  const pin = { apiVersion: 1, name: 'pin', apply: ({ dag }) => dag.addEdge(0, 1) };
  const trace = await traced(LOAD_AND_ADD, { strategy: { ...SLOWEST_FIRST, mutations: [pin] } });
  expect(reasonsAt(trace, 7).after).toMatchObject([{ line: 6, origin: 'artificial edge from pin' }]);
  expect(explainInstructions(trace, { register: '%2' })[0].after[0]).toMatchObject({
    line: 7,
    origin: 'data edge on %1',
    latency: 80,
  });

  const store = (value) =>
    `GLOBAL_STORE_DWORD $vgpr0_vgpr1, ${value}, 0, 0, implicit $exec :: (store (s32), addrspace 1)`;
  const [edge] = reasonsAt(await traced([store('$vgpr2'), store('$vgpr3')]), 7).after;
  expect(edge).toMatchObject({ line: 6, kind: 'memory', origin: expect.stringMatching(/^memory edge: \w/) });
});

describe('a revert', () => {
  const keeps = { name: 'bold', start: () => ({}) };
  const reverts = {
    name: 'timid',
    start: () => ({ startRegion: () => ({ order: () => [1, 0, 2, 3] }), finishRegion: () => 'it looks risky' }),
  };

  test('gives its rule, and leaves the reasons of the order that stands', async () => {
    const trace = await traced(LOAD_AND_ADD, { strategy: { ...SLOWEST_FIRST, stages: [keeps, reverts] } });
    // The add issues 80 cycles after the load, and then the store: 83 cycles with the load second, 82 with it first.
    expect(summarize(trace).regions[0].attempts).toMatchObject([
      { stage: 'bold', before: { cycles: 83 }, after: { cycles: 82 } },
      { stage: 'timid', before: { cycles: 82 }, after: { cycles: 83 }, reverted: 'it looks risky' },
    ]);
    const text = formatInstruction(reasonsAt(trace, 7));
    expect(text).toContain('Stage bold placed it from the top, in pick 1');
    expect(text).toContain('The order of stage timid was reverted: it looks risky.');
  });

  test('of the only attempt leaves no pick', async () => {
    const trace = await traced(LOAD_AND_ADD, { strategy: { ...SLOWEST_FIRST, stages: [reverts] } });
    expect(reasonsAt(trace, 7)).toMatchObject({ position: 2, pick: undefined, stage: undefined });
  });
});

describe('the limiter', () => {
  // gfx900 has 256 VGPRs in steps of 4 for at most 10 waves, and 64 KiB of LDS for 4 SIMDs.
  const WIDE = [
    '%0:vreg_1024 = IMPLICIT_DEF',
    '%1:vgpr_32 = V_MOV_B32_e32 1, implicit $exec',
    '%2:vgpr_32 = V_MOV_B32_e32 2, implicit $exec',
    'S_ENDPGM 0, implicit %0, implicit %1, implicit %2',
  ];

  test('is the VGPRs, with what to shed and what is live', async () => {
    const summary = summarize(await traced(WIDE));
    // 34 round up to 36, which fit 7 times; 32 would fit 8 times.
    expect(summary.occupancy).toMatchObject({ waves: 7, limiter: 'vgprs', nextWave: { vgprs: 2 } });
    expect(summary.occupancy.peak).toMatchObject({
      registers: 34,
      groups: [
        { opcode: 'IMPLICIT_DEF', registers: 32, values: [{ name: '%0', definitions: [6], uses: [9] }] },
        { opcode: 'V_MOV_B32_e32', registers: 2 },
      ],
    });
    expect(formatSummary(summary)).toMatch(/VGPRs limit occupancy.*\n +For another wave, shed 2 VGPRs\./);
  });

  test('comes with a warning where the registers run out', async () => {
    // A workgroup of 1024 puts 4 waves on each SIMD, which leaves each 64 VGPRs.
    const body = ['%3:vreg_1024 = IMPLICIT_DEF', ...WIDE.with(3, `${WIDE[3]}, implicit %3`)];
    expect(formatSummary(summarize(await traced(body)))).toContain(
      'may use only 64 vector registers, so expect spills',
    );
    expect(formatSummary(summarize(await traced(WIDE)))).not.toContain('spills');
  });

  test('is LDS when one workgroup takes more than half of it', async () => {
    const text = formatSummary(summarize(await traced(WIDE, { info: '{ ldsSize: 40000 }' })));
    // One workgroup of 1024 is 16 waves, 4 on each SIMD. Two fit at 32768 bytes.
    expect(text).toContain('Occupancy: 4 waves');
    expect(text).toContain('LDS, not registers, limits occupancy: 40000 bytes for each workgroup of 1024.');
    expect(text).toContain('Registers would allow 7.');
    expect(text).toContain('shed 7232 bytes of LDS.');
  });
});

describe('the cycles', () => {
  test('go to a latency, along the critical path', async () => {
    expect(summarize(await traced(LOAD_AND_ADD)).regions[0]).toMatchObject({
      cycles: 82,
      lowerBound: 82,
      boundBy: 'critical-path',
      criticalPath: {
        steps: [
          { line: 7, cycle: 0 },
          { line: 8, cycle: 80 },
          { line: 9, cycle: 81 },
        ],
      },
      stalls: [{ cause: 'latency', on: 'GLOBAL_LOAD_DWORD', cycles: 78, worstLine: 8 }],
    });
  });

  test('go to a busy resource', async () => {
    // Each holds the matrix unit for 8 cycles, so they issue at 0, 8 and 16.
    const mfma = (n) =>
      `%${n}:areg_512 = V_MFMA_F32_16X16X1F32_e64 $vgpr0, $vgpr1, 0, 0, 0, 0, implicit $mode, implicit $exec`;
    const [region] = summarize(await traced([0, 1, 2].map(mfma), { cpu: 'gfx908' })).regions;
    expect(region).toMatchObject({ lowerBound: 17, boundBy: 'resource', interleave: 'MMM' });
    expect(region.resources[0]).toEqual({ name: 'HWXDL', cycles: 24 });
    expect(region.stalls[0]).toMatchObject({ cause: 'resource', on: 'HWXDL', cycles: 14 });
  });
});

test('a rematerialized instruction says which stage moved it, and may leave a region empty', async () => {
  const sink = { name: 'sink', start: (run) => void run.rematerialize(run.code.instrs[0]) };
  const body = [
    '%0:vgpr_32 = V_MOV_B32_e32 1, implicit $exec',
    'SCHED_BARRIER 0',
    'GLOBAL_STORE_DWORD $vgpr0_vgpr1, %0, 0, 0, implicit $exec',
    'S_ENDPGM 0',
  ];
  const trace = await traced(body, { strategy: { ...SLOWEST_FIRST, stages: [sink] } });
  expect(formatInstruction(reasonsAt(trace, 6))).toContain('Stage sink moved it from region 1 to its reader.');
  expect(formatSummary(summarize(trace), { topics: ['stages', 'cycles'] })).toContain('left region 1 for 0');
  expect(reportPage([trace], 'f.mir')).toContain('Stage sink moved it');
});

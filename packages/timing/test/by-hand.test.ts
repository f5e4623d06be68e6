// Loops whose clocks follow by hand from the sources that docs/accuracy.md lists. Each is given as a bare body.
import { describe, expect, test } from 'vitest';
import { timeAssembly } from '../src/index.js';

const times = (count, line) => Array.from({ length: count }, (_, i) => (typeof line === 'function' ? line(i) : line));
const loopOf = (cpu, lines, options) =>
  timeAssembly(lines.flat(2).join('\n'), { cpu, waves: 1, lds: 0, ...options }).functions[0].loops[0];
const clocksOf = (...args) => loopOf(...args).clocks;

const adds = (count) => times(count, (i) => `v_add_f32 v${100 + i}, v1, v2`);
const scalars = (count) => times(count, (i) => `s_add_i32 s${10 + i}, s1, s2`);
const mfma = (shape) => `v_mfma_${shape} v[0:15], v[20:21], v[22:23], v[0:15]`;
const wmma = (shape) => (i) => `v_wmma_${shape} v[${8 * i}:${8 * i + 7}], v[80:87], v[88:95], v[${8 * i}:${8 * i + 7}]`;
const READ = 'ds_read_b128 v[40:43], v60';
const LOAD = 'global_load_dword v50, v[62:63], off';
const SCALAR_LOAD = 's_load_dword s20, s[0:1], 0x0';

describe.each(['gfx90a', 'gfx942', 'gfx950'])('issue on %s', (cpu) => {
  test('a wave issues once in 4 clocks, whatever the class', () => {
    expect(clocksOf(cpu, [adds(4), scalars(4)])).toBe(32);
  });

  test('classes overlap across waves', () => {
    expect(clocksOf(cpu, [adds(4), scalars(4)], { waves: 2 })).toBe(16);
    expect(clocksOf(cpu, adds(8), { waves: 2 })).toBe(32);
  });

  test('a transcendental holds the vector unit for 16, or on gfx950 for 8', () => {
    expect(clocksOf(cpu, times(4, 'v_exp_f32 v3, v1'))).toBe(cpu === 'gfx950' ? 32 : 64);
  });

  test('s_nop N is N + 1 slots', () => {
    expect(loopOf(cpu, [adds(1), 's_nop 6'])).toMatchObject({ clocks: 32, floor: 4, stalls: { 'wait-states': 28 } });
  });
});

describe.each(['gfx1030', 'gfx1100', 'gfx1201'])('issue on %s', (cpu) => {
  test.each([
    ['independent instructions take a clock each', adds(10), 10],
    ['a vector result comes after 5', times(4, 'v_add_f32 v0, v0, v1'), 20],
    ['a 64-bit one after 6', times(4, 'v_lshlrev_b64 v[0:1], 1, v[0:1]'), 24],
    ['a quarter-rate one after 8', times(4, 'v_mul_lo_u32 v0, v0, v1'), 32],
    ['a transcendental one after 10', times(4, 'v_exp_f32 v0, v0'), 40],
    ['a scalar one after 2', times(4, 's_add_i32 s0, s0, s1'), 8],
    [
      'a transcendental holds its own unit for 4, beside other work',
      times(3, () => ['v_exp_f32 v3, v1', ...adds(3)]),
      12,
    ],
    ['three sources in one bank take a clock more', times(8, (i) => `v_fma_f32 v${100 + i}, v0, v4, v8`), 16],
    ['and in two banks do not', times(8, (i) => `v_fma_f32 v${100 + i}, v0, v4, v9`), 8],
  ])('%s', (_, lines, clocks) => {
    expect(clocksOf(cpu, lines)).toBe(clocks);
  });

  test('five waves hide the latency of a chain', () => {
    expect(clocksOf(cpu, times(4, 'v_add_f32 v0, v0, v1'), { waves: 5 })).toBe(4);
  });

  test('a wave of 64 lanes runs each vector instruction twice, but from gfx11 not the common ones', () => {
    const wave64 = { features: '+wavefrontsize64' };
    expect(clocksOf(cpu, adds(10), wave64)).toBe(cpu === 'gfx1030' ? 20 : 10);
    expect(
      clocksOf(
        cpu,
        times(10, (i) => `v_ffbh_u32 v${100 + i}, v1`),
        wave64,
      ),
    ).toBe(20);
  });
});

test.each(['gfx1100', 'gfx1201'])('on %s a dual instruction takes one clock', (cpu) => {
  const dual = (i) => `v_dual_add_f32 v${100 + 2 * i}, v0, v1 :: v_dual_mul_f32 v${101 + 2 * i}, v2, v3`;
  expect(clocksOf(cpu, times(8, dual))).toBe(8);
});

describe('the matrix pipe', () => {
  test.each([
    ['gfx90a', 'f32_32x32x8f16', 64, 60],
    ['gfx90a', 'f32_16x16x16f16', 32, 28],
    ['gfx942', 'f32_32x32x8_f16', 32, 28],
    ['gfx942', 'f32_16x16x16_f16', 16, 12],
    ['gfx942', 'f32_16x16x4_f32', 32, 0],
    ['gfx942', 'f64_16x16x4_f64', 32, 0],
    ['gfx950', 'f32_32x32x16_f16', 32, 24],
  ])('on %s takes %s for %i clocks, of which %i are free for other vector work', (cpu, shape, clocks, free) => {
    expect(loopOf(cpu, [mfma(shape), adds(free / 4)])).toMatchObject({ clocks, floor: clocks, matrixUse: 1 });
    expect(clocksOf(cpu, [mfma(shape), adds(free / 4 + 1)])).toBe(clocks + 4);
  });

  test.each([
    ['gfx1100', 'f32_16x16x16_f16', 32],
    ['gfx1201', 'f32_16x16x16_f16', 16],
    ['gfx1201', 'i32_16x16x16_iu8', 8],
  ])('on %s takes %s for %i clocks, with nothing beside it', (cpu, shape, clocks) => {
    expect(clocksOf(cpu, [times(4, wmma(shape)), adds(3)])).toBe(4 * clocks + 3);
  });

  test('on gfx950 a packed instruction starts 12 clocks after its end', () => {
    expect(clocksOf('gfx950', [mfma('f32_32x32x16_f16'), 'v_pk_add_f32 v[30:31], v[32:33], v[34:35]'])).toBe(
      32 + 12 + 4,
    );
  });

  test('is shared by the waves', () => {
    expect(clocksOf('gfx942', times(4, mfma('f32_32x32x8_f16')), { waves: 4 })).toBe(128);
  });
});

describe('the LDS', () => {
  test.each([
    ['gfx90a', 1, 32],
    ['gfx942', 1, 32],
    ['gfx942', 4, 128],
    ['gfx950', 1, 16],
    ['gfx950', 2, 32],
    // Two SIMDs share 128 bytes a clock, and a wave reads 512.
    ['gfx1030', 1, 8],
    ['gfx1100', 1, 8],
  ])('on %s with %i-way conflicts serves a 128-bit read in %i clocks', (cpu, bankConflicts, clocks) => {
    expect(loopOf(cpu, times(8, READ), { bankConflicts })).toMatchObject({ clocks: 8 * clocks, busiestUnit: 'lds' });
  });

  test('holds up a wave that fills its queue, so that spreading reads among MFMAs pays', () => {
    const matrix = mfma('f32_32x32x8_f16');
    expect(
      clocksOf(
        'gfx942',
        times(16, () => [READ, matrix]),
      ),
    ).toBe(16 * 32);
    // The last read issues when the 12th has been served. The first has issued behind the last MFMA, 4 clocks into it.
    const burst = loopOf('gfx942', [times(16, READ), times(16, matrix)]);
    expect(burst.clocks).toBe(12 * 32 + 4 + 15 * 32 + 4);
    expect(burst.stalls['lds-queue']).toBe(12 * 32 - 15 * 4);
  });

  test('on gfx950 answers a read in 64 clocks, and the wait takes a slot', () => {
    expect(clocksOf('gfx950', [READ, 's_waitcnt lgkmcnt(0)'])).toBe(68);
  });
});

describe('memory', () => {
  test('gives each SIMD a 128-bit load in 64 clocks', () => {
    expect(clocksOf('gfx942', times(8, 'global_load_dwordx4 v[50:53], v[62:63], off'), { l1Hits: 1 })).toBe(8 * 64);
  });

  // A load of 32 bits is served in 16 clocks on CDNA and in 4 on RDNA. A CDNA wave goes on at a multiple of 4.
  test.each([
    ['gfx90a', { l1Hits: 1 }, 16 + 128 + 4],
    ['gfx90a', { l2Hits: 1 }, 16 + 240 + 4],
    ['gfx90a', { l2Hits: 0 }, 16 + 616 + 4],
    ['gfx90a', { hardware: { l2Latency: 100, memoryLatency: 300 } }, 16 + 200 + 4],
    ['gfx1030', { l1Hits: 1 }, 4 + 73 + 1],
  ])('on %s with %j answers in %i', (cpu, options, clocks) => {
    const { waits, ...loop } = loopOf(cpu, [LOAD, 's_waitcnt vmcnt(0)'], options);
    expect(loop.clocks).toBe(clocks);
    expect(waits[0]).toMatchObject({ line: 2, cause: 'memory', on: { line: 1 } });
  });

  test('four waves wait at the same time', () => {
    expect(clocksOf('gfx90a', [LOAD, 's_waitcnt vmcnt(0)'], { l2Hits: 1, waves: 4 })).toBe(260 / 4);
  });
});

describe('counters', () => {
  const STORE = 'global_store_dword v[62:63], v50, off';
  const near = { l2Hits: 1 };
  const waits = (cpu, lines) => Object.keys(loopOf(cpu, lines, near).stalls)[0];

  test('a wait for all but one lets a load stay in flight for an iteration', () => {
    expect(clocksOf('gfx90a', [LOAD, 's_waitcnt vmcnt(1)'], near)).toBe(260 / 2);
  });

  test('a store counts on vmcnt up to gfx9, and on vscnt from gfx10', () => {
    expect(clocksOf('gfx942', [STORE, 's_waitcnt vmcnt(0)'], near)).toBe(260);
    expect(clocksOf('gfx1100', [STORE, 's_waitcnt vmcnt(0)', adds(20)], near)).toBeLessThan(25);
    expect(clocksOf('gfx1100', [STORE, 's_waitcnt_vscnt null, 0x0'], near)).toBe(4 + 208 + 1);
  });

  test('scalar loads share a counter with the LDS until gfx12', () => {
    expect(waits('gfx1100', [SCALAR_LOAD, 's_waitcnt lgkmcnt(0)'])).toBe('scalar-memory');
    expect(waits('gfx1201', [SCALAR_LOAD, 's_wait_dscnt 0x0', adds(8)])).toBeUndefined();
    expect(waits('gfx1201', [SCALAR_LOAD, 's_wait_kmcnt 0x0'])).toBe('scalar-memory');
  });

  test.each([
    [LOAD, 's_wait_loadcnt 0x0', 'memory'],
    [LOAD, 's_wait_storecnt 0x0', undefined],
    [STORE, 's_wait_storecnt_dscnt 0x0', 'memory'],
    ['ds_load_b32 v40, v60', 's_wait_loadcnt_dscnt 0x100', 'lds'],
    ['image_sample v[0:3], v[4:5], s[0:7], s[8:11] dmask:0xf', 's_wait_samplecnt 0x0', 'memory'],
  ])('on gfx1201, %s and %s', (access, wait, cause) => {
    const { stalls } = loopOf('gfx1201', [access, wait, adds(30)], near);
    expect(['memory', 'lds'].find((each) => each in stalls)).toBe(cause);
  });

  test('a flat access counts on both', () => {
    expect(clocksOf('gfx942', ['flat_load_dword v50, v[62:63]', 's_waitcnt lgkmcnt(0)'], near)).toBe(260);
  });

  test('at most 15 accesses are in flight on lgkmcnt', () => {
    expect(clocksOf('gfx942', times(15, SCALAR_LOAD), { hardware: { scalarLoadLatency: 400 } })).toBe(400);
  });
});

describe('barriers', () => {
  const phases = [adds(25), 's_barrier', scalars(25), 's_barrier'];
  const free = { waves: 2, hardware: { barrierClocks: 0 } };

  test('keep the waves of one workgroup in the same phase', () => {
    // Both waves use one port at a time, for 50 slots in each phase.
    expect(clocksOf('gfx942', phases, { ...free, workgroupSize: 512 })).toBe((2 * 50 * 4) / 2);
  });

  test('let those of two workgroups overlap', () => {
    expect(clocksOf('gfx942', phases, { ...free, workgroupSize: 256 })).toBe((52 * 4) / 2);
  });

  test('on gfx12 hide their time behind what comes between the signal and the wait', () => {
    const [signal, wait] = ['s_barrier_signal -1', 's_barrier_wait -1'];
    expect(clocksOf('gfx1201', [signal, adds(30), wait])).toBe(32);
    expect(clocksOf('gfx1201', [signal, wait, adds(30)])).toBe(21 + 30);
  });
});

test('a wave of higher priority gets the vector unit first', () => {
  const waitOfMultiplies = (priority) => {
    const lines = [`s_setprio ${priority}`, times(4, 'v_mul_f32 v3, v1, v2'), 's_setprio 0', adds(40)];
    const { timeline } = loopOf('gfx942', lines, { waves: 2, timeline: true });
    return timeline.reduce((sum, { stall, text, clocks }) => sum + (stall && text.startsWith('v_mul') ? clocks : 0), 0);
  };
  expect(waitOfMultiplies(3)).toBe(0);
  expect(waitOfMultiplies(0)).toBeGreaterThan(100);
});

test.each([
  ['s_mov_b32 s0, 0', 's_add_i32 s0, s0, 1', 's_cmp_lg_u32 s0, 7', 7],
  ['s_mov_b32 s0, 0', 's_add_i32 s0, s0, 4', 's_cmp_lg_u32 s0, 0xc3500', 200_000],
  ['s_mov_b32 s0, 0', 's_add_i32 s0, s0, 3', 's_cmp_lt_i32 s0, 1000000', 333_334],
  ['s_mov_b32 s0, 70000', 's_add_i32 s0, s0, -1', 's_cmp_lg_u32 s0, 0', 70_000],
  ['s_mov_b32 s0, 0\ns_mov_b32 s1, 90000', 's_add_i32 s0, s0, 1', 's_cmp_le_u32 s0, s1', 90_001],
])('%s; %s; %s repeats %i times', (start, step, test, trips) => {
  const loop = loopOf('gfx942', [start, '.L:', step, test, 's_cbranch_scc1 .L', 's_endpgm']);
  expect(loop).toMatchObject({ trips, tripsFrom: 'code' });
});

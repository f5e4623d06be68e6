// A trace written by hand: one wave runs a loop 100 times, and waits 1,000 clocks for its load each time.
import { describe, expect, test } from 'vitest';
import { readThreadTrace, timeAssembly, timeTrace } from '../src/index.js';

const ADDS = Array.from({ length: 50 }, (_, i) => `v_add_f32_e32 v${10 + i}, v1, v1`);
const LOAD = 'global_load_dword v0, v[2:3], off sc0';
const WAIT = 's_waitcnt vmcnt(0)';
const USE = 'v_add_f32_e32 v4, v4, v0';

/** Text, hits, and the clocks of each. The branch goes back over 55 words, of which the load has two. */
const ROWS = [
  ['; kernel', 0, 0],
  ['s_mov_b32 s0, s1', 1, 4],
  [LOAD, 100, 4],
  [WAIT, 100, 1000],
  [USE, 100, 4],
  ...ADDS.map((text) => [text, 100, 4]),
  [`s_cbranch_scc1 ${2 ** 16 - 55}`, 100, 16],
  ['s_endpgm', 1, 4],
];
const MEASURED = 4 + 1000 + 51 * 4 + 16;

const addressOf = (at) => 4096 + 4 * Math.max(0, at - 1) + (at > 2 ? 4 : 0);
const sourceOf = (text) => (text === LOAD ? '/src/k.hip:7' : '');
const cells = ROWS.map(([text, hits, clocks], at) => [text, sourceOf(text), addressOf(at), hits, hits * clocks]);
const JSON_TEXT = JSON.stringify({
  code: cells.map(([text, source, address, hits, clocks], at) => [text, 0, at, source, 1, address, hits, clocks, 0, 0]),
});
const CSV = [
  '"CodeObj","Vaddr","Instruction","Hitcount","Latency","Stall","Idle","Source"',
  ...cells.map(([text, source, address, hits, clocks]) => `1,${address},"${text}",${hits},${clocks},0,0,"${source}"`),
].join('\n');
const filenames = (waves) =>
  JSON.stringify({
    wave_filenames: {
      0: { 0: Object.fromEntries(waves.map((life, slot) => [slot, { 0: [`w${slot}.json`, ...life] }])) },
    },
  });

const timed = (text, options) => timeTrace(readThreadTrace(text, { file: 't' }), { waves: 1, ...options });

describe.each([
  ['code.json', JSON_TEXT],
  ['CSV', CSV],
  ['CSV as Windows saves it', `${CSV.replaceAll('\n', '\r\n')}\r\n`],
])('%s', (_, text) => {
  test('has the loop as measured, and says where the estimate parts from it', () => {
    const [loop] = timed(text).functions[0].loops;
    expect(loop).toMatchObject({ line: 3, measured: MEASURED, measuredTrips: 100, measuredStalls: { memory: 996 } });
    expect(loop.clocks).toBeLessThan(0.7 * MEASURED);
    expect(loop.fitted / MEASURED).toBeCloseTo(1, 1);
    expect(loop.measuredWaits[0]).toMatchObject({ line: 4, text: WAIT, cause: 'memory', measured: 996 });
  });
});

test.each([
  [[[0, 1000]], 1],
  [
    [
      [0, 1000],
      [10, 1010],
    ],
    2,
  ],
  [
    [
      [0, 1000],
      [1000, 2000],
    ],
    1,
  ],
])('waves that live at %j are %i on the SIMD, and share its clocks', (lives, waves) => {
  const beside = (name) => (name === 'filenames.json' ? filenames(lives) : undefined);
  const [fn] = timeTrace(readThreadTrace(JSON_TEXT, { beside })).functions;
  expect([fn.waves, fn.loops[0].measured]).toEqual([waves, MEASURED / waves]);
});

describe('a fit that is lent', () => {
  const version = (body) => ['kernel:', '.L:', ...body, 's_cbranch_scc1 .L', 's_endpgm'].join('\n');
  const lent = (body, cpu = 'gfx942') =>
    timeAssembly(version(body), { cpu, waves: 1, measured: timed(JSON_TEXT).fits }).functions[0];

  test('foresees that 50 additions hide 200 clocks of the load, and gives the trips', () => {
    const fn = lent([LOAD, ...ADDS, WAIT, USE]);
    expect(fn.loops[0].clocks / (MEASURED - 200)).toBeCloseTo(1, 1);
    expect(fn).toMatchObject({ lent: { byInstruction: 1, unmatched: [] }, loops: [{ trips: 100 }] });
  });

  test('names the accesses that the trace lacks', () => {
    expect(lent([LOAD, 'global_load_dwordx2 v[6:7], v[2:3], off', WAIT, USE]).lent.unmatched).toEqual([4]);
  });

  test('is refused for another processor', () => {
    expect(() => lent([USE], 'gfx90a')).toThrow('t is a trace of gfx942, but <assembly> is for gfx90a');
  });
});

test.each([
  [JSON_TEXT.slice(0, 500), /^t: this is not valid JSON/],
  ['{"code": [["s_nop 0"]]}', /^t: row 1: this is no instruction/],
  ['{"code": []}', /^t: no wave ran/],
  [CSV.replace(',100,', ',many,'), /^t:4: this is no instruction/],
  [CSV.replace('Latency', 'Time'), /^t:1: a thread trace has the columns/],
])('a damaged trace is refused (%#)', (text, message) => {
  expect(() => readThreadTrace(text, { file: 't' })).toThrow(message);
});

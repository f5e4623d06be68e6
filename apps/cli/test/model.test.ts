import { expect, test } from 'vitest';
import { ms, scratch } from './run.js';

const WREN = ['--model', 'examples/models/wren.ts'];
const opcodesOf = (mir) => [...mir.matchAll(/^ {4}(?:%\S+ = )?([A-Z]\w*)/gm)].map(([, opcode]) => opcode);

test('ms model shows an opcode, as the model changes it', () => {
  const latency = (...args) => {
    const { stdout } = ms(['model', '--mcpu', 'gfx90a', 'GLOBAL_LOAD_DWORD', '--json', ...args]);
    return JSON.parse(stdout).opcodes[0].variants[0].timing.latencies;
  };
  expect([latency(), latency('--model', 'examples/models/slow-loads.ts')]).toEqual([[80], [400]]);
});

test('an invented processor starts its long division early, and the result passes ms check', () => {
  const output = `${scratch()}/out.mir`;
  const { stdout } = ms(['schedule', 'examples/models/wren.mir', ...WREN]);
  const opcodes = opcodesOf(stdout);
  expect(opcodes).toHaveLength(11);
  expect(opcodes.indexOf('DIV')).toBeLessThan(opcodes.indexOf('MUL'));
  expect(opcodes.lastIndexOf('LOAD')).toBeLessThan(opcodes.indexOf('MUL'));

  ms(['schedule', 'examples/models/wren.mir', ...WREN, '-o', output]);
  expect(ms(['check', 'examples/models/wren.mir', output, ...WREN]).status).toBe(0);
});

test('a model changes the estimate for real code', () => {
  const stats = (...args) => ms(['stats', 'examples/gemm.mir', '--json', ...args]).stdout;
  const cycles = (json) => Number(/"cycles": (\d+)/.exec(json)[1]);
  expect(cycles(stats('--model', 'examples/models/slow-loads.ts'))).toBeGreaterThan(cycles(stats()) + 300);
});

test.each([[['model', '--mcpu', 'gfx90a']], [['schedule', 'examples/gemm.mir']]])(
  '%j blames the file and entry of a wrong model',
  (args) => {
    const model = { version: 1, name: 'mine', schedWrites: { WriteLoad: { resources: ['HWVMM'] } } };
    const path = `${scratch({ 'mine.mjs': `export default ${JSON.stringify(model)}` })}/mine.mjs`;
    const { status, stderr } = ms([...args, '--model', path]);
    expect(stderr).toContain(`${path}: model 'mine': schedWrites.WriteLoad.resources[0]: there is no resource 'HWVMM'`);
    expect(status).toBe(1);
  },
);

test('ms model suggests opcodes, and needs a processor', () => {
  expect(ms(['model', '--mcpu', 'btver2', 'imul64rr']).stderr).toContain('similar ones are IMUL64rr');
  expect(ms(['model']).status).toBe(2);
});

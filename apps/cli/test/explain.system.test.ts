import { expect, test } from 'vitest';
import { ms } from './run.js';

test('for IR, the final figures of a compile stand beside ours', () => {
  const { stdout } = ms(['explain', 'examples/gemm.ll', '--occupancy']);
  expect(stdout).toContain('LDS, not registers, limits occupancy');
  expect(stdout).toMatch(/Final code from llc: 1 wave, \d+ VGPRs, \d+ SGPRs, 0 spills\./);
});

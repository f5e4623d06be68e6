// A share of `damage.ts`, on our own kernels, so that it needs no corpus.
import { execFileSync } from 'node:child_process';
import { checkAssembly } from '@ms/assembly';
import { expect, test } from 'vitest';
import { ownKernels } from '../../parity/kernels.js';
import { irOf } from '../../parity/llc-cache.js';
import { llcFlagsOf } from '../outputs.js';
import { isFailure, verdictsOn } from '../verdict.js';

const own = new Map(ownKernels().map((kernel) => [kernel.name, kernel]));
const on = (name, ...cpus) => cpus.map((cpu) => [name, cpu]);

test.each([
  ...on('gemm-plain', 'gfx908', 'gfx90a', 'gfx942', 'gfx950'),
  ...on('queue-gfx942', 'gfx900', 'gfx942', 'gfx1010', 'gfx1030', 'gfx1201'),
  ...on('queue-gfx1100-w64', 'gfx1100'),
  ...on('wmma-gfx1100', 'gfx1100'),
  ...on('wmma-gfx1201', 'gfx1201'),
])("llc's %s for %s is safe, and damage to its waits is found and repaired", (name, cpu) => {
  const file = irOf({ ...own.get(name), name: `${name}.${cpu}`, cpu });
  const kernel = { name, file, cpu, launch: {}, features: name.endsWith('w64') ? '+wavefrontsize64' : undefined };
  const text = execFileSync('llc-22', [...llcFlagsOf(kernel), file, '-o', '-'], { encoding: 'utf8', timeout: 60_000 });
  const { problems, unjudged } = checkAssembly(text);
  // llc 22.1.8 does leave out the wait after a write-back.
  expect([...problems.filter(({ rule }) => rule !== 'write-back'), ...unjudged]).toEqual([]);

  const verdicts = [...verdictsOn({ compiler: 'llc', kernel, text }, 20, 1)];
  expect(
    verdicts.filter(({ verdict }) => isFailure(verdict)).map(({ damage, verdict }) => `${damage.line}: ${verdict}`),
  ).toEqual([]);
  expect(verdicts.filter(({ verdict }) => verdict.startsWith('found')).length).toBeGreaterThan(verdicts.length / 4);
});

test.each(['ps-gbuffer', 'vs-transform'])("llc's shader %s is safe", (name) => {
  const flags = ['-mtriple=amdgcn-amd-amdpal', '-mcpu=gfx1030', own.get(name).source, '-o', '-'];
  const text = execFileSync('llc-22', flags, { encoding: 'utf8', timeout: 60_000 });
  expect(checkAssembly(text, { cpu: 'gfx1030' })).toMatchObject({ problems: [], unjudged: [] });
});

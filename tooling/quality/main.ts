// Measures the table of docs/search.md: the final code of `ms tune` and `--strategy search` against LLVM's own.
import { readdirSync, writeFileSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { findLlvm } from '@ms/llvm';
import { cacheDirectory } from '@ms/llvm/internal';
import { Command } from 'commander';
import pLimit from 'p-limit';
import { type KernelResult, measureKernel } from './kernel.js';
import { Program } from './ours.js';
import { costLine, HEADING, regressions, spillRow, waveAndCycleRows } from './table.js';

const list = (text: string): string[] => text.split(',').filter(Boolean);

const options = new Command('quality')
  .option('--corpus <folder>', 'one kernel of LLVM IR in each file', join(cacheDirectory(), 'corpus'))
  .option('-k, --kernels <regexp>', 'only the kernels whose names match', '')
  .option('--every <n>', 'only every nth kernel, by name', Number, 1)
  .option('-c, --cpus <list>', 'processors on which to measure every kernel', list, ['gfx90a', 'gfx1100'])
  .option('--spill-cpus <list>', 'processors on which to measure only the kernels that spill', list, ['gfx900'])
  .option('--program <folder>', 'the built @ms/cli', fileURLToPath(new URL('../../apps/cli', import.meta.url)))
  .option('-j, --jobs <n>', 'kernels at once', Number, availableParallelism())
  .option('--json <file>', "also write each kernel's figures")
  .parse()
  .opts();

const llvm = await findLlvm();
const program = new Program(options.program, Math.max(1, Math.floor(availableParallelism() / options.jobs)));
const limit = pLimit(options.jobs);
const files = readdirSync(options.corpus)
  .filter((name) => name.endsWith('.ll') && name.match(options.kernels))
  .sort()
  .filter((_, i) => i % options.every === 0);
const results: Record<string, KernelResult[]> = {};
const rows = [HEADING];
const notes: string[] = [];

for (const cpu of [...options.spillCpus, ...options.cpus]) {
  const onlySpilling = !options.cpus.includes(cpu);
  const measure = (name: string) =>
    measureKernel(program, { llvm, cpu, file: join(options.corpus, name) }, onlySpilling);
  const kernels = (await Promise.all(files.map((name) => limit(measure, name)))).filter((it) => it !== undefined);
  if (kernels.length === 0) continue;
  results[cpu] = kernels;
  rows.push(...spillRow(cpu, kernels), ...(onlySpilling ? [] : waveAndCycleRows(cpu, kernels)));
  if (!onlySpilling) notes.push(costLine(cpu, program.threads, kernels));
  const worse = regressions(kernels, onlySpilling ? ['occupancy'] : ['occupancy', 'latency']);
  notes.push(`${cpu}: worse than a plain compile after ms tune: ${worse.join(', ') || 'none'}.`);
  if (worse.length > 0) process.exitCode = 1;
}
console.log([...rows, '', ...notes].join('\n'));
if (options.json) writeFileSync(options.json, JSON.stringify(results, undefined, 2));

// Reduces the corpus's worst regressions under LLVM's other strategies, and runs each result as a test with llc and FileCheck.
import { spawnSync } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, delimiter, dirname, join } from 'node:path';
import { batch, compare, reduce } from '@ms/driver';
import { findLlvm } from '@ms/llvm';
import { corpusFiles } from '../bench/corpus.js';

const MOST = { instructions: 30, seconds: 60 };
/** Each with how many of the most hurt functions to take. */
const CASES = [
  ['gcn-max-ilp', { waves: 2, vgprs: 1, clocks: 1 }],
  ['gcn-max-memory-clause', { waves: 1, vgprs: 1, weightedCycles: 1 }],
  ['gcn-iterative-minreg', { clocks: 2, weightedCycles: 1 }],
] as const;

const strategies = ['default', ...CASES.map(([strategy]) => strategy)];
// A run of these strategies that exists already saves most of the time.
const run = process.argv[2] ?? (await batch(await corpusFiles(), { strategies })).records;
const env = { ...process.env, PATH: [(await findLlvm()).binDir, process.env.PATH].join(delimiter) };
const folder = mkdtempSync(join(tmpdir(), 'ms-regressions-'));

function passes(mir: string): boolean {
  const path = join(folder, 'test.mir');
  writeFileSync(path, mir);
  const commands = Array.from(mir.matchAll(/^# RUN: (.*)/gm), ([, command]) => command.replaceAll('%s', path));
  const options = { env, stdio: 'inherit', timeout: 60_000 } as const;
  return (
    commands.length === 2 && spawnSync('bash', ['-eo', 'pipefail', '-c', commands.join('\n')], options).status === 0
  );
}

console.log('| Kernel | Strategy | Metric | Instructions | Tries | Seconds | Test |\n|---|---|---|--:|--:|--:|---|');
const taken = new Set<string>();
for (const [strategy, counts] of CASES) {
  for (const [metric, count] of Object.entries(counts)) {
    const { comparisons } = await compare(run, { strategy, metric: [metric], worst: 20 });
    for (const { file } of comparisons[0].metrics[0].worst.filter((it) => !taken.has(it.file)).slice(0, count)) {
      taken.add(file);
      const start = performance.now();
      const { mir, input, output, tries } = await reduce(file, { strategy, metric, lit: true });
      const seconds = (performance.now() - start) / 1000;
      const isPassed = passes(mir);
      const name = basename(file) === 'pre.mir' ? basename(dirname(file)) : basename(file);
      const cells = [
        `${input.instructions} to ${output.instructions}`,
        tries,
        seconds.toFixed(1),
        isPassed ? 'passes' : 'FAILS',
      ];
      console.log(`| ${[name, strategy, metric, ...cells].join(' | ')} |`);
      if (!isPassed || output.instructions > MOST.instructions || seconds > MOST.seconds) process.exitCode = 1;
    }
  }
}
rmSync(folder, { recursive: true });

// Times ms against llc, both in this run, with gcn-max-occupancy on gfx90a. The machine should be otherwise idle.
import { cpSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { cpus, tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { cacheDirectory } from '@ms/llvm/internal';
import { program } from 'commander';
import { manyFunctions } from '../bridge/many-functions.js';
import { corpusFiles } from './corpus.js';
import { generatedRegion } from './generated.js';
import { median, timed } from './timing.js';
import { heuristicWith, secondsAfterSaves } from './watching.js';

const fromRoot = (path: string): string => fileURLToPath(new URL(`../../${path}`, import.meta.url));
const MS = fromRoot('apps/cli/bin/ms.js');
const TARGET = ['-mtriple=amdgcn-amd-amdhsa', '-mcpu=gfx90a'];
const LLC = [...TARGET, '-passes=machine-scheduler', '-disable-verify'];
/** Copies of the corpus in the long batch. */
const BATCH_COPIES = 5;
/** And in the run on one core. */
const LONG_COPIES = 10;

const scratch = mkdtempSync(join(tmpdir(), 'ms-bench-'));
const output = ['-o', join(scratch, 'out.mir')];
const ms = (...args: string[]): number => timed(process.execPath, [MS, ...args]).seconds;

function report(work: string, result: string, target: string, isMet: boolean): void {
  console.log(`| ${work} | ${result} | ${target} | ${isMet ? 'met' : 'missed'} |`);
}

/** Each turn has our seconds and then theirs, taken together because a machine's speed drifts. Reports the median. */
function reportRatio(work: string, turns: readonly (readonly [number, number])[], target: number, them = 'llc'): void {
  const [ours, theirs] = turns.toSorted((a, b) => a[1] / a[0] - b[1] / b[0])[turns.length >> 1];
  const result = `${ours.toFixed(2)} s against ${theirs.toFixed(2)} s for ${them}: ${(theirs / ours).toFixed(2)} times as fast`;
  report(work, result, `${target} times`, theirs / ours >= target);
}

/** The same where ours should take at most some multiple of theirs. */
function reportShare(work: string, turns: readonly number[][], most: number, them: string): void {
  const [ours, theirs] = turns.toSorted((a, b) => a[0] / a[1] - b[0] / b[1])[turns.length >> 1];
  const result = `${ours.toFixed(2)} s against ${theirs.toFixed(2)} s for ${them}: ${(ours / theirs).toFixed(2)} times as long`;
  report(work, result, `at most ${most}`, ours / theirs <= most);
}

const repeat = <T>(runs: number, measure: () => T): T[] => Array.from({ length: runs }, measure);

function copiesOf(files: readonly string[], count: number, folder: string): string[] {
  return Array.from({ length: count * files.length }, (_, at) => {
    const copy = join(scratch, folder, `${at}.mir`);
    cpSync(files[at % files.length], copy);
    return copy;
  });
}

/** The wall time on the scheduler's own line of a `-time-passes` report, which leaves out llc's liveness analysis. */
function passSeconds(timeReport: string): number {
  return Number(/([\d.]+) \([ \d.]+%\)\s+MachineSchedulerPass/.exec(timeReport)?.[1]);
}

const benchmarks: Record<string, (runs: number) => void | Promise<void>> = {
  async corpus(runs) {
    const files = await corpusFiles();
    const turns = repeat(runs, () => {
      const ours = ms('schedule', '--jobs', '1', '--out-dir', join(scratch, 'out'), ...files);
      return [ours, files.reduce((sum, file) => sum + timed('llc-22', [...LLC, file, ...output]).seconds, 0)] as const;
    });
    reportRatio(`${files.length} kernels, MIR to MIR`, turns, 3);
  },

  async warm(runs) {
    const files = await corpusFiles();
    const turns = repeat(runs, () => {
      const ours = Number(timed(process.execPath, [fromRoot('tooling/bench/scheduling-time.mjs'), ...files]).stdout);
      const reports = files.map((file) => timed('llc-22', [...LLC, '-time-passes', file, ...output]).stderr);
      return [ours, reports.reduce((sum, text) => sum + passSeconds(text), 0)] as const;
    });
    reportRatio('Scheduling alone, warm', turns, 2);
  },

  async batch(runs) {
    const files = await corpusFiles();
    const batch = (...flags: string[]): number =>
      ms('batch', '--jobs', '1', ...files, ...flags, '--overwrite', '-o', join(scratch, 'run.jsonl'));
    const turns = repeat(runs, () => [
      ms('schedule', '--jobs', '1', '--out-dir', join(scratch, 'out'), ...files),
      batch('--metric', 'waves'),
      batch(),
    ]);
    for (const [at, work] of ['A batch of registers and waves', 'A batch of all metrics'].entries()) {
      reportShare(
        work,
        turns.map(([alone, ...ours]) => [ours[at], alone]),
        1.4,
        'ms schedule',
      );
    }
  },

  /** Each save gives the heuristic a value that it has not had. */
  async watch(runs) {
    const plugin = join(scratch, 'mine.ts');
    const run = join(scratch, 'run.jsonl');
    const args = [
      'batch',
      join(cacheDirectory(), 'corpus'),
      '--mcpu',
      'gfx90a',
      '--strategy',
      'default',
      '--strategy',
      plugin,
    ];
    writeFileSync(plugin, heuristicWith(0));
    const afresh = ms(...args, '--overwrite', '-o', run) + ms('compare', run);
    const saves = await secondsAfterSaves([MS, ...args, '--watch'], plugin, runs);
    reportShare(
      'From a save to the verdict',
      saves.map((seconds) => [seconds, afresh]),
      0.25,
      'a new batch',
    );
  },

  module(runs) {
    const file = join(scratch, 'module.ll');
    // This builds the bridge, if it has to be.
    writeFileSync(file, manyFunctions(1));
    const compile = (): number => ms('compile', file, '--no-compare', '-o', join(scratch, 'ms.o'));
    compile();
    writeFileSync(file, manyFunctions(600));
    const llc = (): number => timed('llc-22', [...TARGET, '-filetype=obj', file, '-o', join(scratch, 'llc.o')]).seconds;
    reportShare(
      'A module of 600 functions, to an object',
      repeat(runs, () => [compile(), llc()]),
      2,
      'llc',
    );
  },

  /** One turn, as it takes minutes. Half of llc's runs come before ours and half after. */
  async long() {
    const copies = copiesOf(await corpusFiles(), LONG_COPIES, 'long');
    const onOneCore = (...command: string[]): number => timed('taskset', ['-c', '0', ...command]).seconds;
    const llcOn = (files: string[]): number =>
      files.reduce((sum, file) => sum + onOneCore('llc-22', ...LLC, file, ...output), 0);
    const before = llcOn(copies.slice(0, copies.length / 2));
    const ours = onOneCore(
      process.execPath,
      MS,
      'schedule',
      '--jobs',
      '1',
      '--out-dir',
      join(scratch, 'out'),
      ...copies,
    );
    reportRatio(`${copies.length} files on one core`, [[ours, before + llcOn(copies.slice(copies.length / 2))]], 6);
  },

  region(runs) {
    const [small, large] = [5_000, 50_000].map((size) => {
      const file = join(scratch, `${size}.mir`);
      writeFileSync(file, generatedRegion(size));
      return { file, seconds: median(runs, () => ms('schedule', ...TARGET, file, ...output)) };
    });
    const turns = repeat(
      runs,
      () =>
        [
          ms('schedule', ...TARGET, large.file, ...output),
          timed('llc-22', [...LLC, large.file, ...output]).seconds,
        ] as const,
    );
    reportRatio('One region of 50,000 instructions', turns, 5);
    const printPeak = 'data:text/javascript,process.on("exit",()=>console.log(process.resourceUsage().maxRSS))';
    const { stdout } = timed(process.execPath, [
      '--import',
      printPeak,
      MS,
      'schedule',
      ...TARGET,
      large.file,
      ...output,
    ]);
    const megabytes = Math.round((Number(stdout) * 1024) / 1e6);
    report('Its peak memory', `${megabytes} MB`, 'under 1 GB', megabytes < 1000);
    const growth = large.seconds / small.seconds;
    report('Its time against 5,000 instructions', `${growth.toFixed(1)} times`, 'at most 15 times', growth <= 15);
  },

  async startup(runs) {
    const [smallest] = await corpusFiles();
    const bare = median(7 * runs, () => timed(process.execPath, ['-e', '']).seconds);
    const extra = Math.round(1000 * (median(7 * runs, () => ms('schedule', smallest, ...output)) - bare));
    report('The smallest kernel, whole process', `${extra} ms above bare Node`, 'at most 150 ms', extra <= 150);
  },

  async workers(runs) {
    const folder = join(scratch, 'batch');
    const files = copiesOf(await corpusFiles(), BATCH_COPIES, 'batch');
    const batch = (jobs: string): number =>
      ms('batch', folder, '--jobs', jobs, '--overwrite', '-o', join(scratch, 'run.jsonl'));
    const turns = repeat(runs, () => [batch('2'), batch('1')] as const);
    reportRatio(`A batch of ${files.length} files, on 2 workers`, turns, 1.7, 'one');
  },
};

program
  .argument('[benchmark...]', `any of ${Object.keys(benchmarks).join(', ')}; all by default`)
  .option('--runs <n>', 'take the median of this many runs', Number, 3)
  .action(async (names: string[], { runs }: { runs: number }) => {
    timed(process.execPath, [fromRoot('apps/cli/bundle.mjs')]);
    console.log(`${cpus().length} cores of ${cpus()[0].model}, Node ${process.versions.node}\n`);
    console.log('| Work | Result | Target | |\n|---|---|---|---|');
    for (const name of names.length > 0 ? names : Object.keys(benchmarks)) {
      await (benchmarks[name] ?? program.error(`unknown benchmark '${name}'`))(runs);
    }
  });
await program.parseAsync().finally(() => rmSync(scratch, { recursive: true }));

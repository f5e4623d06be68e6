// Measures the first tables of docs/gains.md: the hot loops of `ms tune` against Triton's own assembly.
import { readFileSync } from 'node:fs';
import type { Ranked } from '@ms/driver';
import { findLlvm } from '@ms/llvm';
import { gcnSubtarget } from '@ms/machine-model';
import { type Hardware, hardwareOf, type LoopTiming, pairLoops, timeAssembly } from '@ms/timing';
import { Command } from 'commander';
import { type LaunchedKernel, tritonKernels } from '../corpus/launches.js';
import { change, geometricMean, median, row } from './figures.js';
import { addTuningOptions, type Tuning, type TuningOptions, tuneKernel } from './tuning.js';

const GROUPS = { 'gfx942, gfx950': /gfx9[45]/, 'gfx1100, gfx1201': /gfx1[12]/, gfx90a: /gfx90a/ };
const LATENCIES = ['ldsLatency', 'l1Latency', 'l2Latency', 'memoryLatency', 'widthLatency'] as const;
const QUEUES = ['ldsQueue', 'memoryQueue'] as const;

/** The factors of the latencies and of the depths of queues. */
const WRONG_MODELS = [0.5, 1, 2]
  .flatMap((latencies) => [0.5, 1, 2].map((queues) => [latencies, queues]))
  .filter(([a, b]) => a !== 1 || b !== 1);

interface Result {
  readonly kernel: LaunchedKernel;
  readonly tuning: Tuning;
  /** Triton's matrix loops. */
  readonly loops: readonly LoopTiming[];
}

function matrixLoops(
  assembly: string,
  { cpu, launch }: LaunchedKernel,
  [latencies, queues]: number[] = [1, 1],
): LoopTiming[] {
  const table = hardwareOf(gcnSubtarget(cpu));
  const scaled = (names: readonly (keyof Hardware)[], factor: number): [string, number][] =>
    names.map((name) => [name, Math.ceil(table[name] * factor)]);
  const hardware = Object.fromEntries([...scaled(LATENCIES, latencies), ...scaled(QUEUES, queues)]);
  return timeAssembly(assembly, { ...launch, hardware, ranges: false }).functions[0].loops.filter(isMatrixLoop);
}

const isMatrixLoop = ({ isInnermost, matrixInstructions }: LoopTiming): boolean =>
  isInnermost && matrixInstructions > 0;

const tritonOf = ({ baseline }: LaunchedKernel): string => readFileSync(baseline as string, 'utf8');

const ratios = (
  before: readonly LoopTiming[],
  after: readonly LoopTiming[] = [],
  key: 'clocks' | 'floor' = 'clocks',
): number[] =>
  pairLoops(before, after.filter(isMatrixLoop)).flatMap(([old, now]) => (old && now ? now[key] / old.clocks : []));

const isLlvm = ({ scheduler }: Ranked): boolean => scheduler.startsWith('llc:');
const isOnlyRenumbered = ({ scheduler, aids = {} }: Ranked): boolean =>
  scheduler === 'llc:default' && Object.keys(aids).join() === 'renumber';

const COLUMNS: Record<string, (result: Result) => number[]> = {
  llc: ({ loops, tuning }) => ratios(loops, tuning.llc.loops),
  'llc, renumbered': ({ loops, tuning }) => ratios(loops, (tuning.ranked.find(isOnlyRenumbered) ?? tuning.llc).loops),
  "LLVM's best": ({ loops, tuning }) => ratios(loops, tuning.ranked.find(isLlvm)?.loops),
  'ms tune': ({ loops, kernel, tuning }) => ratios(loops, matrixLoops(tuning.assembly, kernel)),
  'its floor': ({ loops, tuning }) => ratios(loops, tuning.ms.loops, 'floor'),
};

const options = addTuningOptions(new Command('speed'))
  .option('--baseline', "give `ms tune` Triton's assembly too, as ms_triton does")
  .parse()
  .opts<TuningOptions & { baseline?: boolean }>();
const llvm = await findLlvm();
const results: Result[] = [];
console.log(row('Kernel', 'Triton', ...Object.keys(COLUMNS), 'Waves', 'Winner', 'Seconds'));
for (const kernel of tritonKernels().filter(({ name }) => name.match(options.kernels))) {
  const loops = matrixLoops(tritonOf(kernel), kernel);
  if (loops.length === 0) continue;
  const tuning = await tuneKernel(llvm, kernel, {
    goal: 'speed',
    jobs: options.jobs,
    baseline: options.baseline ? kernel.baseline : undefined,
  });
  const result = { kernel, tuning, loops };
  results.push(result);
  const [{ scheduler, aids = {} }] = tuning.ranked;
  const figures = Object.values(COLUMNS).map((column) => column(result).map(change).join(', '));
  const winner = [scheduler, ...Object.keys(aids)].join(' ');
  console.log(
    row(
      kernel.name,
      loops.map(({ clocks }) => Math.round(clocks)).join(', '),
      ...figures,
      tuning.ms.residentWaves ?? '',
      winner,
      tuning.seconds.toFixed(0),
    ),
  );
  for (const failure of tuning.failures) console.error(`${kernel.name}: dropped ${failure.split('\n')[0]}`);
}

for (const [group, pattern] of Object.entries(GROUPS)) {
  const members = results.filter(({ kernel }) => pattern.test(kernel.cpu));
  if (members.length === 0) continue;
  const means = Object.entries(COLUMNS).map(
    ([name, column]) => `${name} ${change(geometricMean(members.flatMap(column)))}`,
  );
  const nominal = members.flatMap(COLUMNS['ms tune']);
  console.log(`\n${group}, ${nominal.length} loops: ${means.join('; ')}; the worst ${change(Math.max(...nominal))}`);
  for (const factors of WRONG_MODELS) {
    const each = members.flatMap(({ kernel, tuning }) =>
      ratios(matrixLoops(tritonOf(kernel), kernel, factors), matrixLoops(tuning.assembly, kernel, factors)).map(
        (ratio) => ({ ratio, kernel }),
      ),
    );
    const worst = each.reduce((a, b) => (b.ratio > a.ratio ? b : a));
    const mean = change(geometricMean(each.map(({ ratio }) => ratio)));
    console.log(
      `  latencies × ${factors[0]}, queues × ${factors[1]}: ${mean}; the worst ${change(worst.ratio)} (${worst.kernel.name})`,
    );
  }
}
const seconds = results.map(({ tuning }) => tuning.seconds);
console.log(
  seconds.length > 0 ? `\nThe median tune took ${median(seconds).toFixed(0)} s.` : 'No kernel has a matrix loop.',
);

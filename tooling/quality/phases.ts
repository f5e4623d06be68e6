// Switches each phase of the search off in turn, and prints how much worse its own prediction gets.
import { findLlvm } from '@ms/llvm';
import { parseMir } from '@ms/mir';
import { schedule } from '@ms/scheduler';
import { search } from '@ms/search';
import {
  ANNEALING,
  LENGTH,
  LOOPS,
  OCCUPANCY,
  type Prediction,
  type SearchReport,
  SINKING,
  WAVES,
} from '@ms/search/internal';
import { loadTarget, targetOptionsOf } from '@ms/targets';
import { Command } from 'commander';
import { type LaunchedKernel, openClKernels, tritonKernels } from '../corpus/launches.js';
import { change, geometricMean, row } from './figures.js';
import { plainAssembly, scheduledMir } from './llc-outputs.js';

/** The constants to change, and the values that switch the phase off. */
const PHASES: Record<string, [object, object]> = {
  'Annealing hot loops': [LOOPS, { draws: [] }],
  'Shortening other regions': [LENGTH, { maxRounds: 0 }],
  'Branch and bound': [ANNEALING, { exactSize: 0 }],
  'Trying other numbers of waves': [WAVES, { worthwhile: 1 }],
  'Reordering for pressure': [OCCUPANCY, { work: 0 }],
  'Moving cheap values': [SINKING, { maxPlaces: 0 }],
};

const { count } = new Command('phases').option('-n, --count <n>', 'kernels for each goal', Number, 6).parse().opts();
const llvm = await findLlvm();

async function searched(kernel: LaunchedKernel, goal: string): Promise<Prediction> {
  const [fn] = parseMir(await scheduledMir(llvm, kernel, 'pre-ra', 'before')).functions;
  const reports: SearchReport[] = [];
  const strategy = search({ onReport: (report) => reports.push(report) });
  const target = await loadTarget(targetOptionsOf(fn, kernel));
  schedule(fn, target, strategy, { settings: { goal }, timing: kernel.launch, trusted: true });
  return reports[0].result;
}

const spread = <T>(all: T[]): T[] =>
  Array.from({ length: count }, (_, at) => all[Math.floor((at * all.length) / count)]);

const forSpeed = spread(tritonKernels().filter(({ cpu }) => /gfx9[45]/.test(cpu)));
const limited: LaunchedKernel[] = [];
for (const kernel of openClKernels('gfx90a')) {
  const assembly = await plainAssembly(llvm, kernel);
  if (Number(/; NumVgprs: (\d+)/.exec(assembly)?.[1]) > 64) limited.push(kernel);
}

async function searchAll(): Promise<Prediction[][]> {
  const results: Prediction[][] = [[], []];
  for (const kernel of forSpeed) results[0].push(await searched(kernel, 'speed'));
  for (const kernel of spread(limited)) results[1].push(await searched(kernel, 'occupancy'));
  return results;
}

const whole = await searchAll();
console.log(row('Without', 'Speed: clocks', 'Occupancy: clocks', 'Kernels with fewer waves or more spills'));
for (const [phase, [constants, off]] of Object.entries(PHASES)) {
  const usual = { ...constants };
  Object.assign(constants, off);
  const results = await searchAll();
  Object.assign(constants, usual);
  const clocks = results.map((all, goal) =>
    geometricMean(all.map((it, at) => (it.clocks ?? 1) / (whole[goal][at].clocks ?? 1))),
  );
  const worse = results[1].filter(({ registers: now }, at) => {
    const was = whole[1][at].registers;
    return now && was && (now.waves < was.waves || now.excess > was.excess);
  });
  console.log(row(phase, ...clocks.map(change), worse.length));
}

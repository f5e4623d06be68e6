// Measures a table of docs/gains.md: the waves that `ms tune --goal occupancy` gains, and the spills it removes.
import { findLlvm } from '@ms/llvm';
import type { Figures } from '@ms/search/internal';
import { timeAssembly } from '@ms/timing';
import { Command } from 'commander';
import { openClKernels } from '../corpus/launches.js';
import { change, geometricMean, row } from './figures.js';
import { plainAssembly } from './llc-outputs.js';
import { addTuningOptions, type Tuning, type TuningOptions, tuneKernel } from './tuning.js';

const list = (text: string): string[] => text.split(',').filter(Boolean);

const options = addTuningOptions(new Command('occupancy'))
  .option('-c, --cpus <list>', 'processors on which to tune the kernels that registers limit', list, [
    'gfx90a',
    'gfx1100',
  ])
  .option('--spill-cpus <list>', 'processors on which to tune those that spill', list, ['gfx900'])
  .parse()
  .opts<TuningOptions & { cpus: string[]; spillCpus: string[] }>();
const llvm = await findLlvm();

/** Registers limit a kernel if fewer of them alone would give it another resident wave. */
function isLimited(assembly: string): boolean {
  const [{ residency }] = timeAssembly(assembly, { lds: 0 }).functions;
  return ['vgprs', 'sgprs'].includes(residency.limiter);
}

const spills = (assembly: string): boolean => /\.vgpr_spill_count: +[1-9]/.test(assembly);

async function tuneAll(cpu: string, isChosen: (assembly: string) => boolean): Promise<Tuning[]> {
  const tunings: Tuning[] = [];
  for (const kernel of openClKernels(cpu).filter(({ name }) => name.match(options.kernels))) {
    if (!isChosen(await plainAssembly(llvm, kernel))) continue;
    const tuning = await tuneKernel(llvm, kernel, { goal: 'occupancy', jobs: options.jobs });
    const { llc, ms, ranked, seconds } = tuning;
    const both = (key: keyof Figures): string => `${llc[key]} → ${ms[key]} ${key}`;
    const winner = [ranked[0].scheduler, ...Object.keys(ranked[0].aids ?? {})].join(' ');
    console.error(
      `${kernel.name}: ${both('residentWaves')}, ${both('vgprs')}, ${both('spills')}; ${winner}; ${seconds.toFixed(0)} s`,
    );
    tunings.push(tuning);
  }
  return tunings;
}

const WINNERS: ((tuning: Tuning) => Figures)[] = [
  ({ ranked, llc }) => ranked.find(({ scheduler }) => scheduler.startsWith('llc:')) ?? llc,
  ({ ms }) => ms,
];

console.log(row('', "LLVM's best", 'ms tune'));
for (const cpu of options.spillCpus) {
  const tunings = await tuneAll(cpu, spills);
  const total = (of: (tuning: Tuning) => Figures): number =>
    tunings.reduce((sum, tuning) => sum + of(tuning).spills, 0);
  const before = total(({ llc }) => llc);
  console.log(
    row(
      `${cpu}: VGPR spills, of ${before} in ${tunings.length} kernels`,
      ...WINNERS.map((of) => `${total(of)} (${change(total(of) / before)})`),
    ),
  );
}
for (const cpu of options.cpus) {
  const tunings = await tuneAll(cpu, isLimited);
  const gainers = WINNERS.map((of) =>
    tunings.filter((it) => (of(it).residentWaves ?? 0) > (it.llc.residentWaves ?? 0)),
  );
  const shares = gainers.map(({ length }) => `${length} (${Math.round((100 * length) / tunings.length)}%)`);
  console.log(row(`${cpu}: kernels that gain a resident wave, of ${tunings.length} that registers limit`, ...shares));
  const clocks = WINNERS.map((of, at) => change(geometricMean(gainers[at].map((it) => of(it).cycles / it.llc.cycles))));
  console.log(row(`${cpu}: the clocks of those`, ...clocks));
}

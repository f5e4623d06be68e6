import { type GoalName, type KernelResult, rank } from './kernel.js';
import type { Figures } from './measure.js';

type Contender = (kernel: KernelResult, goal: GoalName) => Figures;

const CONTENDERS: Contender[] = [
  ({ llvm }, goal) => llvm[goal],
  ({ search }) => search,
  ({ tune }, goal) => tune[goal],
];

export const HEADING = "| | Best of LLVM's six | `--strategy search` | `ms tune` |\n|---|---|---|---|";

const sum = (values: readonly number[]): number => values.reduce((total, value) => total + value, 0);
const geometricMean = (ratios: readonly number[]): number => Math.exp(sum(ratios.map(Math.log)) / ratios.length);
const change = (ratio: number): string =>
  Number.isNaN(ratio) ? '' : `${ratio < 1 ? '−' : '+'}${Math.abs(100 * ratio - 100).toFixed(1)}%`;
const row = (label: string, cell: (of: Contender) => string): string =>
  `| ${[label, ...CONTENDERS.map(cell)].join(' | ')} |`;

export function spillRow(cpu: string, kernels: readonly KernelResult[]): string[] {
  const spilling = kernels.filter(({ plain }) => plain.spills > 0);
  const before = sum(spilling.map(({ plain }) => plain.spills));
  const cell = (of: Contender): string => {
    const after = sum(spilling.map((kernel) => of(kernel, 'occupancy').spills));
    return `${after} (${change(after / before)})`;
  };
  return spilling.length === 0 ? [] : [row(`${cpu}: VGPR spills, of ${before} in ${spilling.length} kernels`, cell)];
}

export function waveAndCycleRows(cpu: string, kernels: readonly KernelResult[]): string[] {
  const limited = kernels.filter(({ isRegisterLimited }) => isRegisterLimited);
  const gainers = (of: Contender) => limited.filter((kernel) => of(kernel, 'occupancy').waves > kernel.plain.waves);
  const cycles = (some: readonly KernelResult[], of: Contender, goal: GoalName): string =>
    change(geometricMean(some.map((kernel) => of(kernel, goal).cycles / kernel.plain.cycles)));
  return [
    row(`${cpu}: register-limited kernels that gain a wave, of ${limited.length}`, (of) => {
      const { length } = gainers(of);
      return `${length} (${Math.round((100 * length) / limited.length)}%)`;
    }),
    row(`${cpu}: cycles of the kernels that gain`, (of) => cycles(gainers(of), of, 'occupancy')),
    row(`${cpu}: cycles of all ${kernels.length} kernels`, (of) => cycles(kernels, of, 'latency')),
    row(`${cpu}: kernels that lose a wave or add a spill`, (of) => {
      const isHurt = ({ plain }: KernelResult, { waves, spills }: Figures) =>
        waves < plain.waves || spills > plain.spills;
      return String(kernels.filter((kernel) => isHurt(kernel, of(kernel, 'latency'))).length);
    }),
  ];
}

/** The kernels that `ms tune` left worse than a plain compile, by the goal's own ranking. */
export function regressions(kernels: readonly KernelResult[], goals: readonly GoalName[]): string[] {
  return kernels.flatMap(({ name, plain, tune }) =>
    goals.filter((goal) => rank(goal, plain, tune[goal], plain) > 0).map((goal) => `${name} (${goal})`),
  );
}

export function costLine(cpu: string, threads: number, kernels: readonly KernelResult[]): string {
  const runs = kernels.flatMap(({ tune }) => [tune.occupancy, tune.latency]);
  const ratios = runs.map(({ timeRatio }) => timeRatio).sort((a, b) => a - b);
  const failures = runs.flatMap((run) => run.failures);
  const illegal = failures.filter((failure) => failure.includes('is not a legal schedule')).length;
  return (
    `${cpu}: with --jobs ${threads}, ms tune takes ${ratios[ratios.length >> 1].toFixed(0)} times a plain compile at the median ` +
    `and ${ratios.at(-1)?.toFixed(0)} at most. It dropped ${failures.length} of ` +
    `${sum(runs.map(({ candidates }) => candidates))} candidates, ${illegal} of them for failing ms check.`
  );
}

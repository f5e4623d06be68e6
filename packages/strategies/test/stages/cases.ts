import { createHash } from 'node:crypto';
import { parseMir, printMir } from '@ms/mir';
import { schedule } from '@ms/scheduler';
import { loadTarget } from '@ms/targets';
import { builtinStrategy } from '../../src/index.js';
import { pressuredModule, resultsIn } from './programs.js';

const TRIPLE = 'amdgcn-amd-amdhsa';

/** Each case names our setting and llc's switch for the same thing. */
export const STAGE_CASES = [
  { name: 'gfx900', cpu: 'gfx900', count: 60 },
  { name: 'gfx90a', cpu: 'gfx90a', count: 40 },
  { name: 'gfx1100', cpu: 'gfx1100' },
  { name: 'dynamic-vgprs', cpu: 'gfx1201', dynamicVgprs: true },
  { name: 'max-ilp', cpu: 'gfx90a', strategy: 'gcn-max-ilp' },
  { name: 'max-memory-clause', cpu: 'gfx942', strategy: 'gcn-max-memory-clause' },
  // llc carries its pressure limits from one function of a file to the next, so these have a file each.
  ...[1, 104, 114].map((first) => ({ name: `converge-${first}`, strategy: 'converge', first, count: 1 })),
  { name: 'topdown', cpu: 'gfx90a', direction: 'topdown', flag: '-misched-prera-direction=topdown' },
  { name: 'bottomup', cpu: 'gfx90a', direction: 'bottomup', flag: '-misched-prera-direction=bottomup' },
  { name: 'trackers', settings: { 'gcn-trackers': true }, flag: '-amdgpu-use-amdgpu-trackers' },
  { name: 'relaxed', settings: { 'relaxed-occupancy': true }, flag: '-amdgpu-schedule-relaxed-occupancy' },
  { name: 'bias', settings: { 'metric-bias': 100 }, flag: '-amdgpu-schedule-metric-bias=100' },
  {
    name: 'no-unclustered',
    settings: { 'unclustered-stage': false },
    flag: '-amdgpu-disable-unclustered-high-rp-reschedule',
  },
  {
    name: 'no-clustered',
    settings: { 'clustered-stage': false },
    flag: '-amdgpu-disable-clustered-low-occupancy-reschedule',
  },
].map((item) => ({ cpu: 'gfx900', strategy: 'gcn-max-occupancy', count: 12, ...item }));

export const mirOf = (item, first = item.first ?? 0) =>
  pressuredModule(
    Array.from({ length: item.count }, (_, i) => first + i),
    item,
  );

export const llcFlags = ({ cpu, strategy, flag }) => [
  ...[`-mtriple=${TRIPLE}`, `-mcpu=${cpu}`, '-passes=machine-scheduler', `-misched=${strategy}`],
  ...(flag ? [flag] : []),
  ...['-disable-verify', '-x', 'mir', '-o', '-'],
];

export async function scheduleCase({ cpu, strategy, direction, settings }, mir) {
  const target = await loadTarget({ triple: TRIPLE, cpu });
  const module = parseMir(mir);
  const outcomes = module.functions.map((fn) =>
    schedule(fn, target, builtinStrategy(strategy, { target }), { direction, settings }),
  );
  return { results: resultsIn(printMir(module)), outcomes };
}

/** One short line for each function. */
export const digest = (results) =>
  results
    .map(
      ({ name, occupancy, order }) =>
        `${name} ${occupancy} ${createHash('sha256').update(order.join('\n')).digest('hex').slice(0, 12)}\n`,
    )
    .join('');

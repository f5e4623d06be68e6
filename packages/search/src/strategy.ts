import { exportCluster, iglp, iglpOptions } from '@ms/mutations';
import { allocatedRegisters } from '@ms/regpressure/internal';
import type { OptionSpec, Run, Strategy } from '@ms/scheduler';
import { type RegisterUse, residencyOf } from '@ms/timing/internal';
import { searchCpu } from './cpu/search.js';
import { Budget } from './function/budget.js';
import { Judge } from './function/judge.js';
import { LengthSearch } from './function/length-search.js';
import { OccupancySearch } from './function/occupancy-search.js';
import type { RegionSearch } from './function/region-search.js';
import { BUILTIN_COUNT, collectSeeds, type Seeds } from './function/seeds.js';
import { assumptionsFor, SpeedSearch, simulate } from './function/speed-search.js';
import { Workspace } from './function/workspace.js';
import { Random } from './random.js';
import type { Prediction, RegionReport, SearchReport } from './report.js';
import type { RecordedSchedule } from './saved/record.js';

/** Options of {@link search}. How hard it tries, and for what, are settings: see its `options`. */
export interface SearchOptions {
  /** Called once for each function. */
  readonly onReport?: (report: SearchReport) => void;
  /** Orders to start from, beside those of the built-in strategies. One of another function is passed over. */
  readonly starts?: readonly RecordedSchedule[];
}

const OPTIONS: Record<string, OptionSpec> = {
  effort: { description: 'the work to spend, as a multiple of the usual', default: 1, min: 0, max: 10_000 },
  goal: {
    description: 'the fewest clocks, or first the fewest spills and the most waves',
    default: 'speed',
    choices: ['speed', 'occupancy'],
  },
  waves: {
    description: 'the resident waves to reach and settle for, whatever the goal; 0 leaves that to the goal',
    default: 0,
    min: 0,
  },
  margin: { description: "vector registers to keep in hand for the allocator's whims", default: 0, min: -64, max: 128 },
  'scalar-margin': { description: 'the same for scalar registers', default: 0, min: -64, max: 64 },
  packed: {
    description: 'count on the allocator to waste few registers, as it does when it is given a limit',
    default: false,
  },
  builtins: { description: 'how many built-ins to start from', default: BUILTIN_COUNT, min: 1, max: BUILTIN_COUNT },
};

/** A workspace with the best of the built-in strategies' orders, timed for the waves that they have. */
function startingPoint(run: Run, budget: Budget | undefined, mostWaves: number | undefined, seeds: Seeds): Workspace {
  const { code } = run;
  const { rankings, rematerialized } = seeds;
  const moves = rematerialized.map((id) => code.instrs[id]);
  const { waves } = residencyOf(code, budget ? {} : allocatedRegisters(code, code.instrs), run.timing);
  const workspace = new Workspace(run, rankings, new Random(run.seed), moves, assumptionsFor(waves));
  const retimeFor = ({ estimate }: Judge): void => {
    if (estimate && estimate.residentWaves !== workspace.assumed.waves)
      workspace.retime(assumptionsFor(estimate.residentWaves));
  };
  retimeFor(new Judge(workspace, budget, waves));
  const judge = new Judge(workspace, budget, mostWaves ?? workspace.assumed.waves);
  for (const seed of rankings.keys()) judge.offer(workspace.regions.map(({ seeds }) => seeds[seed]));
  retimeFor(judge);
  return workspace;
}

/** Removes spills, gains waves up to the most that `judge` wants, and then shortens. */
function searchForWaves(workspace: Workspace, judge: Judge, effort: number): Judge {
  new OccupancySearch(workspace, judge, effort).run();
  workspace.retime(
    assumptionsFor(Math.min(judge.wantedWaves, judge.estimate?.residentWaves ?? workspace.assumed.waves)),
  );
  new LengthSearch(workspace, judge, effort).run();
  return judge;
}

function searchFunction(run: Run, seeds: Seeds): SearchReport {
  const { code, phase, settings } = run;
  const { gcn } = code;
  if (gcn === undefined) return searchCpu(run, seeds);
  const [margin, scalarMargin] = [settings.margin, settings['scalar-margin']].map((count) => Math.round(Number(count)));
  const residentWith = (used: RegisterUse): number => residencyOf(code, used, run.timing).waves;
  const budget =
    phase === 'pre-ra' ? new Budget(gcn, residentWith, margin, scalarMargin, settings.packed === true) : undefined;
  const asked = Math.ceil(Number(settings.waves));
  const isForSpeed = budget === undefined || (settings.goal === 'speed' && asked === 0);
  const mostWaves = Math.min(residentWith({}), asked || Infinity);
  const effort = Number(settings.effort);

  const workspace = startingPoint(run, budget, isForSpeed ? undefined : mostWaves, seeds);
  const predict = (judge: Judge): Prediction => ({
    registers: judge.estimate,
    cycles: Math.round(workspace.length(workspace.current) / workspace.assumed.share),
    clocks: simulate(workspace, judge).clocks,
  });
  const first = new Judge(workspace, budget, mostWaves);
  const start = predict(first);
  const judge = isForSpeed
    ? new SpeedSearch(workspace, budget, effort).run()
    : searchForWaves(workspace, first, effort);

  const { cap, estimate } = judge;
  const describe = (region: RegionSearch): RegionReport => {
    const { length } = region.current;
    const bound = Math.min(length, region.boundWithin(cap));
    const { share } = workspace.assumed;
    return {
      region: region.graph.region.index,
      length: length / share,
      bound: bound / share,
      isOptimal: length === bound,
    };
  };
  const regions = workspace.regions.map(describe);
  const bound = regions.reduce((total, region, i) => total + workspace.regions[i].weight * region.bound, 0);
  const result = predict(judge);
  workspace.apply(describe);
  if (estimate) run.occupancy = estimate.waves;
  return { name: code.fn.name, start, result, bound: Math.floor(bound), regions };
}

/**
 * Searches for the order of a GPU function that takes the fewest clocks, at whatever number of waves. The setting `goal`
 * can put spills and waves first instead. On a CPU it goes by the processor's model. The same input, settings and seed give the same schedule.
 */
export function search({ onReport, starts = [] }: SearchOptions = {}): Strategy {
  return {
    apiVersion: 1,
    name: 'search',
    mutations: [iglp(), exportCluster()],
    options: { ...OPTIONS, ...iglpOptions },
    stages: [
      {
        name: 'search',
        start(run) {
          const report = searchFunction(run, collectSeeds(run, starts));
          run.shared.set('search', report);
          onReport?.(report);
          return undefined;
        },
      },
    ],
  };
}

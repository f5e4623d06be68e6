import { exportCluster, iglp, iglpOptions } from '@ms/mutations';
import type { OptionSpec, Run, Strategy } from '@ms/scheduler';
import { Budget, type RegisterEstimate } from './function/budget.js';
import { Judge } from './function/judge.js';
import { LengthSearch } from './function/length-search.js';
import { OccupancySearch } from './function/occupancy-search.js';
import type { RegionSearch } from './function/region-search.js';
import { BUILTIN_COUNT, collectSeeds } from './function/seeds.js';
import { Workspace } from './function/workspace.js';
import { Random } from './random.js';

/** What the search found for one region. It is also the note `search` of the region's graph. */
export interface RegionReport {
  readonly region: number;
  /** In cycles, by the search's own model. */
  readonly length: number;
  /** No order that keeps the function's waves is shorter. */
  readonly bound: number;
  /** The length is proved to be the least. */
  readonly isOptimal: boolean;
}

/** A function by the search's own measure. */
export interface Prediction {
  /** Undefined after register allocation. */
  readonly registers: RegisterEstimate | undefined;
  /** Summed over the regions, each weighted by its loop depth. */
  readonly cycles: number;
}

/** What the search found for one function. It is also `search` in the run's shared state. */
export interface SearchReport {
  readonly name: string;
  /** The best of the built-in strategies. */
  readonly start: Prediction;
  readonly result: Prediction;
  /** The sum of the regions' bounds, weighted as `cycles` is. */
  readonly bound: number;
  readonly regions: readonly RegionReport[];
}

/** Options of {@link search}. How hard it tries, and for what, are settings: see its `options`. */
export interface SearchOptions {
  /** Called once for each function. */
  readonly onReport?: (report: SearchReport) => void;
}

const OPTIONS: Record<string, OptionSpec> = {
  effort: { description: 'the work to spend, as a multiple of the usual', default: 1, min: 0, max: 10_000 },
  waves: { description: 'the waves to settle for; 0 is as many as can be had', default: 0, min: 0 },
  margin: { description: "vector registers to keep in hand for the allocator's whims", default: 0, min: -64, max: 128 },
  'scalar-margin': { description: 'the same for scalar registers', default: 0, min: -64, max: 64 },
  builtins: { description: 'how many built-ins to start from', default: BUILTIN_COUNT, min: 1, max: BUILTIN_COUNT },
  'joined-waits': { description: 'time waits as llvm-mca does, not as the hardware does', default: false },
};

function searchFunction(run: Run): SearchReport {
  const { code, phase, settings } = run;
  const { gcn } = code;
  if (gcn === undefined) throw new Error(`it models only AMD GPUs, and this function is for ${code.target.arch}`);
  const { rankings, rematerialized } = collectSeeds(run);
  const moves = rematerialized.map((id) => code.instrs[id]);
  const workspace = new Workspace(run, rankings, new Random(run.seed), moves);
  const [margin, scalarMargin] = [settings.margin, settings['scalar-margin']].map((count) => Math.round(Number(count)));
  const budget = phase === 'pre-ra' ? new Budget(gcn, margin, scalarMargin) : undefined;
  const waves = Math.min(gcn.occupancy, Math.ceil(Number(settings.waves)) || Infinity);

  const judge = new Judge(workspace, budget, waves);
  for (const seed of rankings.keys()) judge.offer(workspace.regions.map(({ seeds }) => seeds[seed]));
  const predict = (): Prediction => ({ registers: judge.estimate, cycles: workspace.cycles(workspace.current) });
  const start = predict();
  new OccupancySearch(workspace, judge, Number(settings.effort)).run();
  new LengthSearch(workspace, judge, Number(settings.effort)).run();

  const { cap, estimate } = judge;
  const describe = (region: RegionSearch): RegionReport => {
    const { length } = region.current;
    const bound = Math.min(length, region.boundWithin(cap));
    return { region: region.graph.region.index, length, bound, isOptimal: length === bound };
  };
  const regions = workspace.regions.map(describe);
  const bound = regions.reduce((total, region, i) => total + workspace.regions[i].weight * region.bound, 0);
  workspace.apply(describe);
  if (estimate) run.occupancy = estimate.waves;
  return { name: code.fn.name, start, result: predict(), bound, regions };
}

/**
 * Searches for the most waves that a GPU function can have without spills, and then for the shortest schedule that
 * keeps them. After register allocation it only shortens. The same input, settings and seed give the same schedule.
 */
export function search({ onReport }: SearchOptions = {}): Strategy {
  return {
    apiVersion: 1,
    name: 'search',
    mutations: [iglp(), exportCluster()],
    options: { ...OPTIONS, ...iglpOptions },
    stages: [
      {
        name: 'search',
        start(run) {
          const report = searchFunction(run);
          run.shared.set('search', report);
          onReport?.(report);
          return undefined;
        },
      },
    ],
  };
}

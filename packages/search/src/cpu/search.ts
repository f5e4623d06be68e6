import { fitsWithin } from '@ms/regpressure/internal';
import type { Run } from '@ms/scheduler';
import { cycleBounds } from '@ms/scheduler/internal';
import { loopDepths, loopWeight } from '@ms/timing';
import { ANNEALING, CPUS } from '../constants.js';
import type { Seeds } from '../function/seeds.js';
import { Random } from '../random.js';
import { Annealer, type Solution } from '../region/anneal.js';
import { orderByRank } from '../region/list.js';
import type { RegionReport, SearchReport } from '../report.js';
import { cpuFiles } from './files.js';
import { cpuRegion, refine } from './refine.js';

/** Orders each region of a CPU function for the fewest cycles without spills or, if it must spill, for few of both. */
export function searchCpu(run: Run, { rankings }: Seeds): SearchReport {
  const { code, settings } = run;
  const random = new Random(run.seed);
  const files = cpuFiles(code);
  const cap = files.capLess(
    Math.round(Number(settings.margin)) + (settings.goal === 'occupancy' ? CPUS.fewestSpills : 0),
  );
  const cyclePrice = code.target.model.microOpBufferSize <= 1 ? CPUS.cyclePrices.inOrder : CPUS.cyclePrices.outOfOrder;
  const depths = loopDepths(code);
  const regions = run.regions.filter(({ instrs }) => instrs.length > 0);
  const weights = regions.map(({ block }) => loopWeight(depths[block.index]));
  const heaviest = regions.reduce((most, { instrs }, at) => Math.max(most, weights[at] * instrs.length), 0);
  const totals = { start: 0, result: 0, bound: 0 };

  const reports = regions.map((region, at): RegionReport => {
    const graph = run.graph(region, { mutations: [] });
    const priced = cpuRegion(run, graph, files, cap);
    const { orders } = priced;
    const annealer = new Annealer(orders, priced.timeModel, random);
    const costOf = ({ order, length }: Solution): number => cyclePrice * length + priced.traffic(order);
    const cheapest = (solutions: readonly Solution[]): Solution =>
      solutions.reduce((best, next) => (costOf(next) < costOf(best) ? next : best));
    const { lowerBound } = cycleBounds(graph);
    const seeds = rankings.map((ranking) =>
      annealer.evaluate(orderByRank(orders, (node) => ranking[graph.instrs[node].id])),
    );
    const start = cheapest(seeds);
    const { size } = orders;
    const work =
      CPUS.work *
      Number(settings.effort) *
      Math.sqrt((size * (size + ANNEALING.padding) * weights[at] * size) / heaviest);
    const leanest = seeds.reduce(
      (best, next) => (annealer.excess(next.order, cap) < annealer.excess(best.order, cap) ? next : best),
      start,
    );
    let found = fitsWithin(leanest.peak, cap) ? leanest : annealer.relieve(leanest.order, cap, work);
    for (const heat of CPUS.heats) found = annealer.shorten(found.order, cap, lowerBound, work, heat);
    const how = { tries: work / CPUS.workPerTry, span: size, cyclePrice, excessPrice: 0.02, heat: 0.3 };
    const traded = (fitsWithin(found.peak, cap) ? [] : [found, start]).map(({ order }) =>
      annealer.evaluate(refine(priced, order, how, random)),
    );
    const { order, length } = cheapest([found, start, ...traded]);
    const report = {
      region: region.index,
      length,
      bound: Math.min(length, lowerBound),
      isOptimal: length <= lowerBound,
    };
    totals.start += weights[at] * start.length;
    totals.result += weights[at] * length;
    totals.bound += weights[at] * report.bound;
    if (size < 2) return report;
    run.schedule(region, {
      mutations: [],
      order(current) {
        current.notes.set('search', report);
        return order.map((node) => current.nodeOf(graph.instrs[node]));
      },
    });
    return report;
  });
  const [start, result] = [totals.start, totals.result].map((cycles) => ({ registers: undefined, cycles }));
  return { name: code.fn.name, start, result, bound: totals.bound, regions: reports };
}

import type { RegionGraph, Run } from '@ms/scheduler';
import { type Orders, type Problem, packLists } from './problem.js';
import { collectValues, type Files, gcnFiles } from './values.js';

/** What decides a region's length. */
export type Timed = Pick<Problem, 'stepTable' | 'ends' | 'tick'>;

/** Reduces a region's graph to the flat form that the searches work on. */
export function ordersOf(run: Run, graph: RegionGraph, files: Files): Orders {
  const { dag, instrs } = graph;
  const preds = instrs.map((_, node) => [
    ...new Set(dag.preds(node).flatMap((edge) => (dag.isWeak(edge) ? [] : [dag.from(edge)]))),
  ]);
  const succs: number[][] = instrs.map(() => []);
  preds.forEach((list, node) => {
    for (const pred of list) succs[pred].push(node);
  });
  return {
    size: instrs.length,
    preds: packLists(preds),
    succs: packLists(succs),
    ...collectValues(run.liveness, instrs, run.liveOut(graph.region), files),
  };
}

export const buildProblem = (run: Run, graph: RegionGraph, timed: Timed): Problem => ({
  ...ordersOf(run, graph, gcnFiles(run.code)),
  ...timed,
});

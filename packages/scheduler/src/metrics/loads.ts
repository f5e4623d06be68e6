import { EdgeKind } from '@ms/dag';
import type { Instr } from '@ms/targets';
import type { RegionGraph } from '../region.js';

/** How a function's loads are spread. These are all counts, so that they add up over many functions. */
export interface LoadMetrics {
  loads: number;
  /** A run is a longest stretch of loads with no other code between them. */
  runs: number;
  /** Runs of two or more. */
  longRuns: number;
  /** Loads whose result is first read within their own region. */
  usedLoads: number;
  /** For those, the sum of the instructions from each load to that read. */
  useDistance: number;
}

/** Adds the loads of one block, looking inside bundles. */
export function countRuns(instrs: readonly Instr[], metrics: LoadMetrics): void {
  let length = 0;
  for (const outer of instrs) {
    for (let member = -1; member < outer.bundled.length; member++) {
      const { desc, isDebug, opcode } = member < 0 ? outer : outer.bundled[member];
      if (isDebug || desc.isMeta || opcode === 'BUNDLE') continue;
      length = desc.mayLoad && !desc.mayStore ? length + 1 : 0;
      if (length > 0) metrics.loads++;
      if (length === 1) metrics.runs++;
      if (length === 2) metrics.longRuns++;
    }
  }
}

/** Adds the distances of one region, in the order that its graph was built from. */
export function countUseDistances({ dag, instrs, exit }: RegionGraph, metrics: LoadMetrics): void {
  instrs.forEach((instr, node) => {
    if (!instr.mayLoad || instr.mayStore) return;
    let firstUse = exit;
    for (let edge = dag.firstSucc(node); edge >= 0; edge = dag.nextSucc(edge)) {
      if (dag.kind(edge) === EdgeKind.data) firstUse = Math.min(firstUse, dag.to(edge));
    }
    if (firstUse === exit) return;
    metrics.usedLoads++;
    metrics.useDistance += firstUse - node;
  });
}

import { storeCluster } from '@ms/mutations';
import type { Mutation, Region, Run } from '@ms/scheduler';

const LLVM_MUTATIONS: ReadonlySet<string> = new Set([
  'load-cluster',
  'store-cluster',
  'macro-fusion',
  'export-cluster',
  'barrier-latency',
  'hazard-latency',
  'vopd-pairing',
]);

/** What is left where LLVM keeps only the mutation for hints. A user's own mutations stay too. */
export function hintsOnly(mutations: readonly Mutation[] = []): Mutation[] {
  return mutations.filter(({ name }) => !LLVM_MUTATIONS.has(name));
}

/** Says which of the strategy's mutations `input` has cost a region. */
export function citeHintsOnly(run: Run, region: Region, input: string): void {
  if (run.cite === undefined) return;
  const isIdle = (name: string): boolean =>
    name === 'hazard-latency' && run.code.target.llvmRules.maskLatencyFactor === 1;
  const dropped =
    run.strategy.mutations?.flatMap(({ name }) => (LLVM_MUTATIONS.has(name) && !isIdle(name) ? name : [])) ?? [];
  if (dropped.length > 0) run.cite(input, `turned off ${dropped.join(', ')}`, region);
}

/** Store clustering as LLVM's GCN strategies have it: from gfx11 on. */
export function gcnStoreCluster(): Mutation {
  const mutation = storeCluster();
  return {
    ...mutation,
    apply(graph) {
      if ((graph.code.gcn?.subtarget.generation ?? 0) >= 11) mutation.apply(graph);
    },
  };
}

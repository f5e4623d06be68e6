import type { Strategy } from '@ms/scheduler';

/** Issues each instruction as early as latencies allow. */
const strategy: Strategy = {
  apiVersion: 1,
  name: 'by-depth',
  order({ dag, exit }) {
    const nodes = dag.topologicalOrder().filter((node) => node !== exit);
    // Depth never falls along an edge, and the sort is stable, so the order stays legal.
    return nodes.sort((a, b) => dag.depth(a) - dag.depth(b));
  },
};
export default strategy;

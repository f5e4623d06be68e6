// A strategy with a knob in the environment, as in: ORDER=late make
export default {
  apiVersion: 1,
  name: 'env',
  order({ dag, exit }) {
    const nodes = dag.topologicalOrder().filter((n) => n !== exit);
    return process.env.ORDER === 'early' ? nodes.sort((a, b) => dag.depth(a) - dag.depth(b)) : nodes;
  },
};

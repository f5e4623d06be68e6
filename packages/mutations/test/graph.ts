import { edgeKindName } from '@ms/dag';
import { parseMir } from '@ms/mir';
import { schedule } from '@ms/scheduler';
import { loadTarget } from '@ms/targets';

/**
 * The first region's graph after `mutation`. `added` lists its new edges as `from kind to`, and `edges` all of them
 * with their latencies.
 */
export async function mutate(
  mutation,
  instrs,
  { triple = 'amdgcn-amd-amdhsa', cpu = 'gfx900', phase = 'pre-ra', ir = '' } = {},
) {
  const text = `${ir}---\nname: f\nbody: |\n  bb.0:\n${instrs.map((instr) => `    ${instr}\n`).join('')}...\n`;
  const graphs = [];
  const inspect = { name: 'inspect', start: (run) => void graphs.push(run.graph(run.regions[0])) };
  const strategy = { apiVersion: 1, name: 'inspect', mutations: [mutation], order: () => [], stages: [inspect] };
  schedule(parseMir(text).functions[0], await loadTarget({ triple, cpu }), strategy, { phase });
  const [graph] = graphs;
  const { dag, exit } = graph;
  const all = dag.items.flatMap((_, node) => dag.succs(node));
  const name = (edge) =>
    `${dag.from(edge)} ${edgeKindName(dag.kind(edge))} ${dag.to(edge) === exit ? 'exit' : dag.to(edge)}`;
  return {
    graph,
    added: all
      .filter((edge) => dag.origin(edge) === mutation.name)
      .map(name)
      .sort(),
    edges: Object.fromEntries(all.map((edge) => [name(edge), dag.latency(edge)])),
  };
}

// A law that no generated function puts to the test cannot fail. So each mutation, and the rule for moves, is broken here.
import { MUTATIONS } from '@ms/mutations';
import { assertLaws } from '@ms/testing';
import { expect, onTestFinished, test, vi } from 'vitest';
import { MoveRule } from '../../../packages/scheduler/src/gate/move-rule.js';

const WHERE = {
  'load-cluster': { cpus: ['gfx942'] },
  'store-cluster': { cpus: ['gfx1201'] },
  'macro-fusion': { cpus: ['apple-m1'] },
  'copy-constraint': { cpus: ['sifive-u74'], phase: 'pre-ra' },
  'export-cluster': { cpus: ['gfx1201'] },
  'barrier-latency': { cpus: ['gfx950'] },
  'hazard-latency': { cpus: ['gfx1100'], features: '+wavefrontsize64', llvm: 23 },
  iglp: { cpus: ['gfx950'] },
  'vopd-pairing': { cpus: ['gfx1201'], phase: 'post-ra' },
  'mfma-shadow': { cpus: ['gfx942'], phase: 'post-ra' },
  'vector-mask': { cpus: ['spacemit-x60'], phase: 'pre-ra' },
};

const failureOf = (subject, options) =>
  assertLaws(subject, { size: 24, runs: 400, shrinks: false, ...options }).then(
    () => 'passed',
    ({ message }) => message,
  );

/** Does what the mutation does, and then frees each node whose edges that has changed from all that it must follow. */
function broken(mutation) {
  const edgesOf = (dag, node) =>
    dag
      .preds(node)
      .map((edge) => [edge, dag.latency(edge), dag.latencyBack(edge)])
      .join();
  return {
    ...mutation,
    apply(graph, ...more) {
      const { dag, instrs } = graph;
      const before = instrs.map((_, node) => edgesOf(dag, node));
      mutation.apply(graph, ...more);
      const changed = [...instrs.keys()].filter((node) => edgesOf(dag, node) !== before[node]);
      for (const edge of changed.flatMap((node) => [...dag.preds(node)])) dag.removeEdge(edge);
    },
  };
}

test.each([...MUTATIONS])('a law fails if %s drops the dependences of what it touches', async (name, { create }) => {
  expect(await failureOf(broken(create()), { cpus: [], ...WHERE[name] })).toMatch(/which breaks|illegal|changes what/);
});

const sinksAll = {
  apiVersion: 1,
  name: 'sinks-all',
  phase: 'pre-ra',
  stages: [
    {
      name: 'sink',
      start(run) {
        for (const instr of run.code.instrs.filter(
          ({ operands, isDebug }) => !isDebug && operands[0]?.virtualReg >= 0,
        )) {
          const [region, ...others] = new Set(
            run.useDef.readers(instr.operands[0].virtualReg).map((it) => run.regionOf(it)),
          );
          if (region && others.length === 0 && region !== run.regionOf(instr) && run.canRecompute(instr, region))
            run.sink(instr);
        }
      },
    },
  ],
};

test('every move that the rule allows keeps the laws', () => assertLaws(sinksAll, { size: 16, runs: 150 }));

test.each(['pathFault', 'maskFault', 'iterationFault'])(
  'without its %s, the interpreter sees another result',
  async (part) => {
    const spy = vi.spyOn(MoveRule.prototype, part).mockReturnValue(undefined);
    onTestFinished(() => spy.mockRestore());
    // The checker would object too, but it must not be all that does.
    const failure = await failureOf(sinksAll, { cpus: ['gfx942', 'gfx1201'], size: part === 'pathFault' ? 40 : 2 });
    expect(failure).toMatch('changes what the function computes');
  },
);

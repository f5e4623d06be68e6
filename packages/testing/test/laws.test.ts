import { parseMir } from '@ms/mir';
import { checkSchedule } from '@ms/scheduler';
import { loadTarget } from '@ms/targets';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { assertLaws, interpret, mirFunctions } from '../src/index.js';

const target = await loadTarget({ triple: 'amdgcn-amd-amdhsa', cpu: 'gfx900' });
const parse = (text) => parseMir(text).functions[0];
const strategy = (parts) => ({ apiVersion: 1, name: 'mine', ...parts });
const inOrder = ({ instrs }) => [...instrs.keys()];
const byDepth = (graph) => inOrder(graph).sort((a, b) => graph.dag.depth(a) - graph.dag.depth(b));

describe('assertLaws', () => {
  const failureOf = (subject, options) =>
    assertLaws(subject, { cpus: ['gfx900'], size: 12, ...options }).then(
      () => 'passed',
      ({ message }) => message,
    );
  let calls = 0;

  test('passes a sound strategy and a sound mutation', async () => {
    expect(await failureOf(strategy({ order: byDepth }), { runs: 30 })).toBe('passed');
    const mutation = { apiVersion: 1, name: 'pin', apply: ({ dag }) => dag.addEdge(1, 0) };
    expect(await failureOf(mutation, { runs: 30 })).toBe('passed');
  });

  test.each([
    ['breaks a dependence', strategy({ order: (graph) => inOrder(graph).reverse() }), /'mine' put .* before/],
    ['drops an instruction', strategy({ order: (graph) => inOrder(graph).slice(1) }), /'mine' left/],
    ['keeps state between runs', () => strategy({ order: calls++ % 2 === 0 ? inOrder : byDepth }), /not deterministic/],
    [
      'sees debug instructions',
      strategy({ order: (graph) => (graph.code.instrs.some(({ isDebug }) => isDebug) ? byDepth : inOrder)(graph) }),
      /debug instructions change/,
    ],
    [
      "goes behind the scheduler's back",
      strategy({ stages: [{ name: 'reverse', start: ({ code }) => void code.blocks[0].instrs.reverse() }] }),
      /stage 'reverse' .* which are only to read/,
    ],
    [
      'has scores that disagree with its comparison',
      strategy({
        heuristics: [
          { name: 'liar', compare: Object.assign((a, b) => a.node - b.node, { scores: [({ node }) => -node] }) },
        ],
      }),
      /scores disagree with its compare function/,
    ],
    [
      'removes dependences',
      { apiVersion: 1, name: 'cut', apply: ({ dag }) => [...dag.preds(1)].map((edge) => dag.removeEdge(edge)) },
      /which breaks the/,
    ],
  ])('fails one that %s, with a few lines of MIR', async (_, subject, law) => {
    const message = await failureOf(subject);
    expect(message).toMatch(law);
    const { blocks } = parse(message.slice(message.indexOf('# RUN:')));
    expect(blocks.flatMap(({ instructions }) => instructions).length).toBeLessThanOrEqual(8);
  });

  test('refuses a processor for which it has no instructions', async () => {
    expect(await failureOf(strategy({ order: inOrder }), { cpus: ['gfx803'] })).toMatch(/gfx803; use gfx900 or later/);
  });
});

test.each([
  [
    'pre-ra',
    [/undef %\d+\.sub/, /\$vgpr25 = COPY/, /unknown-address/, /volatile/, /S_BARRIER/, /DBG_VALUE %/, /IGLP_OPT/],
  ],
  ['pre-ra', [/bb\.(\d+):\n(?: {4}.*\n)* {4}S_CBRANCH_SCC1 %bb\.\1,/, /SCHED_GROUP_BARRIER/, /dead \$scc/, /EXP 12/]],
  ['post-ra', [/BUNDLE/, /\$vgpr4_vgpr5_vgpr6_vgpr7/, /DBG_VALUE \$/, /bb\.2/]],
])('generated code has each of its features (%s)', (phase, features) => {
  const all = fc.sample(mirFunctions(target, { phase }), { numRuns: 200, seed: 1 }).join('');
  expect(features.filter((feature) => !feature.test(all))).toEqual([]);
});

describe('the interpreter', () => {
  const run = (lines) =>
    interpret(parse(`name: f\nbody: |\n  bb.0:\n${lines.map((line) => `    ${line}\n`).join('')}`), target);
  const store = (value) => `GLOBAL_STORE_DWORD $vgpr2_vgpr3, ${value}, 0, 0 :: (store (s32), addrspace 1)`;
  const load = '$vgpr0 = GLOBAL_LOAD_DWORD $vgpr4_vgpr5, 0, 0 :: (load (s32), addrspace 1)';
  const end = 'S_ENDPGM 0, implicit $vgpr0';

  test.each([
    ['a store and a barrier', store('$vgpr1'), 'S_BARRIER', end],
    ['a load and a barrier', load, 'S_BARRIER', end],
    ['a store and a load', store('$vgpr1'), load, end],
    ['two stores', store('$vgpr1'), store('$vgpr6'), end],
    ['redefinitions', '$vgpr0 = V_MOV_B32_e32 1', '$vgpr0 = V_MOV_B32_e32 2', end],
    ['a use and its kill', '$vgpr0 = COPY $vgpr1', '$vgpr6 = COPY killed $vgpr1', end],
    [
      'two halves, but not undef',
      'undef %0.sub0:vreg_64 = COPY $vgpr0',
      '%0.sub1 = COPY $vgpr1',
      'S_ENDPGM 0, implicit %0',
    ],
  ])('notices the swap of %s', (_, first, second, last) => {
    expect(run([second, first, last])).not.toEqual(run([first, second, last]));
  });

  // The checker and the interpreter share no reasoning, so each tests the other.
  test.each(['pre-ra', 'post-ra'])('sees no change in any swap that the checker allows (%s)', (phase) => {
    const counts = { allowed: 0, noticed: 0 };
    for (const text of fc.sample(mirFunctions(target, { phase, size: 20 }), { numRuns: 30, seed: 2 })) {
      const [before, after] = [parse(text), parse(text)];
      const expected = JSON.stringify(interpret(before, target));
      for (const block of after.blocks) {
        for (let at = 1; at < block.instructions.length; at++) {
          const kept = block.instructions;
          block.instructions = kept.toSpliced(at - 1, 2, kept[at], kept[at - 1]);
          const isSame = JSON.stringify(interpret(after, target)) === expected;
          if (checkSchedule(before, after, target).length === 0) {
            expect(isSame, `line ${kept[at].line} of\n${text}`).toBe(true);
            counts.allowed++;
          } else {
            if (!isSame) counts.noticed++;
            block.instructions = kept;
          }
        }
      }
    }
    expect(Math.min(counts.allowed, counts.noticed)).toBeGreaterThan(10);
  });
});

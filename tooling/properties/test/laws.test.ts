import * as mutationExports from '@ms/mutations';
import { search } from '@ms/search';
import { builtinStrategy, strategyNames } from '@ms/strategies';
import { loadTarget } from '@ms/targets';
import { assertLaws } from '@ms/testing';
import { describe, expect, test } from 'vitest';

// For a longer hunt: MS_LAW_SCALE=20 MS_LAW_SEED=7 npx vitest run tooling/properties
const scale = Number(process.env.MS_LAW_SCALE ?? 1);
const seed = Number(process.env.MS_LAW_SEED ?? 0);

const CPUS = ['cortex-a55', 'cyclone', 'apple-m1', 'btver2', 'znver3', 'sifive-u74', 'spacemit-x60'];
const target = await loadTarget({ triple: 'amdgcn-amd-amdhsa', cpu: 'gfx900' });

/** Every export that makes a mutation when called with nothing, so that new ones are tested too. */
const mutations = Object.values(mutationExports)
  .filter((value) => typeof value === 'function' && value.length === 0)
  .map((create) => create());
const variants = [mutationExports.macroFusion({ weak: true }), mutationExports.loadCluster({ reorder: true })];

const builtin = (name) => (context) => builtinStrategy(name, context);

test('the built-in mutations are found', () => {
  expect(mutations.map(({ name }) => name)).toEqual(expect.arrayContaining(['load-cluster', 'iglp', 'mfma-shadow']));
});

describe.each(strategyNames.map((name, index) => ({ name, seed: seed * 100 + index })))('$name', ({ name, seed }) => {
  const phase = ['default', 'interleave'].includes(name) ? undefined : builtinStrategy(name, { target }).phase;
  const options = { seed, mutations: [...mutations, ...variants], phase };

  test('obeys the laws on GPUs, with any mutations', () => assertLaws(builtin(name), { ...options, runs: 40 * scale }));

  if (/^(gcn-|si$|interleave)/.test(name)) return;
  test('obeys them on CPUs', () => assertLaws(builtin(name), { ...options, cpus: CPUS, runs: 20 * scale }));
});

test('the search obeys them on CPUs', () =>
  assertLaws(search(), { seed, cpus: CPUS, settings: { effort: 0.01 }, runs: 25 * scale }));

test.each([...mutations, ...variants])('the mutation $name obeys the laws on its own', (mutation) =>
  assertLaws(mutation, {
    seed,
    cpus: ['gfx900', 'gfx950', 'gfx1100', 'gfx1201', 'cyclone', 'spacemit-x60'],
    runs: 20 * scale,
  }),
);

test.each([{ 'gcn-trackers': true }, { 'relaxed-occupancy': true }])('so does max-occupancy with %o', (settings) =>
  assertLaws(builtin('gcn-max-occupancy'), { seed, settings, phase: 'pre-ra', runs: 20 * scale }),
);

test('the laws hold through reverts and rematerialization, also in regions that start with a debug value', async () => {
  const seen = { reverts: 0, revertsUnderDebug: 0, moves: 0, movesBack: 0, stages: new Set() };
  let moved = new Set();
  let stage = '';
  const observer = {
    stage(name) {
      stage = name;
      moved = new Set();
    },
    attempt: () => seen.stages.add(stage),
    revert({ region: { block, instrs } }) {
      seen.reverts++;
      if (block.instrs[block.instrs.indexOf(instrs[0]) - 1]?.isDebug) seen.revertsUnderDebug++;
    },
    move(instr) {
      seen[moved.has(instr) ? 'movesBack' : 'moves']++;
      moved.add(instr);
    },
  };
  const options = { seed, observer, cpus: ['gfx900'], phase: 'pre-ra', runs: 300 * scale };
  await assertLaws(builtin('gcn-max-occupancy'), options);
  expect(seen.stages.size).toBe(4);
  for (const count of ['reverts', 'revertsUnderDebug', 'moves', 'movesBack'])
    expect(seen[count], count).toBeGreaterThan(0);
});

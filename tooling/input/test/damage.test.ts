import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { readRecordings } from '../../parity/recorded.js';
import { damage } from '../damage.js';
import { problemsAfter } from '../pipeline.js';

// For a longer hunt: MS_FUZZ_RUNS=2000 MS_FUZZ_SEED=7 npx vitest run tooling/input/test/damage
const runs = Number(process.env.MS_FUZZ_RUNS ?? 40);
const seed = Number(process.env.MS_FUZZ_SEED ?? 1);

const recordings = readRecordings();

function recorded(name, phase) {
  const { inputs, triple, cpu } = recordings.find((recording) => recording.name === name);
  return `# RUN: llc -mtriple=${triple} -mcpu=${cpu}\n${inputs[phase]}`;
}

const example = (name) => readFileSync(new URL(`../../../examples/${name}`, import.meta.url), 'utf8');

const ANYWHERE = ['default', 'converge', 'ilpmax', 'list-burr', 'random'];
const ON_GPUS = [...ANYWHERE, 'default', 'gcn-max-ilp', 'gcn-iterative-minreg', 'gcn-iterative-ilp', 'search'];
const POST_RA = ['default', 'post-ra-generic', 'random'];

function drawing(state) {
  return (bound) => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return Math.floor((state / 2 ** 32) * bound);
  };
}

test.each([
  ['pixel-shader.mir', 'pre-ra', ON_GPUS, runs, example('pixel-shader.mir')],
  ['subreg-swap', 'pre-ra', ON_GPUS, runs, recorded('subreg-swap', 'pre-ra')],
  ['vs-transform', 'post-ra', POST_RA, runs, recorded('vs-transform', 'post-ra')],
  ['work-queue.mir', 'pre-ra', ON_GPUS, runs / 4, example('work-queue.mir')],
  ['dsp-apple-m1.mir', 'pre-ra', ANYWHERE, runs / 4, example('dsp-apple-m1.mir')],
  ['dsp-btver2', 'post-ra', POST_RA, runs / 4, recorded('dsp-btver2', 'post-ra')],
])(
  'a damaged %s (%s) gets a legal schedule, or is refused at a line',
  async (_, phase, strategies, count, original) => {
    const draw = drawing(seed);
    let scheduled = 0;
    for (let run = 0; run < count; run++) {
      const strategy = strategies[run % strategies.length];
      const outcome = await problemsAfter(damage(original, draw, 1 + draw(3)), strategy, phase).catch((error) => error);
      const label = `run ${run}, ${strategy}`;
      if (Array.isArray(outcome)) {
        expect(outcome, label).toEqual([]);
        scheduled++;
      } else {
        expect(outcome.message, label).toMatch(/^f\.mir:[1-9]\d*: \S/);
        // A strategy that is blamed has tripped over the input.
        expect(outcome.message, label).not.toMatch(/, (strategy|stage|mutation) '/);
      }
    }
    expect(scheduled).toBeGreaterThan(0);
  },
);

const mirOf = (...lines) =>
  `# RUN: llc -mcpu=gfx90a\n---\nname: f\ntracksRegLiveness: true\nbody: |\n  bb.0:\n    ${lines.join('\n    ')}\n`;

test.each([
  ['COPY', 'COPY has a result'],
  ['COPY $sgpr0', 'COPY has a result'],
  ['%0:sreg_32 = COPY', 'COPY takes one register to another'],
  ['%0:sreg_32 = COPY 1', 'COPY takes one register to another'],
  ['V_MFMA_F32_4X4X1F32_e64', 'V_MFMA_F32_4X4X1F32_e64 has a result'],
])('%s is refused', async (line, cause) => {
  await expect(problemsAfter(mirOf('S_NOP 0', line), 'default')).rejects.toThrow(`f.mir:8: ${cause}`);
});

test('a negative register number is refused', async () => {
  const text = mirOf('S_NOP 0').replace('body:', 'registers: [{ id: -1, class: sreg_32 }]\nbody:');
  await expect(problemsAfter(text, 'default')).rejects.toThrow(/^f\.mir:5: .*0 or more/);
});

test.each(ANYWHERE)('%s keeps a read above the only definition, which feeds it on the next trip', async (strategy) => {
  const text = mirOf(
    '%0:vreg_64 = IMPLICIT_DEF',
    '\n  bb.1:',
    '%1:vgpr_32 = V_ADD_U32_e32 1, %2, implicit $exec',
    '%2:vgpr_32 = GLOBAL_LOAD_DWORD %0, 0, 0, implicit $exec :: (load (s32), addrspace 1)',
    '%3:vgpr_32 = V_ADD_U32_e32 %1, %2, implicit $exec',
    'S_BRANCH %bb.1, implicit %3',
  );
  expect(await problemsAfter(text, strategy)).toEqual([]);
});

import { parseMir, printMir } from '@ms/mir';
import { measure, schedule } from '@ms/scheduler';
import { loadTarget } from '@ms/targets';
import { instrClocks } from '@ms/timing';
import { expect, test } from 'vitest';
import { gcnMaxOccupancy, interleave, random } from '../src/index.js';
import { Wave } from '../src/interleave/wave.js';

const target = await loadTarget({ triple: 'amdgcn-amd-amdhsa', cpu: 'gfx942' });
const range = (count) => [...Array(count).keys()];

/** A loop with LDS reads, MFMAs that use them and vector work beside, each kind in one run. */
function loop({ reads = 12, hint = '', attributes = '"amdgpu-waves-per-eu"="1,1"' } = {}) {
  const float = 'implicit $mode, implicit $exec';
  const lines = [
    ...range(reads).map(
      (i) =>
        `%${10 + i}:vreg_128_align2 = DS_READ_B128_gfx9 %0, ${16 * i}, 0, implicit $exec :: (load (s128), addrspace 3)`,
    ),
    ...range(reads).map((i) => {
      const [sum, operands] = [`%${2 + (i % 2)}`, `%${10 + i}.sub0_sub1, %${10 + i}.sub2_sub3`];
      return `${sum} = V_MFMA_F32_32X32X8F16_mac_vgprcd_e64 ${operands}, ${sum}, 0, 0, 0, ${float}`;
    }),
    ...range(2 * reads).map((i) => `%1 = V_XOR_B32_e32 ${i}, %1, implicit $exec`),
    hint,
  ];
  return `--- |
  define amdgpu_kernel void @f() ${attributes} { ret void }
...
---
name: f
tracksRegLiveness: true
body: |
  bb.0:
    %0:vgpr_32 = IMPLICIT_DEF
    %1:vgpr_32 = IMPLICIT_DEF
    %2:vreg_512_align2 = IMPLICIT_DEF
    %3:vreg_512_align2 = IMPLICIT_DEF
  bb.1:
${lines.map((line) => `    ${line}\n`).join('')}    S_CBRANCH_SCC1 %bb.1, implicit undef $scc
  bb.2:
    S_ENDPGM 0, implicit %1, implicit %2, implicit %3
`;
}

function scheduled(text, strategy, timing = {}) {
  const module = parseMir(text);
  schedule(module.functions[0], target, strategy);
  const output = printMir(module);
  const kinds = output.match(/DS_READ|MFMA|XOR/g).map((opcode) => ({ D: 'r', M: 'M', X: '.' })[opcode[0]]);
  return { output, kinds: kinds.join(''), ...measure(module.functions[0], target, { timing }) };
}

test('reads and vector work go into the shadows of the MFMAs', () => {
  const [ours, llvms] = [interleave(), gcnMaxOccupancy()].map((strategy) => scheduled(loop(), strategy));
  // A read and an MFMA both take 32 clocks, and the first read's data comes after 80.
  expect(ours.kinds).toMatch(/^[r.]*(M[r.]*){12}$/);
  expect(ours.kinds.slice(ours.kinds.indexOf('M'))).not.toMatch('rrr');
  expect(ours.timing.loops[0].clocks).toBeLessThan(llvms.timing.loops[0].clocks);
  // One wave: the first read, twelve MFMAs, and the branch.
  expect(ours.timing.loops[0].clocks).toBeLessThanOrEqual(80 + 12 * 32 + 16);
});

test('of 13 loops, which are judged several at once, each gains what one alone does', () => {
  const one = loop();
  const [body] = one.match(/^ {2}bb\.1:\n[\s\S]*?(?=^ {2}bb\.2)/m);
  const copies = range(13).map((n) =>
    body.replaceAll('bb.1', `bb.${n + 1}`).replace(/%(\d\d)\b/g, (_, id) => `%${100 * n + Number(id)}`),
  );
  const many = scheduled(one.replace('bb.2:', 'bb.14:').replace(body, copies.join('')), interleave());
  expect(many.timing.loops).toHaveLength(13);
  for (const { clocks } of many.timing.loops) expect(clocks).toBeLessThanOrEqual(80 + 12 * 32 + 16);
});

test('it keeps the waves', () => {
  const text = loop({ reads: 40, attributes: '' });
  const [ours, llvms] = [interleave(), gcnMaxOccupancy()].map((strategy) => scheduled(text, strategy));
  expect(ours.occupancy.waves).toBe(llvms.occupancy.waves);
});

test("a region with a pipeline of the user's is left to that", () => {
  const text = loop({ hint: 'SCHED_GROUP_BARRIER 256, 12, 0\n    SCHED_GROUP_BARRIER 8, 12, 0' });
  expect(scheduled(text, interleave()).output).toBe(scheduled(text, gcnMaxOccupancy()).output);
});

test.each(range(20))('its own clock agrees with the simulator on random order %i', (seed) => {
  let own = 0;
  const order = (graph, run) => {
    const nodes = random().order(graph, { ...run, seed });
    if (nodes.length < 12) return nodes;
    const costs = graph.instrs.map(instrClocks(run.code, { waves: 1 }));
    const wave = new Wave(graph, costs, { inOrder: [], queued: 0 });
    for (const node of nodes) {
      own = wave.startOf(node) + costs[node].issue;
      wave.issue(node);
    }
    return nodes;
  };
  const { timing } = scheduled(loop(), { apiVersion: 1, name: 'timed', mutations: [], order }, { waves: 1 });
  // It knows nothing of the slots that waits take, nor of the iteration before.
  expect(Math.abs(own / timing.loops[0].clocks - 1)).toBeLessThan(0.1);
});

import { cpSync, mkdtempSync, readdirSync, readFileSync, rmSync, symlinkSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { parseMir, printMir } from '@ms/mir';
import { checkSchedule, prefer, schedule } from '@ms/scheduler';
import { gcnMaxOccupancy, strategyNames } from '@ms/strategies';
import { loadTarget } from '@ms/targets';
import { assertLaws } from '@ms/testing';
import { afterAll, describe, expect, test } from 'vitest';
import { blocksOf } from '../../docs/examples.js';

const fromRoot = (path) => fileURLToPath(new URL(`../../../${path}`, import.meta.url));
const read = (path) => readFileSync(fromRoot(path), 'utf8');
const target = await loadTarget({ triple: 'amdgcn-amd-amdhsa', cpu: 'gfx942' });
const manual = read('docs/strategies.md') + read('docs/tutorial.md');

// The examples import our packages by name, as they would where those are installed.
const folder = mkdtempSync(join(tmpdir(), 'ms-plugins-'));
symlinkSync(fromRoot('tooling/node_modules'), join(folder, 'node_modules'));
cpSync(fromRoot('examples/plugins'), folder, { recursive: true });
cpSync(fromRoot('examples/strategy-template/src/index.ts'), join(folder, 'template.ts'));
afterAll(() => rmSync(folder, { recursive: true }));

function scheduled(text, strategy) {
  const module = parseMir(text, { file: 'in.mir' });
  schedule(module.functions[0], target, strategy);
  return printMir(module);
}

// With a constant that the first block defines and the last reads.
const kernel = read('examples/gemm.mir')
  .replace(/^ {4}%\d+:\w+ = COPY/m, '    %9000:vgpr_32 = V_MOV_B32_e32 7, implicit $exec\n$&')
  .replace('    S_ENDPGM', '    S_NOP 0, implicit %9000\n$&');
const examples = readdirSync(fromRoot('examples/plugins')).map((file) => file.replace('.ts', ''));

describe.each([...examples, 'template'])('the example %s', (name) => {
  const load = async () => (await import(join(folder, `${name}.ts`))).default;

  test('obeys the laws', async () => assertLaws(await load(), { runs: 20 }));

  test('gives a real kernel a legal schedule of its own', async () => {
    const [plugin, base, text] = [await load(), gcnMaxOccupancy(), kernel];
    const output = scheduled(text, plugin.apply ? { ...base, mutations: [...base.mutations, plugin] } : plugin);
    expect(checkSchedule(parseMir(text).functions[0], parseMir(output).functions[0], target)).toEqual([]);
    expect([text, scheduled(text, base)].includes(output)).toBe(false);
  });

  if (name === 'template') return;
  test('stands in the manual as it is', () => {
    const file = `examples/plugins/${name}.ts`;
    expect(blocksOf(manual).find((block) => block.file === file)?.text).toBe(read(file));
  });
});

test.each(strategyNames)('the manual lists %s', (name) => expect(manual).toContain(`| \`${name}\` |`));

describe('a faulty plug-in is named, with the region, and nothing changes', () => {
  const text = `name: f
body: |
  bb.0:
    %0:vgpr_32 = V_MOV_B32_e32 0, implicit $exec
    %1:vgpr_32 = V_ADD_U32_e32 %0, %0, implicit $exec
    %2:vgpr_32 = V_MOV_B32_e32 2, implicit $exec
  bb.1:
    %3:vgpr_32 = V_MOV_B32_e32 3, implicit $exec
    %4:vgpr_32 = V_ADD_U32_e32 %1, %2, implicit $exec
    S_ENDPGM 0, implicit %3, implicit %4
`;
  const boom = () => {
    throw new Error('boom');
  };
  const ordering = (order) => ({ order: ({ region }) => (region.index === 0 ? order : [1, 0]) });
  const mutation = (apply) => [{ apiVersion: 1, name: 'theirs', apply }];
  const cutEdges = ({ dag }) => {
    for (const edge of [...dag.preds(1)]) dag.removeEdge(edge);
  };
  const place = /^in\.mir:[46]: in region 0 \(bb\.0\) of f, /;

  test.each([
    [
      'an illegal order',
      ordering([1, 0, 2]),
      /'mine' put V_ADD_U32_e32 \(line 5\) before V_MOV_B32_e32 \(line 4\).* data .*%0/,
    ],
    ['an incomplete one', ordering([0, 1]), /'mine' left V_MOV_B32_e32 \(line 6\) out/],
    ['a node given twice', ordering([0, 1, 1]), /'mine' placed V_ADD_U32_e32 \(line 5\) twice/],
    ['the exit in the order', ordering([0, 1, 2, 3]), /'mine' gave an order with 3 in it/],
    ['no order', ordering(undefined), /'mine' left V_MOV_B32_e32 \(line 4\) out/],
    ['an order that throws', { order: boom }, /'mine' failed: boom/],
    ['a heuristic that throws', { heuristics: [{ name: 'h', compare: boom }] }, /'mine' failed: boom/],
    ['a mutation that throws', { heuristics: [], mutations: mutation(boom) }, /mutation 'theirs' failed: boom/],
    ['a removed dependence', { ...ordering([1, 0, 2]), mutations: mutation(cutEdges) }, /'mine' put .* data .*%0/],
    [
      'a forced cycle',
      { heuristics: [], mutations: mutation(({ dag }) => dag.connect(1, 0, 5)) },
      /mutation 'theirs' failed: .*cycle/,
    ],
    [
      'a revert rule that throws',
      { ...ordering([2, 0, 1]), stages: [{ name: 'late', start: () => ({ finishRegion: boom }) }] },
      /stage 'late' of strategy 'mine' failed: boom/,
    ],
  ])('%s', (_, parts, message) => {
    const module = parseMir(text, { file: 'in.mir' });
    const run = () => schedule(module.functions[0], target, { apiVersion: 1, name: 'mine', ...parts });
    expect(run).toThrow(place);
    expect(run).toThrow(message);
    expect(printMir(module)).toBe(text);
  });

  test('an API version that we do not know', () => {
    expect(() => scheduled(text, { apiVersion: 2, name: 'mine', heuristics: [] })).toThrow(/'mine' .*API version 2/);
  });
});

describe("a stage's plan", () => {
  const text = `name: f
body: |
  bb.0:
    %0:vgpr_32 = V_MOV_B32_e32 0, implicit $exec
    %1:vgpr_32 = V_MOV_B32_e32 1, implicit $exec
    S_ENDPGM 0, implicit %0, implicit %1
`;
  const first = prefer('first', ({ node }) => -node);
  const last = prefer('last', ({ node }) => node);
  const base = { apiVersion: 1, name: 'mine', direction: 'topdown' };

  test("clears a field of the strategy's by giving undefined", () => {
    const stages = [{ name: 'plain', start: () => ({ startRegion: () => ({ order: undefined }) }) }];
    expect(scheduled(text, { ...base, order: () => [1, 0], heuristics: [first], stages })).toBe(text);
  });

  test('may be a list that is changed in place', () => {
    const orders = [];
    const start = (run) => {
      const heuristics = [first];
      orders.push(run.schedule(run.regions[0], { heuristics }).order);
      heuristics[0] = last;
      orders.push(run.schedule(run.regions[0], { heuristics }).order);
    };
    scheduled(text, { ...base, heuristics: [], stages: [{ name: 'twice', start }] });
    expect(orders).toEqual([
      [0, 1],
      [1, 0],
    ]);
  });
});

import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { reduce } from '../src/index.js';
import { copies, example, scratch } from './scratch.js';

const file = () => join(scratch({ 'k.mir': copies('one', 1) + copies('six', 6) }), 'k.mir');

test('it names the function and the first pick that differs, and leaves the fewest instructions that show it', async () => {
  const inOrder = {
    apiVersion: 1,
    name: 'in-order',
    direction: 'topdown',
    heuristics: [{ name: 'first', compare: (a, b) => b.node - a.node }],
  };
  const loads = { name: 'loads', compare: (a, b) => a.instr.mayLoad - b.instr.mayLoad };
  const strategy = { ...inOrder, heuristics: [loads, ...inOrder.heuristics] };
  const { mir, input, output, ...reduced } = await reduce(file(), { strategy, against: inOrder, metric: 'vgprs' });
  // After the copy and the first load, one takes the store and the other the next load.
  const parting = {
    step: 3,
    strategy: { opcode: 'GLOBAL_LOAD_DWORD', heuristic: 'loads' },
    against: { opcode: 'GLOBAL_STORE_DWORD' },
  };
  expect([reduced.function, input]).toMatchObject(['six', { instructions: 14, against: 3, strategy: 8, parting }]);
  // Its operands, a store, and the load that passes it.
  expect(mir.match(/KILL|GLOBAL_\w+/g).filter((it) => it !== 'KILL')).toEqual([
    'GLOBAL_STORE_DWORD',
    'GLOBAL_LOAD_DWORD',
  ]);
  expect(output.strategy).toBeGreaterThan(output.against);
});

test('a file that was saved on Windows gives the same', async () => {
  const saved = `\ufeff${readFileSync(example('pixel-shader.mir'), 'utf8').replaceAll('\n', '\r\n')}`;
  const files = [example('pixel-shader.mir'), join(scratch({ 'k.mir': saved }), 'k.mir')];
  const [clean, other] = await Promise.all(
    files.map((it) => reduce(it, { strategy: 'source', metric: 'weightedCycles' })),
  );
  expect(other).toEqual(clean);
});

test('a command can be the condition', async () => {
  const { mir, output } = await reduce(file(), { test: 'grep -q "STORE.* 76," {}' });
  expect([output.instructions, mir]).toEqual([2, expect.stringMatching(/name: six.*STORE_DWORD %0, %1, 76,/s)]);
});

test.each([
  [{}, 'give a --metric'],
  [{ test: 'true' }, 'needs {}'],
  [{ test: 'false {}' }, 'exits with 1'],
  [{ strategy: 'source', metric: 'finalClocks' }, 'cannot be compiled faithfully'],
  [{ strategy: 'source', against: 'source', metric: 'clocks' }, 'no function is worse in clocks'],
])('%j is refused', (options, message) => expect(reduce(file(), options)).rejects.toThrow(message));

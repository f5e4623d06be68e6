import { expect, test } from 'vitest';
import { copyConstraint } from '../src/index.js';
import { mutate } from './graph.js';

const a55 = { triple: 'aarch64-linux-gnu', cpu: 'cortex-a55' };
const region = (...body) => ['%0:gpr64common = MOVi64imm 0', 'DSB 15', ...body, 'RET_ReallyLR implicit %0'];

test('the old value of a counter is read before the new one is made, and the new one before the copy', async () => {
  const body = region(
    '%1:gpr64common = ADDXri %0:gpr64common, 1, 0',
    '$x0 = ADDXri %0, 2, 0',
    '%0:gpr64common = COPY %1',
    '$x1 = ADDXri %1, 3, 0',
  );
  expect((await mutate(copyConstraint(), body, a55)).added).toEqual(['1 weak 0', '3 weak 2']);
});

test('nothing is asked for when one instruction needs both values', async () => {
  const body = region(
    '%1:gpr64common = ADDXri %0:gpr64common, 1, 0',
    '$x0 = ADDXrr %0, %1',
    '%0:gpr64common = COPY %1',
  );
  expect((await mutate(copyConstraint(), body, a55)).added).toEqual([]);
});

import { parseMir, printMir } from '@ms/mir';
import { schedule } from '@ms/scheduler';
import { loadTarget } from '@ms/targets';
import { expect, test } from 'vitest';
import { builtinStrategy } from '../src/index.js';
import { CPU_CASES, mirOf, orderIn, tripleOf } from './cpu-cases.js';

test.each(CPU_CASES)('$cpu: $name', async (item) => {
  const { cpu, phase, order } = item;
  const module = parseMir(mirOf(item));
  const [fn] = module.functions;
  const target = await loadTarget({ triple: tripleOf(cpu), cpu });
  schedule(fn, target, builtinStrategy('default', { fn, target, phase }), { phase });
  expect(orderIn(printMir(module))).toEqual(order);
});

import { execFileSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { CPU_CASES, mirOf, orderIn, tripleOf } from './cpu-cases.js';

test.each(CPU_CASES)('llc agrees on $cpu: $name', (item) => {
  const pass =
    item.phase === 'post-ra' ? ['-passes=postmisched', '-enable-post-misched'] : ['-passes=machine-scheduler'];
  const args = [`-mtriple=${tripleOf(item.cpu)}`, `-mcpu=${item.cpu}`, ...pass, '-x', 'mir', '-o', '-'];
  expect(orderIn(execFileSync('llc-22', args, { input: mirOf(item), encoding: 'utf8' }))).toEqual(item.order);
});

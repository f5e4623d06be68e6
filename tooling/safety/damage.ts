// Damages the waits of the compilers' output, and counts what becomes of each damage. It fails if the check misses one
// that is not explained, or if a repair leaves a problem.
//
//   damage.ts [--each N] [--lines N] [--compiler NAME]... [--name PATTERN] [--seed N]
import { parseArgs } from 'node:util';
import { COMPILERS, type Compiler, outputs } from './outputs.js';
import { isFailure, verdictsOn } from './verdict.js';

const { values } = parseArgs({
  options: {
    each: { type: 'string', default: '4' },
    lines: { type: 'string', default: 'Infinity' },
    compiler: { type: 'string', multiple: true, default: [...COMPILERS] },
    name: { type: 'string', default: '' },
    seed: { type: 'string', default: '1' },
  },
});

const counts = new Map<string, number>();
for (const output of outputs(values.compiler as Compiler[], new RegExp(values.name))) {
  if (output.text.split('\n').length > Number(values.lines)) continue;
  for (const { verdict, damage } of verdictsOn(output, Number(values.each), Number(values.seed))) {
    const key = `${output.compiler}: ${verdict}`;
    counts.set(key, (counts.get(key) ?? 0) + 1);
    if (!isFailure(verdict)) continue;
    console.log(`${output.file}:${damage.line}: '${damage.was}' to '${damage.is}': ${verdict}`);
    process.exitCode = 1;
  }
}
for (const [key, count] of [...counts].sort()) console.log(`${String(count).padStart(6)}  ${key}`);

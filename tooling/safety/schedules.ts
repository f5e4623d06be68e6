// Tunes the kernels that load straight into LDS or wait in inline assembly, and compiles random schedules of them. It fails
// if any code that comes out is unsafe, by the check or by running its counters.
//
//   schedules.ts [--random N] [--effort X] [--name PATTERN]
import { parseArgs } from 'node:util';
import { checkAssembly } from '@ms/assembly';
import { compile, type Options, tune } from '@ms/driver';
import { gcnSubtarget } from '@ms/machine-model';
import { random } from '@ms/strategies';
import { asyncKernels } from '../corpus/launches.js';
import { pickerOf } from './damages.js';
import { findRace } from './race.js';

const { values } = parseArgs({
  options: {
    random: { type: 'string', default: '1000' },
    effort: { type: 'string', default: '1' },
    name: { type: 'string', default: '' },
  },
});

const RUNS = 8;
const ALL = 10_000;
const RANDOM = { strategy: random(), compare: false, figures: false };

const kernels = asyncKernels().filter(({ name }) => new RegExp(values.name).test(name));
const each = Math.ceil(Number(values.random) / kernels.length);
for (const { name, file, cpu, launch, llcFlags } of kernels) {
  const judge = (label: string, assembly: string): void => {
    const { problems, unjudged } = checkAssembly(assembly);
    const race = findRace(assembly, gcnSubtarget(cpu).generation, RUNS, pickerOf(label));
    const fault = [...problems, ...unjudged][0]?.message ?? (race && `line ${race[0]} races with line ${race[1]}`);
    if (!fault) return;
    console.log(`${name}, ${label}: ${fault}`);
    process.exitCode = 1;
  };
  const options: Options = { ...launch, mcpu: cpu, llcFlags };
  const { top = [], functions } = await tune(file, { ...options, effort: Number(values.effort), top: ALL, jobs: 1 });
  for (const [rank, { assembly }] of top.entries()) judge(`candidate ${rank + 1}`, assembly);
  let repaired = 0;
  for (let seed = 1; seed <= each; seed++) {
    const { assembly, warnings } = await compile(file, { ...options, ...RANDOM, seed });
    judge(`seed ${seed}`, assembly);
    repaired += Number(warnings.some(({ message }) => message.includes('repaired')));
  }
  const clocks = `${functions[0].llc.cycles} to ${functions[0].ms.cycles} clocks`;
  console.log(`${name}: ${top.length} candidates (${clocks}); ${each} random schedules, ${repaired} of them repaired`);
}

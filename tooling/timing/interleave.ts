// Measures the figure of docs/gains.md: the matrix loops of Triton's kernels under `interleave`, against llc's.
import { compile, findLlvm } from '@ms/llvm';
import { type LoopTiming, pairLoops, timeAssembly } from '@ms/timing';
import { Command } from 'commander';
import { tritonKernels } from '../corpus/launches.js';
import { scheduleOurs } from '../parity/ours.js';
import { checkFailure } from '../parity/validity.js';

const TRIPLE = 'amdgcn-amd-amdhsa';
const TIMEOUT_MS = 120_000;

const options = new Command('interleave')
  .option('-k, --kernels <regexp>', 'only the kernels whose names match', '')
  .parse()
  .opts();
const llvm = await findLlvm();
const ratios: number[] = [];
let atFloor = 0;

for (const { name, file, cpu, features, launch } of tritonKernels().filter((it) => it.name.match(options.kernels))) {
  const matrixLoops = (assembly: string): LoopTiming[] =>
    timeAssembly(assembly, launch).functions[0].loops.filter((it) => it.isInnermost && it.matrixInstructions > 0);
  const plain = matrixLoops((await compile(llvm, file, { cpu, features, timeoutMs: TIMEOUT_MS })).assembly);
  if (plain.length === 0) continue;
  const processor = { triple: TRIPLE, cpu };
  const { assembly, applied } = await compile(llvm, file, {
    cpu,
    features,
    timeoutMs: TIMEOUT_MS,
    phases: ['pre-ra', 'post-ra'],
    reference: 'default',
    schedule: (mir, phase) => scheduleOurs(mir, processor, { phase, strategy: 'interleave' }),
  });
  for (const { before, after } of applied) {
    const failure = await checkFailure(before, after, processor);
    if (failure !== undefined) throw new Error(`${name}: ${failure}`);
  }
  for (const [theirs, ours] of pairLoops(plain, matrixLoops(assembly))) {
    if (theirs === undefined) continue;
    ratios.push((ours?.clocks ?? Infinity) / theirs.clocks);
    if (theirs.clocks <= 1.01 * theirs.floor) atFloor++;
    console.log(`${name}: ${theirs.clocks} to ${ours?.clocks} clocks, over a floor of ${theirs.floor}`);
  }
}
const mean = Math.exp(ratios.reduce((sum, ratio) => sum + Math.log(ratio), 0) / ratios.length);
const count = (test: (ratio: number) => boolean): number => ratios.filter(test).length;
console.log(
  `Of ${ratios.length} loops, ${count((it) => it < 1)} are faster (${count((it) => it < 0.99)} by over 1%) and ` +
    `${count((it) => it > 1)} slower (${count((it) => it > 1.01)}); llc has ${atFloor} within 1% of their floor. ` +
    `The geometric mean is ${mean.toFixed(3)} of llc's clocks.`,
);

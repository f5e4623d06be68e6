// Tunes files of assembly, and prints what their matrix loops gain.
//   tsx tooling/assembly/gains.ts FILE...      (a .json beside a file may give `lds` and `workgroupSize`)
import { existsSync, readFileSync } from 'node:fs';
import { basename } from 'node:path';
import { tuneAssembly } from '@ms/search';

const ratios: number[] = [];
const seconds: number[] = [];
for (const file of process.argv.slice(2)) {
  const launch = file.replace(/\.\w+$/, '.json');
  const { lds, workgroupSize } = existsSync(launch) ? JSON.parse(readFileSync(launch, 'utf8')) : ({} as never);
  const start = process.cpuUsage();
  const { functions } = tuneAssembly(readFileSync(file, 'utf8'), { file, lds, workgroupSize });
  seconds.push(process.cpuUsage(start).user / 1e6);
  for (const { before, after, kept = '' } of functions) {
    const loops = before.loops.flatMap(({ isInnermost, matrixInstructions, clocks, floor }, at) =>
      isInnermost && matrixInstructions > 0 ? [{ clocks, floor, tuned: after.loops[at].clocks }] : [],
    );
    ratios.push(...loops.map(({ clocks, tuned }) => tuned / clocks));
    const figures = loops.map(({ clocks, tuned, floor }) => `${clocks} to ${tuned} (floor ${floor})`);
    console.log(basename(file), figures.join(', '), `${seconds.at(-1)?.toFixed(1)} s`, kept);
  }
}
const mean = Math.exp(ratios.reduce((sum, ratio) => sum + Math.log(ratio), 0) / ratios.length);
const median = seconds.sort((a, b) => a - b)[seconds.length >> 1];
console.log(
  `${ratios.length} matrix loops: ${(100 * (1 - mean)).toFixed(1)}% fewer clocks in the geometric mean,`,
  `${ratios.filter((ratio) => ratio > 1).length} slower; median ${median.toFixed(1)} s of CPU for a file`,
);

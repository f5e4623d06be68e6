// Tries the proof on legal changes and on planted faults, so many of each for every file.
//   tsx tooling/assembly/proof.ts RESCHEDULES FAULTS FILE...
import { readFileSync } from 'node:fs';
import { repairAssembly } from '@ms/assembly';
import { type Planted, plantFaults, refusals } from './trials.js';

const [reschedules, faults, ...files] = process.argv.slice(2);
const planted: Planted[] = [];
let refused = 0;
for (const file of files) {
  const { text } = repairAssembly(readFileSync(file, 'utf8'), { file });
  const own = refusals(text, Number(reschedules));
  refused += own.length;
  if (own.length > 0) console.log(`${file}: ${own.length} refused; ${own[0]}`);
  for (const fault of plantFaults(text, Number(faults))) {
    planted.push(fault);
    if (fault.changes && !fault.isFound) console.log(`${file}: missed the ${fault.kind} of seed ${fault.seed}`);
  }
}
console.log(`${refused} of ${Number(reschedules) * files.length} reschedules refused`);
for (const kind of new Set(planted.map((fault) => fault.kind))) {
  const [real, harmless] = [true, false].map((changes) =>
    planted.filter((it) => it.kind === kind && it.changes === changes),
  );
  const found = (list: Planted[]): string => `${list.filter(({ isFound }) => isFound).length} of ${list.length}`;
  console.log(`${kind}: found ${found(real)} that the oracle sees, and refused ${found(harmless)} others`);
}
if (refused > 0 || planted.some(({ changes, isFound }) => changes && !isFound)) process.exitCode = 1;

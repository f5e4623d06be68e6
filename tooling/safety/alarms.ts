// Counts what the check says, by rule: of the compilers' output for the corpora, or of the files of assembly given.
//
//   alarms.ts [--compiler NAME]... [--name PATTERN] [--show N] [FILE...]
import { readFileSync } from 'node:fs';
import { parseArgs } from 'node:util';
import { checkAssembly } from '@ms/assembly';
import { COMPILERS, type Compiler, outputs } from './outputs.js';

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    compiler: { type: 'string', multiple: true, default: [...COMPILERS] },
    name: { type: 'string', default: '' },
    show: { type: 'string', default: '1' },
  },
});

function* inputs(): Generator<{ readonly compiler: string; readonly file: string; readonly text: string }> {
  if (positionals.length === 0) yield* outputs(values.compiler as Compiler[], new RegExp(values.name));
  for (const file of positionals) yield { compiler: 'file', file, text: readFileSync(file, 'utf8') };
}

const classes = new Map<string, { count: number; files: Set<string>; examples: string[] }>();
function add(name: string, file: string, example: string): void {
  const entry = classes.get(name) ?? { count: 0, files: new Set<string>(), examples: [] };
  classes.set(name, entry);
  entry.count++;
  if (!entry.files.has(file) && entry.examples.length < Number(values.show)) entry.examples.push(example);
  entry.files.add(file);
}

for (const { compiler, file, text } of inputs()) {
  try {
    const { cpu, problems, unjudged } = checkAssembly(text, { file });
    add(`${compiler}: checked`, file, '');
    if (problems.length + unjudged.length === 0) add(`${compiler}: safe`, file, '');
    for (const { rule, line, message } of problems)
      add(`${compiler}: ${rule} on ${cpu}`, file, `${file}:${line}: ${message}`);
    for (const { line, message } of unjudged) {
      const kind = message.replace(/'.*'|\S*[\d_]\S*/g, '…');
      add(`${compiler}: not judged: ${kind}`, file, `${file}:${line}: ${message}`);
    }
  } catch (error) {
    add(`${compiler}: refused`, file, (error as Error).message);
  }
}
for (const [name, { count, files, examples }] of [...classes].sort(([a], [b]) => a.localeCompare(b))) {
  console.log(`${name}: ${count} in ${files.size} files`);
  for (const example of examples.filter(Boolean)) console.log(`    ${example}`);
}

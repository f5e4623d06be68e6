import { readiness } from '@ms/llvm/internal';
import { joinLines, table } from '@ms/report/internal';
import type { Command } from 'commander';
import { formatJson, writeOutput } from '../output.js';

async function examine({ json }: { readonly json?: boolean }): Promise<void> {
  const { needs, jobs } = await readiness();
  const found = needs.map(({ name, found, lack }) => [name, found ?? `missing: ${lack}`]);
  const ready = jobs.map(({ job, lacks }) => [
    lacks.length > 0 ? 'no' : 'yes',
    job + (lacks.length > 0 ? ` (lacks ${lacks.join(', ')})` : ''),
  ]);
  const text = joinLines([...table(found, [0, 1]), '', ...table([['ready', 'job'], ...ready], [0, 1])]);
  await writeOutput('-', json ? formatJson({ version: 1, needs, jobs }) : text);
}

export function define(command: Command): void {
  command.option('--json', 'write JSON').action(examine);
}

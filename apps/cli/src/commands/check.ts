import type { Command } from 'commander';
import { UsageError } from '../errors.js';
import { readModule } from '../input.js';
import { assertLegal } from '../legality.js';
import { addInputOptions, type SchedulingFlags } from '../options.js';
import { writeOutput } from '../output.js';

async function check(beforePath: string, afterPath: string, flags: SchedulingFlags): Promise<void> {
  if (beforePath === '-' && afterPath === '-') throw new UsageError('only one of the files can be standard input');
  const before = await readModule(beforePath, flags);
  const after = await readModule(afterPath, flags);
  await assertLegal(before, after, flags);
  await writeOutput('-', `${after.functions[0].file} is a legal schedule of ${before.functions[0].file}\n`);
}

export function define(command: Command): void {
  addInputOptions(command)
    .argument('<before>', 'the MIR before scheduling')
    .argument('<after>', 'the MIR after it, by any scheduler or by hand; - for standard input')
    .option('--no-alias-analysis', 'do not use the IR to tell memory accesses apart')
    .action(check);
}

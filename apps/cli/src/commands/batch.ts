import { type BatchOptions, batch } from '@ms/driver/internal/batch/batch';
import { linesOf } from '@ms/driver/internal/batch/journal';
import { type Command, InvalidArgumentError } from 'commander';
import { formatWarning } from '../errors.js';
import { splitAtDashes } from '../llc-flags.js';
import { addInputOptions, addJobsOption, addJudgeOption, seconds } from '../options.js';
import { writeOutput } from '../output.js';
import { createProgress } from '../progress.js';
import { addTimingOptions } from '../timing-options.js';
import { addVariantOptions } from '../variant-options.js';

function parseShard(text: string): BatchOptions['shard'] {
  if (!/^\d+\/\d+$/.test(text)) throw new InvalidArgumentError('Expected I/N with I from 1 to N, such as 3/16.');
  const [index, count] = text.split('/').map(Number);
  return { index, count };
}

async function run(words: string[], options: BatchOptions): Promise<void> {
  const [paths, llcFlags] = splitAtDashes(words);
  const output = options.output === '-' ? undefined : options.output;
  const progress = await createProgress(output);
  const { files, resumed, measurements, failures } = await batch(paths, {
    ...options,
    ...(llcFlags.length > 0 && { llcFlags }),
    output,
    onRecords: output === undefined ? (records) => writeOutput('-', linesOf(records)) : undefined,
    onProgress: progress.show,
    onWarning: (warning) => progress.print(formatWarning(warning)),
  }).finally(progress.stop);
  const earlier = resumed > 0 ? ` (and ${resumed} done before)` : '';
  process.stderr.write(`files: ${files}${earlier}, measurements: ${measurements}, failures: ${failures}\n`);
}

export function define(command: Command): void {
  command
    .argument('<path...>', 'files, folders and globs: MIR, IR, source or final code; after --, compiler flags')
    .option('-o, --output <file>', 'write the records here (default: standard output)');
  const variants = addVariantOptions(addTimingOptions(addJudgeOption(addInputOptions(command))));
  addJobsOption(command)
    .option('--final', 'also compile each .ll or .bc, and record registers, spills, waves and time')
    .option('--timeout <seconds>', 'give up on a file under a strategy after this long', seconds)
    .option('--shard <i/n>', 'take only every nth file, from the ith', parseShard)
    .option('--resume', 'finish the run in the output file')
    .option('--overwrite', 'replace the output file')
    .action((paths: string[], flags: BatchOptions) => run(paths, { ...flags, ...variants() }));
}

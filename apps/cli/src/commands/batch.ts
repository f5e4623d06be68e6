import { statSync } from 'node:fs';
import type { Compared } from '@ms/driver';
import { type BatchOptions, batch } from '@ms/driver/internal/batch/batch';
import { linesOf } from '@ms/driver/internal/batch/journal';
import { type Command, InvalidArgumentError } from 'commander';
import { formatWarning, printWarning } from '../errors.js';
import { splitAtDashes } from '../llc-flags.js';
import { addInputOptions, addJobsOption, addJudgeOption, collect, integerFrom, seconds } from '../options.js';
import { writeOutput } from '../output.js';
import { createProgress, showStatus } from '../progress.js';
import { addTimingOptions } from '../timing-options.js';
import { addVariantOptions } from '../variant-options.js';

function parseShard(text: string): BatchOptions['shard'] {
  if (!/^\d+\/\d+$/.test(text)) throw new InvalidArgumentError('Expected I/N with I from 1 to N, such as 3/16.');
  const [index, count] = text.split('/').map(Number);
  return { index, count };
}

const printTable = async (compared: Compared): Promise<void> =>
  writeOutput('-', (await import('../compare/formats.js')).FORMATS.table(compared));

async function watch(paths: string[], options: BatchOptions): Promise<void> {
  const say = (text: string): void => void process.stderr.write(`${text}; waiting for a save (Ctrl-C ends)\n`);
  await (await import('@ms/driver/internal/batch/watch')).watch(paths, {
    ...options,
    onProgress: ({ done, total }) => showStatus(done < total ? `${done}/${total} files` : ''),
    onWarning: printWarning,
    onCompared: (compared, seconds) => printTable(compared).then(() => say(`\ncompared in ${seconds.toFixed(1)} s`)),
    onFailure: ({ message }) => say(`ms: error: ${message}\nnothing compared`),
  });
}

async function run(words: string[], { watch: watches, ...flags }: BatchOptions & { watch?: boolean }): Promise<void> {
  const [paths, llcFlags] = splitAtDashes(words);
  const output = flags.output === '-' ? undefined : flags.output;
  const options = { ...flags, ...(llcFlags.length > 0 && { llcFlags }), output };
  if (watches) return watch(paths, options);
  const progress = await createProgress(output);
  const { files, resumed, measurements, failures } = await batch(paths, {
    ...options,
    onRecords: output === undefined ? (records) => writeOutput('-', linesOf(records)) : undefined,
    onProgress: progress.show,
    onWarning: (warning) => progress.print(formatWarning(warning)),
  }).finally(progress.stop);
  const earlier = resumed > 0 ? ` (and ${resumed} done before)` : '';
  process.stderr.write(`files: ${files}${earlier}, measurements: ${measurements}, failures: ${failures}\n`);
  if (!flags.search || flags.shard || output === undefined || !statSync(output).isFile()) return;
  await printTable(await (await import('@ms/driver/internal/compare/compare')).compare(output));
}

export function define(command: Command): void {
  command
    .argument('<path...>', 'files, folders and globs: MIR, IR, source or final code; after --, compiler flags')
    .option('-o, --output <file>', 'write the records here (default: standard output)');
  const variants = addVariantOptions(addTimingOptions(addJudgeOption(addInputOptions(command))));
  addJobsOption(command)
    .option('--final', 'also compile each .ll or .bc, and record registers, spills, waves and time')
    .option('--metric <name>', 'work out only this metric, and what comes with it (repeatable)', collect)
    .option('--watch', 'compare again whenever a plug-in or model is saved')
    .option('--search <metric>', "draw settings from the sweep, or from the options' ranges, and rank them by this")
    .option('--trials <n>', 'how many settings --search draws (default: 32)', integerFrom(1))
    .option('--timeout <seconds>', 'give up on a file under a strategy after this long', seconds)
    .option('--shard <i/n>', 'take only every nth file, from the ith', parseShard)
    .option('--resume', 'finish the run in the output file')
    .option('--overwrite', 'replace the output file')
    .action((paths: string[], flags: BatchOptions) => run(paths, { ...flags, ...variants() }));
}

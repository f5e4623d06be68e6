import { checkDestinations } from '@ms/driver/internal/destinations';
import { moduleFiles } from '@ms/driver/internal/plugins/files';
import type { Choice } from '@ms/driver/internal/reduce/parting';
import { type Case, type ReduceOptions, reduce } from '@ms/driver/internal/reduce/reduce';
import type { Command } from 'commander';
import { printWarning, UsageError, warn } from '../errors.js';
import { createInterruption } from '../interruption.js';
import { splitAtDashes } from '../llc-flags.js';
import { addSchedulingOptions, seconds } from '../options.js';
import { besideExisting, writeOutput } from '../output.js';
import { showStatus } from '../progress.js';
import { addTimingOptions } from '../timing-options.js';

type ReduceFlags = ReduceOptions & { readonly against?: string; readonly output?: string };

const describeChoice = (who: string, { line, opcode, zone, heuristic, reverted }: Choice): string =>
  `    ${who}: line ${line} (${opcode})${zone ? ` at the ${zone}` : ''}${heuristic ? `; the other lost by ${heuristic}` : ''}` +
  `${reverted ? `; it reverts that order, as ${reverted}` : ''}\n`;

function describe(title: string, { instructions, against, strategy, parting }: Case, metric?: string): string {
  const head = `${title}: ${instructions} instructions${metric ? `, ${metric} from ${against} to ${strategy}` : ''}\n`;
  if (parting === undefined) return head;
  const { region, block, stage, step } = parting;
  const where = `  They part in region ${region} (bb.${block}), at ${stage ? `pick ${step} of stage ${stage}` : `place ${step}`}:\n`;
  return head + where + describeChoice('old', parting.against) + describeChoice('new', parting.strategy);
}

async function run(path: string, llcFlags: string[], { output, ...flags }: ReduceFlags): Promise<void> {
  if (splitAtDashes([path, ...llcFlags])[0].length > 1) throw new UsageError('give one file');
  checkDestinations([path, ...(await moduleFiles({ ...flags, against: [flags.against ?? 'default'] }))], [output]);
  const { signal, listen } = createInterruption();
  const reduced = await reduce(path, {
    ...flags,
    llcFlags,
    signal,
    onProgress: ({ instructions, tries }) => {
      listen();
      showStatus(`${instructions} instructions after ${tries} tries`);
    },
    onWarning: printWarning,
  }).finally(() => showStatus(''));
  await writeOutput(
    signal.aborted ? besideExisting(output, 'interrupted', 'and the smallest so far') : output,
    reduced.mir,
  );
  process.stderr.write(describe(reduced.function, reduced.input, flags.metric));
  process.stderr.write(describe(`After ${reduced.tries} tries`, reduced.output, flags.metric));
  if (signal.aborted) warn('interrupted; the smallest so far was written');
}

export function define(command: Command): void {
  command
    .argument('<file>', 'MIR, or IR or source code if LLVM is installed; - for standard input')
    .argument('[flags...]', 'after --, flags for the compiler')
    .option('--metric <name>', "keep this metric of 'ms batch' worse under --strategy than under --against")
    .option('--against <name|module>', "the old strategy (default: the target's own)")
    .option('--test <command>', 'keep what this shell command exits with 0 for; {} is the file')
    .option('--timeout <seconds>', 'for each run of that command (default: 60)', seconds)
    .option('--function <name>', 'reduce this function (default: the one that is hurt most)')
    .option('--lit', 'add the RUN and CHECK lines of an LLVM test')
    .option('-o, --output <file>', 'write here (default: standard output)');
  addTimingOptions(addSchedulingOptions(command)).action(run);
}

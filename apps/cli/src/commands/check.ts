import { describeProof, proveFiles } from '@ms/driver/internal/assembly/prove';
import { checkDestinations } from '@ms/driver/internal/destinations';
import { isFinal, isMir, kindAt } from '@ms/driver/internal/input/kind';
import { readModule } from '@ms/driver/internal/input/mir';
import { requestFor } from '@ms/driver/internal/input/request';
import { checkTarget } from '@ms/driver/internal/input/target';
import { checkKernels, repairKernels } from '@ms/driver/internal/kernels/check';
import type { Options } from '@ms/driver/internal/options';
import { assertLegal } from '@ms/driver/internal/schedule/legality';
import { type CheckedFile, describeChecks, joinLines } from '@ms/report/internal';
import type { Command } from 'commander';
import { reportError, UsageError, warn } from '../errors.js';
import { splitAtDashes } from '../llc-flags.js';
import { addInputOptions } from '../options.js';
import { formatJson, writeOutput } from '../output.js';

interface CheckFlags extends Options {
  readonly function?: string;
  readonly fix?: boolean;
  readonly output?: string;
  readonly json?: boolean;
}

async function checkSchedule(beforePath: string, afterPath: string, flags: CheckFlags): Promise<void> {
  if (flags.json || flags.function) throw new UsageError('--json and --function are for GPU code, not for MIR');
  const request = await requestFor(beforePath, flags);
  const before = await readModule(request);
  const after = await readModule(await requestFor(afterPath, flags));
  await assertLegal(before, after, request);
  await writeOutput('-', `${after.functions[0].file} is a legal schedule of ${before.functions[0].file}\n`);
}

async function checkPair(paths: readonly string[], flags: CheckFlags, compilerFlags: string[]): Promise<void> {
  if (flags.fix) throw new UsageError('--fix is for one file of GPU code');
  const named = paths.filter((path) => path !== '-');
  if (named.length === 0) throw new UsageError('only one of the files can be standard input');
  if (!named.every((path) => !isMir(path) && isFinal(kindAt(path)))) return checkSchedule(paths[0], paths[1], flags);
  checkTarget(flags);
  const { files, ...proof } = await proveFiles(paths[0], paths[1], { ...flags, flags: compilerFlags });
  await writeOutput(
    '-',
    flags.json ? formatJson({ version: 1, files, ...proof }) : joinLines(describeProof(proof, files)),
  );
  if (proof.differences.length > 0) process.exitCode = 1;
}

function jsonOf(files: readonly CheckedFile[]): string {
  const all = (key: 'problems' | 'unjudged' | 'excess'): object[] =>
    files.flatMap((checked) => checked[key].map((each) => ({ file: checked.file, ...each })));
  const assumptions = [...new Set(files.flatMap((checked) => checked.assumptions))];
  return formatJson({
    version: 1,
    problems: all('problems'),
    unjudged: all('unjudged'),
    assumptions,
    excess: all('excess'),
  });
}

async function check(words: readonly string[], flags: CheckFlags): Promise<void> {
  const [paths, compilerFlags] = splitAtDashes(words);
  const { fix, output, json } = flags;
  if (paths.length !== 1 && paths.length !== 2)
    throw new UsageError('give one file of GPU code, or two of GPU code or of MIR');
  if (Boolean(fix) !== (output !== undefined)) throw new UsageError('--fix and -o go together');
  if (paths.length === 2) return checkPair(paths, flags, compilerFlags);
  checkDestinations(paths, [output]);
  checkTarget(flags);
  const options = { ...flags, flags: compilerFlags };
  const refuse = async (error: unknown): Promise<never> => {
    // What could not be repaired is still to be told. Standard input can be read only once.
    const quiet = { onWarning() {}, onFailure() {} };
    const files = paths[0] === '-' ? [] : await checkKernels(paths[0], options, quiet).catch(() => []);
    if (files.some(({ problems }) => problems.length > 0)) await report(files, undefined);
    throw error;
  };
  const report = async (files: readonly CheckedFile[], repairedIn: string | undefined): Promise<void> => {
    const text = json ? jsonOf(files) : joinLines(describeChecks(files, repairedIn));
    if (output === '-') process.stderr.write(text);
    else await writeOutput('-', text);
  };
  const repaired = fix ? await repairKernels(paths[0], options).catch(refuse) : undefined;
  if (repaired) await writeOutput(output, repaired.data);
  const files = repaired
    ? [repaired.found]
    : await checkKernels(paths[0], options, { onWarning: warn, onFailure: reportError });
  if (files.length === 0) return;
  await report(files, output === '-' ? 'the output' : output);
  if (files.some(({ problems, unjudged }) => unjudged.length > 0 || (!fix && problems.length > 0)))
    process.exitCode = 1;
}

export function define(command: Command): void {
  addInputOptions(command)
    .usage('[options] <kernel> [-- compiler flags...]\n       ms check [options] <before> <after>')
    .argument(
      '<path...>',
      'GPU code, whose waits are checked; or assembly or MIR before and after a change of order; - for standard input',
    )
    .option('--function <name>', 'check only this function of GPU code, or those that match a pattern')
    .option('--fix', 'add or tighten the waits and wait states that are missing')
    .option('-o, --output <file>', 'where --fix writes the assembly')
    .option('--json', 'write JSON')
    .option('--no-alias-analysis', 'do not use the IR to tell memory accesses apart')
    .action(check);
}

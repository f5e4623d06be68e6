import { fileURLToPath } from 'node:url';
import { type Compiled, type CompileOptions, compile } from '@ms/driver/internal/compile/compile';
import { checkDestinations } from '@ms/driver/internal/destinations';
import { moduleFiles } from '@ms/driver/internal/plugins/files';
import { type Command, Option } from 'commander';
import { printWarning, UsageError } from '../errors.js';
import { addCacheKeyOption, addSchedulingOptions, printCacheKey, seconds } from '../options.js';
import { codeOutput, formatJson, writeOutput } from '../output.js';
import { formatTable } from '../table.js';
import { addTimingOptions } from '../timing-options.js';

interface CompileFlags extends CompileOptions {
  readonly output?: string;
  readonly json?: boolean;
  readonly clangFlags?: boolean;
  readonly lto?: boolean;
  readonly timeout: number;
  readonly idle: number;
  readonly serve?: string;
  readonly cacheKey?: boolean;
}

const COLUMNS = [
  ['VGPRs', 'vgprs'],
  ['SGPRs', 'sgprs'],
  ['spills', 'spills'],
  ['accumulator moves', 'accumulatorMoves'],
  ['vsetvli', 'vsetvlis'],
  ['waves', 'waves'],
  ['instructions', 'instructions'],
  ['resident', 'residentWaves'],
  ['clocks', 'clocks'],
] as const;

/** A row per function and compile, without the columns that the target has no figures for. */
function formatSummary(functions: Compiled['functions']): string {
  if (functions.length === 0) return '';
  const columns = COLUMNS.filter(([, key]) => functions.some(({ llc, ms }) => (ms[key] ?? llc?.[key]) !== undefined));
  const rows = functions.flatMap(({ name, llc, ms }) =>
    Object.entries({ llc, ms }).flatMap(([who, its]) =>
      its ? [[name, who, ...columns.map(([, key]) => its[key] ?? '-')]] : [],
    ),
  );
  return formatTable([['function', 'scheduler', ...columns.map(([heading]) => heading)], ...rows], 2);
}

async function compileFile(file: string, llcFlags: string[], flags: CompileFlags): Promise<void> {
  const output = codeOutput(flags);
  checkDestinations([file, flags.schedule, flags.order, ...(await moduleFiles(flags))], [output]);
  const wantsObject = output?.endsWith('.o');
  const figures = Boolean(flags.compare || flags.json || !wantsObject);
  const options = { ...flags, llcFlags, object: wantsObject, figures, onWarning: printWarning };
  const { assembly, object, functions } = await compile(file, options);
  await writeOutput(output, object ?? assembly);
  if (flags.json) await writeOutput(undefined, formatJson({ version: 1, functions }));
  else (output ? process.stdout : process.stderr).write(formatSummary(functions));
}

async function run(file: string | undefined, llcFlags: string[], flags: CompileFlags): Promise<void> {
  const server = () => import('@ms/driver/internal/compile/server');
  if (flags.serve) return (await server()).serveBuild(flags.serve);
  if (flags.cacheKey) return printCacheKey(flags, [flags.schedule, flags.order]);
  if (flags.clangFlags) {
    if (file !== undefined) throw new UsageError('--clang-flags takes no file');
    // The bundle puts main.js beside every chunk. This process may have been started through another script.
    const command = [process.execPath, fileURLToPath(new URL('./main.js', import.meta.url)), 'compile', '--serve'];
    return writeOutput(undefined, `${(await (await server()).flagsForClang(flags, command)).join(' ')}\n`);
  }
  if (flags.lto) throw new UsageError('--lto goes with --clang-flags');
  if (file === undefined) throw new UsageError('name a file of LLVM IR or bitcode to compile');
  return compileFile(file, llcFlags, flags);
}

export function define(command: Command): void {
  command
    .usage('[options] <file> [-- llc flags...]')
    .argument('[file]', 'LLVM IR or bitcode')
    .argument('[llc-flags...]', 'after --, further flags for llc')
    .option('-o, --output <file>', 'a .s, .S or .o file (default: assembly on standard output)');
  addCacheKeyOption(addTimingOptions(addSchedulingOptions(command)))
    .option('--post-ra-strategy <name|module>', 'also schedule after register allocation')
    .option('--schedule <file|folder>', "repeat what 'ms tune --save' found, with no search")
    .option('--order <file>', 'check the order of this MIR, edited by any means, and compile with it')
    .option('--renumber', 'let the registers depend on the order alone (default: only with --strategy search)')
    .option('--no-renumber', 'keep the gaps between slots that scheduling leaves, as LLVM does')
    .option('--strict', 'fail, and not only warn, where code cannot be scheduled as asked')
    .option('--verify', "run 'ms check' on each schedule, and LLVM's verifier after each pass")
    .option('--no-compare', 'do not make a plain compile to compare with')
    .option('--json', 'print the figures as JSON')
    .option('--timeout <seconds>', 'give up on llc and the strategy after this long', seconds, 600)
    .addOption(
      new Option('--clang-flags', 'print the flags that put these schedules into a clang build').conflicts('output'),
    )
    .option('--lto', 'with --clang-flags, also schedule what lld compiles under -flto')
    .option('--idle <seconds>', "with --clang-flags, end the build's server this long after a compile", seconds, 60)
    .addOption(new Option('--serve <request>').hideHelp())
    .action(run);
}

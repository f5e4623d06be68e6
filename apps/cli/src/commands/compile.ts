import { type CompileOptions, compile } from '@ms/llvm';
import { clangFlags, serveCompiler } from '@ms/llvm/internal';
import { type Command, Option } from 'commander';
import { type BridgeFlags, bridgeScheduler } from '../compile/bridge-scheduler.js';
import { checkCompileFiles } from '../compile/files.js';
import { formatSummary, summarize } from '../compile/summary.js';
import { checkDestinations } from '../destinations.js';
import { UsageError } from '../errors.js';
import { installedLlvm, targetOverrides } from '../input.js';
import { addSchedulingOptions, seconds } from '../options.js';
import { formatJson, writeOutput } from '../output.js';

interface CompileFlags extends BridgeFlags {
  readonly output?: string;
  readonly schedule?: string;
  readonly compare: boolean;
  readonly json?: boolean;
  readonly timeout: number;
  readonly clangFlags?: boolean;
  readonly serve?: string;
}

async function compileFile(file: string, llcFlags: string[], flags: CompileFlags): Promise<void> {
  const output = checkCompileFiles(file, flags);
  checkDestinations([file, flags.schedule], [output]);
  const bridge: CompileOptions =
    flags.schedule === undefined
      ? await bridgeScheduler(flags, file)
      : await (await import('../tune/saved.js')).replayOptions(flags.schedule, file, flags, llcFlags);
  const llvm = await installedLlvm();
  // A saved schedule brings its processor along.
  const { cpu = flags.mcpu, features = flags.mattr } = bridge;
  const llc = { ...targetOverrides(flags), cpu, features, flags: llcFlags, timeoutMs: flags.timeout * 1000 };
  const [ours, plain] = await Promise.all([
    compile(llvm, file, { ...llc, ...bridge, verify: flags.verify, object: output?.endsWith('.o') }),
    flags.compare ? compile(llvm, file, llc) : undefined,
  ]);
  if (flags.verify && flags.schedule !== undefined) await (await import('../tune/build.js')).checkApplied(ours, flags);
  process.stderr.write(ours.warnings);
  await writeOutput(output, ours.object ?? ours.assembly);

  if (flags.json) await writeOutput(undefined, formatJson(summarize(ours.functions, plain?.functions)));
  else (output ? process.stdout : process.stderr).write(formatSummary(ours.functions, plain?.functions));
}

async function printClangFlags(flags: CompileFlags): Promise<void> {
  const { schedule, ...bridge } = await bridgeScheduler(flags, 'clang');
  // The folder goes along, because a strategy may be named by a relative path.
  const request = JSON.stringify({ folder: process.cwd(), flags });
  const server = [process.execPath, process.argv[1], 'compile', '--serve', request];
  await writeOutput(undefined, `${(await clangFlags(await installedLlvm(), server, bridge)).join(' ')}\n`);
}

async function serve(request: string): Promise<void> {
  const { folder, flags } = JSON.parse(request) as { folder: string; flags: BridgeFlags };
  process.chdir(folder);
  await serveCompiler((await bridgeScheduler(flags, "clang's input")).schedule);
}

export function define(command: Command): void {
  command
    .usage('[options] <file> [-- llc flags...]')
    .argument('[file]', 'LLVM IR or bitcode')
    .argument('[llc-flags...]', 'after --, further flags for llc')
    .option('-o, --output <file>', 'a .s or .o file (default: assembly on standard output)');
  addSchedulingOptions(command)
    .addOption(
      new Option('--post-ra-strategy <name|module>', 'also schedule after register allocation').conflicts('postRa'),
    )
    .addOption(
      new Option('--schedule <file>', "repeat what 'ms tune --save' found, with no search").conflicts([
        'strategy',
        'postRa',
        'postRaStrategy',
        'mutation',
        'set',
        'direction',
        'effort',
        'model',
        'clangFlags',
      ]),
    )
    .option('--verify', "run 'ms check' on each schedule, and LLVM's verifier after each pass")
    .option('--no-compare', 'do not make a plain compile to compare with')
    .option('--json', 'print the figures as JSON')
    .option('--timeout <seconds>', 'give up on llc after this long', seconds, 600)
    .addOption(
      new Option('--clang-flags', 'print the flags that put these schedules into a clang build').conflicts('output'),
    )
    .addOption(new Option('--serve <request>').hideHelp())
    .action((file: string | undefined, llcFlags: string[], flags: CompileFlags) => {
      if (flags.serve) return serve(flags.serve);
      if (flags.clangFlags && file !== undefined) throw new UsageError('--clang-flags takes no file');
      if (flags.clangFlags) return printClangFlags(flags);
      if (file === undefined) throw new UsageError('name a file of LLVM IR or bitcode to compile');
      return compileFile(file, llcFlags, flags);
    });
}

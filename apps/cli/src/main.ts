import { guardOutputs } from '@ms/driver/internal/destinations';
import { withPlainTarget } from '@ms/driver/internal/input/host';
import { blamed, claimProcess } from '@ms/driver/internal/plugins/thrown';
import { listening } from '@ms/driver/internal/warnings';
import { Command, CommanderError } from 'commander';
import manifest from '../package.json' with { type: 'json' };
import { printWarning, reportError } from './errors.js';
import { rewriteLlcFlags } from './llc-flags.js';

type CommandModule = { define(command: Command): void };

/** Only the command that runs is loaded. */
const COMMANDS: [name: string, summary: string, load: () => Promise<CommandModule>][] = [
  ['schedule', 'schedule MIR, as LLVM does or with another strategy', () => import('./commands/schedule.js')],
  ['check', 'find missing waits in GPU code, or check a change of order', () => import('./commands/check.js')],
  ['stats', 'measure pressure, occupancy, cycles and stalls', () => import('./commands/stats.js')],
  ['time', 'estimate the clocks of GPU loops, and say what they wait for', () => import('./commands/time.js')],
  ['explain', 'say why a schedule is what it is', () => import('./commands/explain.js')],
  ['report', 'show a schedule and its reasons as one HTML page', () => import('./commands/report.js')],
  [
    'playground',
    'change a strategy or an order in a browser, and see the result',
    () => import('./commands/playground.js'),
  ],
  ['occupancy', 'work out the waves that a GPU kernel gets', () => import('./commands/occupancy.js')],
  ['compile', 'compile LLVM IR with our scheduler in the compile', () => import('./commands/compile.js')],
  ['tune', 'search for the best final code, for a GPU or a CPU', () => import('./commands/tune.js')],
  ['batch', 'measure many files under many strategies', () => import('./commands/batch.js')],
  ['compare', 'say which strategy or run is better, and by how much', () => import('./commands/compare.js')],
  ['reduce', 'shrink a regression to a few lines, and make it a test', () => import('./commands/reduce.js')],
  ['model', "show a processor's pipeline, or an opcode's timing", () => import('./commands/model.js')],
  ['tables', 'extract the tables of another LLVM, to read its MIR', () => import('./commands/tables.js')],
  ['list', 'list strategies, mutations and processors', () => import('./commands/list.js')],
  ['doctor', 'say what this machine lacks for which job', () => import('./commands/doctor.js')],
];

async function main(args: string[]): Promise<void> {
  const program = new Command('ms')
    .description("LLVM's machine instruction scheduler, outside LLVM")
    .version(manifest.version)
    .configureOutput({ outputError: (message, write) => write(`ms: ${message}`) })
    .exitOverride();
  const wanted = args[0] === 'help' ? args[1] : args[0];
  for (const [name, summary, load] of COMMANDS) {
    const command = program.command(name).description(summary);
    if (name !== wanted) continue;
    command.showHelpAfterError(`Run 'ms ${name} --help' for the options.`);
    (await load()).define(command);
    args = rewriteLlcFlags(args, command);
  }
  program.hook('preAction', async (_, command) => {
    Object.assign(command.opts(), await withPlainTarget(command.opts()));
  });
  await program.parseAsync(args, { from: 'user' });
}

process.stdout.on('error', (error: NodeJS.ErrnoException) => {
  // The reader has seen enough, as in `ms schedule k.mir | head`.
  if (error.code !== 'EPIPE') reportError(error);
  process.exit();
});
process.stderr.on('error', () => {});
process.on('uncaughtException', (error) => {
  reportError(blamed(error));
  process.exit();
});

try {
  claimProcess();
  guardOutputs();
  await listening(printWarning, () => main(process.argv.slice(2)));
} catch (error) {
  if (error instanceof CommanderError) process.exitCode = error.exitCode === 0 ? 0 : 2;
  else reportError(error);
}

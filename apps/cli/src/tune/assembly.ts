// `ms tune` on final code, which needs no compile.

import { tuneKernelFile } from '@ms/driver/internal/assembly/tune';
import { checkDestinations } from '@ms/driver/internal/destinations';
import { checkTarget } from '@ms/driver/internal/input/target';
import { tritonLaunchOf } from '@ms/driver/internal/input/triton';
import { withFits } from '@ms/driver/internal/kernels/traces';
import type { Options } from '@ms/driver/internal/options';
import { joinLines } from '@ms/report/internal';
import type { TunedKernel } from '@ms/search';
import type { FunctionTiming } from '@ms/timing';
import { UsageError, warn } from '../errors.js';
import { codeOutput, formatJson, writeOutput } from '../output.js';

interface Flags extends Options {
  readonly output?: string;
  readonly json?: boolean;
  readonly measured?: string;
}

const NEEDS_IR = 'goal waves measure budget start baseline top ignoreHints report save strategy mutation set direction';

function change(before: number, after: number): string {
  const gain = `${(100 * (1 - after / before)).toFixed(1)}% fewer`;
  return after < before ? `${before} to ${after} clocks, ${gain}` : `${after} clocks`;
}

function describe({ name, before, after, kept }: TunedKernel): string[] {
  if (kept !== undefined) return [`${name}: not reordered, since ${kept}`];
  const loops = before.loops.flatMap(({ line, clocks, isInnermost }, at) =>
    isInnermost ? `  loop on line ${line}: ${change(clocks, after.loops[at].clocks)}` : [],
  );
  return [`${name}: an estimated ${change(before.clocks, after.clocks)}`, ...loops];
}

const figuresOf = ({ clocks, waves, loops }: FunctionTiming): object => ({
  clocks,
  waves,
  loops: loops.map(({ line, clocks }) => ({ line, clocks })),
});

export async function tuneFinalCode(file: string, llcFlags: string[], flags: Flags): Promise<void> {
  const given = Object.entries(flags).find(
    ([name, value]) => value !== undefined && NEEDS_IR.split(' ').includes(name),
  );
  if (given) {
    const flag = given[0].replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`);
    throw new UsageError(`--${flag} needs IR or source code, and ${file} is final code`);
  }
  if (llcFlags.length > 0) throw new UsageError(`${file} is final code, so flags for llc have no effect`);
  const output = codeOutput(flags);
  checkDestinations([file, tritonLaunchOf(file)?.file], [output]);
  checkTarget(flags);
  const { data, cpu, functions, warnings } = await tuneKernelFile(file, {
    ...(await withFits(flags)),
    object: output?.endsWith('.o'),
  });
  for (const warning of warnings) warn(warning);
  await writeOutput(output, data);
  if (!flags.json) return void (output ? process.stdout : process.stderr).write(joinLines(functions.flatMap(describe)));
  const figures = functions.map((fn) => ({ ...fn, before: figuresOf(fn.before), after: figuresOf(fn.after) }));
  await writeOutput(undefined, formatJson({ version: 1, cpu, functions: figures }));
}

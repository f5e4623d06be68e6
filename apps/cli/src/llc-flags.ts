import type { Command } from 'commander';

/** llc's names for options that we spell otherwise. */
const ALIASES = new Map([
  ['misched', 'strategy'],
  ['march', 'mtriple'],
  ['run-pass', 'passes'],
  ['misched-prera-direction', 'direction'],
  ['misched-postra-direction', 'direction'],
  ['verify-misched', 'verify'],
  ['verify-machineinstrs', 'verify'],
]);

/**
 * Lets people paste from `RUN:` lines: `-mcpu=gfx90a` becomes `--mcpu=gfx90a`, and `-misched=` becomes `--strategy=`.
 * A flag that the command has no option for, and all that follows `--`, is left as it is.
 */
export function rewriteLlcFlags(args: readonly string[], command: Command): string[] {
  const known = new Set(command.options.map((option) => option.long));
  const end = args.includes('--') ? args.indexOf('--') : args.length;
  return args.map((arg, index) => {
    const [, name, value = ''] = /^--?([a-z][a-z-]+)(=.*)?$/s.exec(arg) ?? [];
    if (name === undefined || index >= end) return arg;
    const flag = `--${ALIASES.get(name) ?? name}`;
    return known.has(flag) ? flag + value : arg;
  });
}

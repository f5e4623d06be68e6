import { LLC_FLAGS, translatedValue } from '@ms/driver/internal/llc-options';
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

/** llc's options whose value has to change too. */
const TRANSLATIONS = new Map<string, (value: string) => string>([
  ['amdgpu-sched-strategy', (name) => `--strategy=gcn-${name.replace('maxocc', 'max-occupancy-experimental')}`],
  ...Array.from(
    LLC_FLAGS,
    ([option, flag]) => [flag, (value: string) => `--set=${option}=${translatedValue(flag, value)}`] as const,
  ),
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
    const ours = TRANSLATIONS.get(name)?.(value.slice(1)) ?? `--${ALIASES.get(name) ?? name}${value}`;
    return known.has(ours.split('=')[0]) ? ours : arg;
  });
}

/** A command's arguments before `--`, and the compiler's flags after it. With none before it, they are all the command's. */
export function splitAtDashes(words: readonly string[]): [string[], string[]] {
  const own = process.argv.includes('--') ? words.length - (process.argv.length - process.argv.indexOf('--') - 1) : 0;
  return own > 0 ? [words.slice(0, own), words.slice(own)] : [[...words], []];
}

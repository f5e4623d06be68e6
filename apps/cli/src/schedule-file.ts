import { printMir } from '@ms/mir';
import { parseSource, readSource, type Source, targetOf } from './input.js';
import type { SchedulingFlags } from './options.js';
import { loadScheduler } from './scheduling.js';
import { searchReporter } from './tune/report.js';

export interface ScheduleRequest {
  /** A path, or what was already read from standard input. */
  readonly input: string | Source;
  readonly flags: SchedulingFlags & { readonly verify?: boolean };
  /** Prints what a search found. */
  readonly reports?: boolean;
}

/** Gives the file's scheduled text. */
export async function scheduleFile({ input, flags, reports }: ScheduleRequest): Promise<string> {
  const run = await loadScheduler(flags);
  const source = typeof input === 'string' ? await readSource(input, flags) : input;
  const module = parseSource(source);
  const observer = reports ? searchReporter : undefined;
  for (const fn of module.functions) run(fn, await targetOf(fn, flags), { observer });
  const text = printMir(module);
  if (flags.verify) {
    const { assertLegal } = await import('./legality.js');
    await assertLegal(parseSource(source), parseSource({ file: `${source.file} (scheduled)`, text }), flags);
  }
  return text;
}

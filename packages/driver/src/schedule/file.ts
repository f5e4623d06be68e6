import { printMir } from '@ms/mir';
import type { Observer } from '@ms/scheduler';
import type { SearchReport } from '@ms/search/internal';
import { openCode } from '../input/code.js';
import { isAssembly } from '../input/kind.js';
import { parseSource, readSource, type Source } from '../input/mir.js';
import { requestFor } from '../input/request.js';
import { targetOf } from '../input/target.js';
import type { Options } from '../options.js';
import { guarded } from './guard.js';
import { loadScheduler } from './scheduler.js';

export interface ScheduleJob {
  readonly file: string;
  /** What was already read from standard input. */
  readonly source?: Source;
  readonly options: Options & { readonly finishable?: boolean };
}

/** Gives the file's scheduled text, and what a search has found for each function. */
export async function scheduleFile(job: ScheduleJob): Promise<{ text: string | Uint8Array; reports: SearchReport[] }> {
  if (isAssembly(job.file)) {
    const { request, module, assembly } = await openCode(job.file, job.options, true);
    const run = await loadScheduler(request);
    for (const fn of module.functions) run(fn, await targetOf(fn, request));
    return { text: assembly?.print() ?? '', reports: [] };
  }
  const request = await requestFor(job.file, job.options);
  const run = await loadScheduler(request);
  const source = job.source ?? (await readSource(request));
  const module = parseSource(source);
  const reports: SearchReport[] = [];
  const observer: Observer = { finish: ({ shared }) => void reports.push(shared.get('search') as SearchReport) };
  let isGpu = false;
  for (const fn of module.functions) {
    const target = await targetOf(fn, request);
    isGpu ||= target.cpu.startsWith('gfx');
    run(fn, target, { observer });
  }
  const text = printMir(module);
  if (request.verify) {
    const { assertLegal } = await import('./legality.js');
    await assertLegal(parseSource(source), parseSource({ file: `${source.file} (scheduled)`, text }), request);
  }
  return { text: isGpu ? guarded(text, !request.finishable) : text, reports: reports.filter((it) => it?.regions) };
}

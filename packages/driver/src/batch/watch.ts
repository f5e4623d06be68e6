// Measures again whenever a plug-in or a model is saved. Threads stay warm, and each keeps its own files parsed.
import { once } from 'node:events';
import { unwatchFile, watchFile } from 'node:fs';
import { availableParallelism } from 'node:os';
import { call } from '../call.js';
import { type Compared, compare } from '../compare/compare.js';
import { type Failure, failureOf, UsageError } from '../errors.js';
import { modulesDigest } from '../identity.js';
import { withPlainTarget } from '../input/host.js';
import type { Edition } from '../plugins/reload.js';
import { createThreads, type Pool } from '../pool.js';
import type { BatchOptions } from './batch.js';
import { InputFile } from './input-file.js';
import { findInputs } from './inputs.js';
import { openJournal } from './journal.js';
import { checkOutput, type Entrant, entrantsOf, modulesOf, type Trying, variantsOf } from './plan.js';
import type { BatchRecord } from './records.js';
import type { MeasureOptions } from './variants.js';

export interface WatchOptions extends Omit<BatchOptions, 'onRecords'> {
  /** Gets the first comparison, and one after each save, with the seconds since that. */
  readonly onCompared: (compared: Compared, seconds: number) => unknown;
  /** Hears why there is none, as for a syntax error. The watch goes on. */
  readonly onFailure: (failure: Failure) => void;
}

const POLL_MS = 50;
const IMPORTS_POLL_MS = 500;
/** After a save, a file that is being measured gets this long to finish. Then its thread is ended, and its warmth lost. */
const GRACE_MS = 3000;

/** The work that follows one save. */
interface Round {
  readonly edition: Edition;
  /** There has been another save, so nothing more is begun. */
  readonly outdated: AbortSignal;
  /** What is under way has had its grace. */
  readonly ended: AbortSignal;
}

/** The files of a watch, with all that has been measured of them. */
class Corpus {
  /** By thread. The first round deals the files out, and after that each stays where it is parsed. */
  private readonly homes: InputFile[][];
  private readonly undealt: string[];
  private readonly records = new Map<string, { readonly modules: Entrant['modules']; records: BatchRecord[] }>();

  constructor(
    private readonly files: readonly string[],
    private readonly common: MeasureOptions,
    private readonly threads: readonly Pool[],
  ) {
    this.homes = threads.map(() => []);
    this.undealt = [...files];
  }

  /** Undefined if `outdated` comes first. */
  async measure(entrants: Entrant[], { edition, outdated, ended }: Round, { onProgress }: BatchOptions) {
    const keyOf = (file: string, { label }: Entrant): string => `${label}\0${file}`;
    let done = 0;
    const work = async (thread: Pool, index: number): Promise<void> => {
      const own = this.homes[index];
      for (let at = 0; !outdated.aborted && (at < own.length || this.undealt.length > 0); at++) {
        own[at] ??= new InputFile(this.undealt.shift() as string, this.common, true);
        for (const entrant of entrants) {
          const [key, { modules }] = [keyOf(own[at].path, entrant), entrant];
          if (outdated.aborted || (this.records.has(key) && this.records.get(key)?.modules === modules)) continue;
          const records = await own[at].recordsOf(entrant, thread, { keeps: 'always', edition, signal: ended });
          // A thread may have read a plug-in that is newer than its digest.
          if (!outdated.aborted) this.records.set(key, { modules, records });
        }
        onProgress?.({ done: ++done, total: this.files.length });
      }
    };
    const outcomes = await Promise.allSettled(this.threads.map(work));
    if (outdated.aborted) return undefined;
    for (const outcome of outcomes) if (outcome.status === 'rejected') throw outcome.reason;
    return this.files.flatMap((file) => entrants.flatMap((it) => this.records.get(keyOf(file, it))?.records ?? []));
  }
}

/** Runs until `signal` stops it. A strategy that is alone is compared with the target's own. */
export async function watch(paths: readonly string[], options: WatchOptions): Promise<void> {
  const { strategies: given = ['default'], output, resume, overwrite, shard, jobs, ...rest } = options;
  const { signal, onProgress, onWarning, onCompared, onFailure, search, trials, ...asked } = rest;
  let threads: Pool[] = [];
  await call(options, async () => {
    if (resume || shard) throw new UsageError(`--watch cannot be used with --${resume ? 'resume' : 'shard'}`);
    const common = await withPlainTarget(asked);
    const files = await findInputs(paths);
    const strategies = given.length > 1 ? given : [{ strategy: 'default', label: 'baseline' }, ...given];
    threads = await createThreads(Math.min(jobs ?? availableParallelism(), files.length));
    const [thread] = threads;
    const multiplied = (trying: Trying) => variantsOf(strategies, { ...common, search, trials }, files, trying);
    let variants = await multiplied({ thread, signal });
    if ((await modulesOf(variants)).flat().length === 0) {
      await entrantsOf(variants, files, { thread, signal });
      throw new UsageError('--watch needs the file of a plug-in or a model, as in --strategy ./mine.ts');
    }
    await checkOutput(output, variants, files);
    const journal = await openJournal(output, { overwrite });
    const corpus = new Corpus(files, common, threads);
    const watched = new Set<string>();
    let written = new Set<string>();
    let outdated = new AbortController();
    const outdate = (): void => outdated.abort();
    // An import that is not found has no path to watch, so after a failure the imports are listed again and again.
    let relisting: NodeJS.Timeout | undefined;
    const relist = async (): Promise<void> => {
      if ((await modulesOf(variants)).flat().some((path) => !watched.has(path))) outdate();
    };
    signal?.addEventListener('abort', outdate);
    try {
      for (; !signal?.aborted; outdated = new AbortController()) {
        const start = performance.now();
        const ended = new AbortController();
        const end = (): void => ended.abort();
        outdated.signal.addEventListener('abort', () => setTimeout(end, signal?.aborted ? 0 : GRACE_MS).unref());
        try {
          const modules = [...new Set((await modulesOf(variants)).flat())];
          for (const path of modules.filter((each) => !watched.has(each))) {
            watched.add(path);
            watchFile(path, { interval: POLL_MS }, outdate);
          }
          const edition = { files: modules, digest: modulesDigest(modules) };
          const trying = { thread, edition, signal: ended.signal };
          // The edit may have changed what is declared.
          variants = await multiplied(trying);
          const round = { edition, outdated: outdated.signal, ended: ended.signal };
          const records = await corpus.measure(await entrantsOf(variants, files, trying), round, options);
          if (records === undefined) continue;
          const compared = await compare(records, { metric: common.metric });
          // A strategy that an edit has broken leaves the last good run in place.
          const measured = new Set(records.flatMap((it) => ('error' in it ? [] : it.strategy)));
          if (records.every(({ strategy }) => measured.has(strategy) || !written.has(strategy))) {
            await journal?.replace(records);
            written = measured;
          }
          await onCompared(compared, (performance.now() - start) / 1000);
        } catch (error) {
          if (!outdated.signal.aborted) onFailure(failureOf(error));
          relisting = setInterval(relist, IMPORTS_POLL_MS);
        }
        if (!outdated.signal.aborted) await once(outdated.signal, 'abort');
        clearInterval(relisting);
      }
    } finally {
      signal?.removeEventListener('abort', outdate);
      for (const path of watched) unwatchFile(path, outdate);
      await journal?.close();
    }
    return {};
  }).finally(() => Promise.all(threads.map((thread) => thread.close())));
}

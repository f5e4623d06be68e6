import { availableParallelism } from 'node:os';
import type { TimedKernel } from '@ms/report/internal';
import pLimit from 'p-limit';
import { failureOf } from '../errors.js';
import { createPool, THIS_THREAD } from '../pool.js';
import { kernelFilesAt } from './files.js';
import { shortNames } from './names.js';
import type { TimedPath, TimeOptions } from './time.js';

/** A thread takes about as long to start and warm up as this many files take to time. */
const FILES_PER_THREAD = 16;

/** Times the functions at each path under its own options, on several threads if there are many files. `sides` has those of each path. */
export async function timeKernels(
  paths: readonly string[],
  { signal, ...options }: Omit<TimeOptions, 'timing'>,
  timings: readonly TimeOptions['timing'][],
  mostFilesWithRanges = Infinity,
): Promise<Omit<TimedPath, 'kernels'> & { readonly sides: TimedKernel[][] }> {
  // A pattern need match in only one file of a folder, so that stays one task. The task also reports an empty folder.
  const filesAt = (path: string) => (options.function === undefined ? kernelFilesAt(path).catch(() => [path]) : [path]);
  const files = await Promise.all(paths.map(filesAt));
  const threads = Math.min(availableParallelism(), Math.floor(files.flat().length / FILES_PER_THREAD));
  const pool = threads > 1 ? await createPool(threads) : THIS_THREAD;
  const ranges = files.flat().length <= mostFilesWithRanges;
  const limit = pLimit(Math.max(threads, 1));
  const time = (path: string, timing: TimeOptions['timing']): Promise<TimedPath> =>
    (path === '-' ? THIS_THREAD : pool)
      .run('time', { path, options: { ...options, timing } }, { signal })
      .catch((error) => {
        signal?.throwIfAborted();
        return { kernels: [], texts: [], warnings: [], failures: [failureOf(error)] };
      });
  const found = await Promise.all(
    files.map((side, at) => Promise.all(side.map((path) => limit(time, path, { ranges, ...timings[at] })))),
  ).finally(pool.close);
  const all = found.flat();
  const short = shortNames(all.flatMap(({ kernels }) => kernels.map(({ demangled }) => demangled)));
  return {
    sides: found.map((side) =>
      side.flatMap(({ kernels }) => kernels.map((fn) => ({ ...fn, shortName: short.get(fn.demangled) ?? fn.name }))),
    ),
    texts: all.flatMap(({ texts }) => texts),
    warnings: all.flatMap(({ warnings }) => warnings),
    failures: all.flatMap(({ failures }) => failures),
  };
}

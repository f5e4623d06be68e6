import { failureOf } from '../errors.js';
import { buildOfMs, digestOf } from '../identity.js';
import { isFinal, kindAt } from '../input/kind.js';
import { installedLlvm } from '../input/llvm.js';
import { readSource } from '../input/mir.js';
import { type Request, requestFor } from '../input/request.js';
import { launchFileOf } from '../input/triton.js';
import { llcSchedulerOf } from '../options.js';
import { isPortable } from '../plugins/files.js';
import { type Pool, THIS_THREAD } from '../pool.js';
import type { MeasureJob, Memory } from './measure-file.js';
import type { Entrant } from './plan.js';
import { type BatchRecord, MEASURES, RECORD_VERSION } from './records.js';
import type { MeasureOptions } from './variants.js';

export const inputDigest = (file: string): string | undefined =>
  digestOf([file, (/\.(llir|amdgcn|hsaco)$/.test(file) && launchFileOf(file)) || []].flat());

/** Only what several tasks need is read here. */
async function prepare(file: string, common: MeasureOptions, isShared: boolean) {
  if (isFinal(kindAt(file))) return { request: { ...common, file } as Request, source: undefined };
  const request = await requestFor(file, common);
  return { request, source: isShared || request.ir ? await readSource(request) : undefined };
}

/** One file of a run. It is read and lowered once, and remembers the figures of each order that it has had. */
export class InputFile {
  private readonly digest: string | undefined;
  private readonly prepared: ReturnType<typeof prepare>;
  private memory: Memory = new Map();

  constructor(
    readonly path: string,
    common: MeasureOptions,
    isShared: boolean,
  ) {
    this.digest = inputDigest(path);
    this.prepared = prepare(path, common, isShared);
    // Each strategy records the failure.
    this.prepared.catch(() => {});
  }

  async recordsOf(
    { label, options, recorded, modules, conditions, sweep }: Entrant,
    thread: Pool,
    { signal, ...how }: Pick<MeasureJob, 'keeps' | 'edition'> & { readonly signal?: AbortSignal },
  ): Promise<BatchRecord[]> {
    const head = { version: RECORD_VERSION, file: this.path, strategy: label } as const;
    const digests = { input: this.digest, modules };
    const tail = { options: recorded, ...(sweep && { sweep }), digests, ms: buildOfMs(), measures: MEASURES };
    try {
      const { request: common, source } = await this.prepared;
      const llvm = (common.llvm ?? (llcSchedulerOf(options) ? await installedLlvm() : undefined))?.version;
      const { strategy, postRaStrategy, mutation, set, direction, seed, aliasAnalysis, model, llvmRelease } = options;
      const changes = { strategy, postRaStrategy, mutation, set, direction, seed, aliasAnalysis, model, llvmRelease };
      const request = { ...common, ...changes, metric: options.metric, effort: undefined };
      const { results, memory } = await (isPortable(request) ? thread : THIS_THREAD).run(
        'measure',
        { request, source, memory: this.memory, conditions, ...how },
        { signal, timeoutMs: request.timeout && request.timeout * 1000 },
      );
      this.memory = memory;
      return results.map((one) => ({ ...head, functions: results.length, ...one, ...tail, llvm }));
    } catch (error) {
      const { message, code } = failureOf(error);
      if (code === 'usage' || signal?.aborted) throw error;
      return [{ ...head, error: message, ...tail }];
    }
  }
}

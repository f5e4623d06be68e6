// The records of a file that holds final code. Two runs of those compare two builds.
import type { AssemblyFunction } from '@ms/assembly/internal';
import type { FunctionTiming } from '@ms/timing';
import { InputError } from '../errors.js';
import type { Request } from '../input/request.js';
import { eachKernelFile, loadOptionsOf } from '../kernels/index.js';
import { timeFile } from '../kernels/time.js';
import { timingOf } from '../options.js';
import { warn } from '../warnings.js';
import type { FunctionResult, Metrics } from './metrics.js';

function metricsOf({ blocks, resources, metadata }: AssemblyFunction, { waves, clocks }: FunctionTiming): Metrics {
  const said = { finalVgprs: '.vgpr_count', finalAgprs: '.agpr_count', finalSpills: '.vgpr_spill_count' };
  return {
    instructions: blocks.reduce((sum, { statements }) => sum + statements.length, 0),
    finalVgprs: resources.vgprs,
    finalSgprs: resources.sgprs,
    ...Object.fromEntries(
      Object.entries(said).flatMap(([metric, key]) =>
        typeof metadata?.[key] === 'number' ? [[metric, metadata[key]]] : [],
      ),
    ),
    finalResidentWaves: waves,
    finalClocks: clocks,
  };
}

export async function measureFinalCode(request: Request, signal?: AbortSignal): Promise<FunctionResult[]> {
  const { file, strategy, mutation, set, direction, model } = request;
  if ((strategy ?? 'default') !== 'default' || (mutation ?? set ?? direction ?? model)) {
    throw new InputError(`${file} holds final code, which is measured as it is; a strategy needs its IR or MIR`);
  }
  const results: FunctionResult[] = [];
  const counts = new Map<string, number>();
  await eachKernelFile(file, { ...loadOptionsOf(request), signal }, (kernels) => {
    const { cpu, functions, warnings } = timeFile(kernels, { ...timingOf(request), ranges: false });
    warnings.forEach(warn);
    const read = new Map(kernels.assembly.functions.map((fn) => [fn.name, fn]));
    for (const timing of functions) {
      // A library may hold one function several times, and a record is known by its file and function.
      const count = (counts.get(timing.name) ?? 0) + 1;
      counts.set(timing.name, count);
      const name = count > 1 ? `${timing.name} (${count})` : timing.name;
      results.push({ function: name, cpu, metrics: metricsOf(read.get(timing.name) as AssemblyFunction, timing) });
    }
  });
  return results;
}

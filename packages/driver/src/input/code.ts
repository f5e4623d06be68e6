// Whatever can be scheduled: MIR, what LLVM makes MIR of, and assembly.
import type { MirModule } from '@ms/mir';
import type { CodeTiming } from '@ms/timing';
import type { Options } from '../options.js';
import { isAssembly } from './kind.js';
import { readModule } from './mir.js';
import { type Request, requestFor } from './request.js';

export interface OpenCode<Given extends Options> {
  readonly request: Given & Request;
  readonly module: MirModule;
  /** There if the module stands for assembly. Both go by the order that it has when they are called. */
  readonly assembly?: {
    print(): Uint8Array;
    /** By function, with the real waits. The loops have the lines of the input. */
    timings(): ReadonlyMap<string, Partial<CodeTiming>>;
  };
}

/** `isWritten`: the result is to be built, and not only looked at. */
export async function openCode<Given extends Options>(
  path: string,
  options: Given,
  isWritten = false,
): Promise<OpenCode<Given>> {
  if (isAssembly(path)) return (await import('../assembly/bind.js')).openAssembly(path, options, isWritten);
  const request = await requestFor(path, options);
  return { request, module: await readModule(request) };
}

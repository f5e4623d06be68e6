import { lacksUseOrder, lower } from '@ms/llvm/internal';
import type { MachineFunction } from '@ms/mir';
import { countsOnOrder } from '@ms/scheduler/internal';
import { fingerprint } from '@ms/search/internal';
import { bindFunction, type Target } from '@ms/targets';
import { familyWarning, timingWarnings } from '@ms/timing/internal';
import { nameOf } from '../build/edited.js';
import { hasHints, unsafeMoveIn } from '../build/respond.js';
import { InputError } from '../errors.js';
import { parseSource } from '../input/mir.js';
import type { IrRequest } from '../input/request.js';
import { targetOf } from '../input/target.js';
import { warn } from '../warnings.js';

/** What tuning knows of a module before it has compiled it. Plain data. */
export interface Subject {
  readonly request: IrRequest;
  /** By name. `unsafe` says why LLVM can't be left to save the function's registers, if it can't. */
  readonly functions: ReadonlyMap<
    string,
    {
      readonly fingerprint: string;
      readonly cpu: string;
      readonly unsafe: string | undefined;
      readonly countsOnOrder: boolean;
      readonly hasHints: boolean;
    }
  >;
  /** The instructions of the largest block. */
  readonly largestBlock: number;
  /** A build must forget what that form of IR leaves out, to get the same code. */
  readonly fromText: boolean;
  /** On a CPU: the processor whose model times the code, and the features that reading its assembly takes. */
  readonly cpuModel?: { readonly cpu: string; readonly features: string; readonly isInOrder: boolean };
}

export const cpuModelOf = (fn: MachineFunction, target: Target, { mattr }: IrRequest): Subject['cpuModel'] => ({
  cpu: fn.attributes.get('tune-cpu') ?? target.cpu,
  features: [fn.attributes.get('target-features'), mattr].filter(Boolean).join(),
  isInOrder: target.model.microOpBufferSize <= 1,
});

/** Lowers the IR as far as the scheduler, to learn its target and functions. */
export async function readSubject(request: IrRequest, signal: AbortSignal | undefined): Promise<Subject> {
  const text = await lower(request.llvm, { ...request.ir, signal });
  if (!/^body:/m.test(text)) throw new InputError(`${request.file} defines no function`);
  const functions = new Map();
  let largestBlock = 0;
  let cpuModel: Subject['cpuModel'];
  for (const fn of parseSource({ file: `${request.file} (as MIR)`, text }).functions) {
    const target = await targetOf(fn, request);
    const code = bindFunction(fn, target);
    for (const { instrs } of code.blocks)
      largestBlock = Math.max(largestBlock, instrs.filter(({ isDebug }) => !isDebug).length);
    const unsafe = code.gcn && unsafeMoveIn(fn, target);
    functions.set(nameOf(fn), {
      fingerprint: fingerprint(fn),
      cpu: target.cpu,
      unsafe,
      countsOnOrder: countsOnOrder(code),
      hasHints: hasHints(fn),
    });
    if (code.gcn) {
      for (const guess of [...timingWarnings(code, request), familyWarning(code.gcn.subtarget)]) if (guess) warn(guess);
    } else {
      cpuModel ??= cpuModelOf(fn, target, request);
    }
  }
  return { request, functions, cpuModel, largestBlock, fromText: await lacksUseOrder(request.ir) };
}

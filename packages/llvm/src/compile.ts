import { join } from 'node:path';
import {
  type AppliedSchedule,
  type BridgeOptions,
  bridgeArguments,
  bridgePlugin,
  converse,
  type Scheduler,
} from './bridge.js';
import { type FinalCode, RESOURCE_REMARKS, readFinalCode } from './final-code.js';
import type { Llvm } from './install.js';
import { type LlcOptions, llcArguments, onIrFile, rejectUnknownProcessor, withNamedProcessor } from './llc.js';
import { type RunResult, run } from './process.js';

/** How to compile. */
export interface CompileOptions extends LlcOptions, BridgeOptions {
  /** Takes the place of LLVM's scheduler. Without it this is a plain llc compile, which needs no plug-in. */
  readonly schedule?: Scheduler;
  /** Runs LLVM's verifier after every pass. Some of LLVM's own schedulers emit invalid code without it. */
  readonly verify?: boolean;
  /** Also makes an object file, by a second run of llc that is given the same schedules. */
  readonly object?: boolean;
}

/** The result of a compile. */
export interface Compiled {
  readonly assembly: string;
  readonly object: Uint8Array | undefined;
  readonly functions: readonly FinalCode[];
  /** Each passage through the bridge, in order. */
  readonly applied: readonly AppliedSchedule[];
  /** Whatever else llc said. */
  readonly warnings: string;
}

/** Compiles a file of IR or bitcode with llc. An error thrown by `schedule` ends the compile and is thrown on. */
export async function compile(llvm: Llvm, file: string, options: CompileOptions = {}): Promise<Compiled> {
  const bridge = options.schedule ? [`-load=${await bridgePlugin(llvm)}`, ...bridgeArguments(options)] : [];
  const args = llcArguments(await withNamedProcessor(llvm, file, options));
  const llc = (flags: string[], schedule?: Scheduler, onApplied?: (a: AppliedSchedule) => void): Promise<RunResult> =>
    onIrFile(file, (path, input) =>
      run(join(llvm.binDir, 'llc'), [...bridge, ...args, ...flags, '--', path], {
        input,
        timeoutMs: options.timeoutMs,
        signal: options.signal,
        converse: schedule && ((channel) => converse(channel, schedule, onApplied)),
      }),
    );

  const { schedule } = options;
  const answers: ReturnType<Scheduler>[] = [];
  const record: Scheduler | undefined =
    schedule &&
    ((...request) => {
      const answer = schedule(...request);
      answers.push(answer);
      return answer;
    });
  const applied: AppliedSchedule[] = [];
  const flags = [
    '-filetype=asm',
    '-asm-verbose',
    RESOURCE_REMARKS,
    ...(options.verify ? ['-verify-machineinstrs'] : []),
  ];
  const { stdout, stderr } = await llc(flags, record, (passage) => applied.push(passage));
  rejectUnknownProcessor(stderr);

  let replayed = 0;
  const replay = schedule && (() => answers[replayed++]);
  const assembly = stdout.toString();
  return {
    assembly,
    object: options.object ? (await llc(['-filetype=obj'], replay)).stdout : undefined,
    functions: readFinalCode(assembly, stderr),
    applied,
    warnings: stderr.replace(/^remark: .*\n/gm, ''),
  };
}

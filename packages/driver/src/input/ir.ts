// From a request for a file of IR to what llc is given.
import type { LlcOptions, Llvm } from '@ms/llvm';
import {
  flagName,
  foldFlags,
  followIr,
  type Input,
  readIr,
  runTool,
  withAttribute,
  withDemands,
} from '@ms/llvm/internal';
import { InputError } from '../errors.js';
import type { Options } from '../options.js';
import { withPlainTarget } from './host.js';
import { kindAt } from './kind.js';
import { installedLlvm } from './llvm.js';
import { checkTarget } from './target.js';
import { isTritonIr, TRITON_FLAGS, type TritonLaunch, tritonFeatures } from './triton.js';

/** Adds each of `defaults` that has no namesake among the given flags. */
export const withDefaults = (given: readonly string[] = [], defaults: readonly string[]): string[] => [
  ...defaults.filter((flag) => !given.some((other) => flagName(other) === flagName(flag))),
  ...given,
];

function tritonFlags(given: readonly string[], launch: TritonLaunch | undefined): string[] {
  if (launch?.fuses === undefined) return withDefaults(given, TRITON_FLAGS);
  const contraction = `-fp-contract=${launch.fuses ? 'fast' : 'on'}`;
  return withDefaults(withDemands(given, [contraction], launch.file), TRITON_FLAGS);
}

/** llc has no flag for either of these, so they go into the IR. */
function edited(ir: string, mtune: string | undefined, isTriton: boolean): string {
  const tuning = `"tune-cpu"="${mtune}"`;
  const tuned = mtune ? withAttribute(ir.replace(/"tune-cpu"="[^"]*"/g, tuning), tuning) : ir;
  // Triton inlines every function that does not forbid it. A kernel alone needs no edit.
  const hasCallees = isTriton && (ir.match(/^define /gm)?.length ?? 0) > 1;
  return hasCallees ? withAttribute(tuned, 'alwaysinline', 'noinline') : tuned;
}

/** The IR of source code or in a container, with the options for llc. Undefined for a file of IR. */
async function unpacked(file: string, given: Options): Promise<{ text: string; options: Options } | undefined> {
  const kind = kindAt(file) ?? 'ir';
  if (kind === 'ir') return undefined;
  const { codeGenerationFlags, irIn } = await import('../kernels/ir.js');
  const { mcpu, mattr, mtriple, llcFlags: flags = [], timeout } = given;
  const text = await irIn(file, { mcpu, mattr, mtriple, flags, timeoutMs: timeout && timeout * 1000 });
  const llcFlags = kind === 'source' ? codeGenerationFlags(flags, /^target triple = "amdgcn/m.test(text)) : flags;
  return { text, options: { ...given, llcFlags } };
}

/** What IR seems to lack, it may have lost with its end. So before that is blamed, LLVM is asked whether it parses. */
async function followParsed(llvm: Llvm, file: string, text: string, options: LlcOptions): Promise<Input> {
  try {
    return followIr(file, text, options);
  } catch (error) {
    const limits = { input: text.replace(/^\ufeff/, ''), timeoutMs: options.timeoutMs };
    await runTool(llvm, 'llvm-as', ['-disable-verify', '-disable-output'], limits).catch(({ message }: Error) => {
      const [, place, cause] = /<stdin>(:\d+):\d+: error: (.*)/.exec(message) ?? [];
      if (cause) throw new InputError(`${file}${place}: this IR cannot be parsed: ${cause}`);
    });
    throw error;
  }
}

export async function loadIr(file: string, asked: Options, launch: TritonLaunch | undefined) {
  const made = await unpacked(file, asked);
  const given = made?.options ?? asked;
  const named = foldFlags({ triple: given.mtriple, cpu: given.mcpu, features: given.mattr, flags: given.llcFlags });
  const { triple, flags = [] } = named;
  const request = await withPlainTarget({ ...given, mtriple: triple, mcpu: named.cpu, mattr: named.features });
  const { mtune, timeout } = request;
  checkTarget(request);
  const llvm = await installedLlvm().catch((error: Error) => {
    throw new InputError(`${file}: this is LLVM IR, not MIR, and it cannot be lowered: ${error.message}`);
  });
  const timeoutMs = timeout && timeout * 1000;
  const original = made?.text ?? (await readIr(llvm, file, { timeoutMs }));
  const isTriton = launch !== undefined || isTritonIr(file, original);
  const text = edited(original, mtune, isTriton);
  const ir = await followParsed(llvm, file, text, {
    triple,
    cpu: request.mcpu,
    features: [isTriton && tritonFeatures(request.mcpu), request.mattr].filter(Boolean).join(),
    flags: isTriton ? tritonFlags(flags, launch) : flags,
    timeoutMs,
  });
  return {
    ...request,
    // The IR may have another name for the processor.
    mcpu: request.mcpu && ir.cpu,
    // Those of source code are clang's, which a saved schedule needs again.
    llcFlags: made ? asked.llcFlags : flags,
    llvm,
    isTriton,
    ir: text === original && !made ? ir : { ...ir, text: text.trimStart() },
  };
}

import { readFile } from 'node:fs/promises';
import { assemble } from '@ms/llvm/internal';
import { type TunedAssembly, tuneAssembly } from '@ms/search';
import { InputError } from '../errors.js';
import { installedLlvm } from '../input/llvm.js';
import { tritonLaunchOf } from '../input/triton.js';
import { loadOptionsOf } from '../kernels/index.js';
import { type Options, timingOf } from '../options.js';
import { onlyKernelFile } from './prove.js';

/** `data` is the file to write: the text, or with `object` what the assembler makes of it. */
export async function tuneKernelFile(
  path: string,
  options: Options & { readonly object?: boolean },
): Promise<TunedAssembly & { readonly data: string | Uint8Array }> {
  const kernels = await onlyKernelFile(path, loadOptionsOf(options));
  const { expansion, ...reading } = kernels.reading;
  if (expansion) {
    throw new InputError(`${path}: macros and raw words cannot be reordered; tune what llvm-mc prints for the file`);
  }
  const loss = await kernels.whyNotRebuildable?.();
  if (loss !== undefined)
    throw new InputError(`${path} cannot be rebuilt from its assembly, as ${loss}; tune its source`);
  // Bytes that are not UTF-8 must come out as they went in.
  const encoding = kernels.isOwnText && kernels.text.includes('\ufffd') ? 'latin1' : 'utf8';
  const text = encoding === 'latin1' ? await readFile(path, encoding) : kernels.text;
  const launch = tritonLaunchOf(path);
  const { lds = launch?.lds, workgroupSize = launch?.workgroupSize, effort, seed } = options;
  const tuned = tuneAssembly(text, { ...reading, ...timingOf(options), lds, workgroupSize, effort, seed });
  if (!options.object) return { ...tuned, data: Buffer.from(tuned.text, encoding) };
  const triple = /\.amdgcn_target "(amdgcn-\w*-\w*)/.exec(text)?.[1] ?? options.mtriple ?? 'amdgcn-amd-amdhsa';
  const target = {
    triple,
    cpu: tuned.cpu,
    features: options.mattr,
    timeoutMs: options.timeout && options.timeout * 1000,
  };
  return { ...tuned, data: await assemble(await installedLlvm(), tuned.text, target) };
}

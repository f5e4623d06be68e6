import { readFile } from 'node:fs/promises';
import { checkAssembly, repairAssembly } from '@ms/assembly';
import { applyEdits } from '@ms/assembly/internal';
import type { CheckedFile } from '@ms/report/internal';
import { withClocks } from '@ms/timing/internal';
import { InputError, UsageError } from '../errors.js';
import { eachKernelFile, type KernelFile, type LoadOptions } from './index.js';

function checked({ assembly, reading: { file }, names }: KernelFile, excess: boolean): CheckedFile {
  const result = checkAssembly(assembly, { file, excess });
  return { ...result, file, names, excess: withClocks(assembly, result.excess) };
}

/** Checks the waits and wait states of every function at a path. */
export async function checkKernels(
  path: string,
  options: LoadOptions,
  { onWarning, onFailure }: { onWarning(text: string): void; onFailure(error: unknown): void },
): Promise<CheckedFile[]> {
  const files: CheckedFile[] = [];
  const use = (kernels: KernelFile): void => {
    kernels.assembly.warnings.forEach(onWarning);
    files.push(checked(kernels, true));
  };
  await eachKernelFile(path, options, use, onFailure);
  return files;
}

const NOT_ASSEMBLY = /\.(o|obj|hsaco|co|so|a|bc|ll|llir|mir|hip|cu|cl|c|cc|cpp)$/i;

/** What was wrong in the one piece of assembly at a path, and that assembly with it put right. */
export async function repairKernels(
  path: string,
  options: LoadOptions & { readonly output?: string },
): Promise<{ readonly found: CheckedFile; readonly data: string | Uint8Array }> {
  if (NOT_ASSEMBLY.test(options.output ?? '')) {
    throw new UsageError(`-o ${options.output}: --fix writes assembly, so end the name in .s`);
  }
  const all: KernelFile[] = [];
  await eachKernelFile(path, options, (kernels) => {
    if (all.push(kernels) > 1) {
      throw new InputError(`${path} holds more than one file of GPU code; choose one with --mcpu or --function`);
    }
  });
  const [kernels] = all;
  const loss = await kernels.whyNotRebuildable?.();
  if (loss)
    throw new InputError(`${path} cannot be rebuilt from its disassembly: ${loss}. Repair its assembly or source.`);
  const { text, edits } = repairAssembly(kernels.text, kernels.reading);
  // Edited as bytes, so that a byte-order mark or a comment in another encoding stays as it is.
  const bytes = kernels.isOwnText && path !== '-' ? await readFile(kernels.path, 'latin1') : undefined;
  return { found: checked(kernels, false), data: bytes ? Buffer.from(applyEdits(bytes, edits), 'latin1') : text };
}

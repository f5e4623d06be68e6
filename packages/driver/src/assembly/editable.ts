import { readFile } from 'node:fs/promises';
import type { ReadOptions } from '@ms/assembly';
import { InputError, UsageError } from '../errors.js';
import { checkTarget } from '../input/target.js';
import { tritonLaunchOf } from '../input/triton.js';
import { loadOptionsOf } from '../kernels/index.js';
import type { Options } from '../options.js';
import { onlyKernelFile } from './prove.js';

/** Assembly whose lines can be moved. */
export interface Editable {
  readonly text: string;
  readonly reading: ReadOptions & { readonly file: string };
  /** The options, with the launch that Triton has left beside the file. */
  readonly launched: Options;
  /** Bytes that are not UTF-8 must come out as they went in. */
  readonly encoding: 'utf8' | 'latin1';
}

/** `isWritten`: the text is to be built again, and not only looked at. */
export async function readEditable(path: string, options: Options, isWritten: boolean): Promise<Editable> {
  if (options.llcFlags?.length) throw new UsageError(`${path} is final code, so flags for llc have no effect`);
  checkTarget(options);
  const kernels = await onlyKernelFile(path, loadOptionsOf(options));
  const { expansion, ...reading } = kernels.reading;
  if (expansion) {
    throw new InputError(`${path}: macros and raw words cannot be reordered; give what llvm-mc prints for the file`);
  }
  const loss = isWritten ? await kernels.whyNotRebuildable?.() : undefined;
  if (loss !== undefined)
    throw new InputError(`${path} cannot be rebuilt from its assembly, as ${loss}; give its source`);
  const encoding = kernels.isOwnText && kernels.text.includes('\ufffd') ? 'latin1' : 'utf8';
  const text = encoding === 'latin1' ? await readFile(path, encoding) : kernels.text;
  const launch = tritonLaunchOf(path);
  const { lds = launch?.lds, workgroupSize = launch?.workgroupSize } = options;
  return { text, reading, encoding, launched: { ...options, lds, workgroupSize } };
}

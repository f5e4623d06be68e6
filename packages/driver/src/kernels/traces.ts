// rocprofv3's thread traces on disk.
import { existsSync, readFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { readThreadTrace, type ThreadTrace, timeTrace } from '@ms/timing';
import { InputError } from '../errors.js';
import { type Options, type Steering, timingOf } from '../options.js';
import { warn } from '../warnings.js';
import { kernelFilesAt, type Opened, openFile } from './files.js';

export function readTrace(
  { path, file, bytes, isFile }: Opened,
  { mcpu, mattr }: Pick<Options, 'mcpu' | 'mattr'>,
): ThreadTrace {
  const beside = (name: string): string | undefined => {
    const other = join(dirname(path), basename(name));
    return existsSync(other) ? new TextDecoder().decode(readFileSync(other)) : undefined;
  };
  const isInFolder = isFile && basename(path) === 'code.json';
  return readThreadTrace(new TextDecoder().decode(bytes), {
    file,
    cpu: mcpu,
    features: mattr,
    ...(isInFolder && { beside }),
  });
}

/** Adds what can be fitted to the trace that `measured` names. The launch that is given is that of the other code. */
export async function withFits<Given extends Options & { readonly measured?: string }>(
  options: Given,
): Promise<Given & Steering> {
  if (options.measured === undefined) return options;
  const paths = await kernelFilesAt(options.measured);
  if (paths.length > 1)
    throw new InputError(`--measured takes one trace, and ${options.measured} holds ${paths.length} files`);
  const opened = await openFile(paths[0]);
  if (opened.kind !== 'trace')
    throw new InputError(`${opened.file} is no thread trace; give a ui_output folder, its code.json or the CSV`);
  const { device, hardware, l1Hits, l2Hits, bankConflicts } = timingOf(options);
  const figures = { device, hardware, l1Hits, l2Hits, bankConflicts, ranges: false, isSafe: true };
  const { fits, warnings } = timeTrace(readTrace(opened, options), figures);
  warnings.forEach(warn);
  return { ...options, fits };
}

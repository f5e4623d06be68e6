// Finds the files that hold kernels, and reads their bytes.
import { createReadStream } from 'node:fs';
import { stat } from 'node:fs/promises';
import { join } from 'node:path';
import { ASSEMBLY_LIMITS } from '@ms/assembly';
import { glob } from 'tinyglobby';
import { checkFoundInputs } from '../destinations.js';
import { causeOf, InputError } from '../errors.js';
import { HEAD_BYTES, isFolder, type Kind, kindOf } from '../input/kind.js';

/** A file, told apart. */
export interface Opened {
  readonly path: string;
  /** Its name in messages. */
  readonly file: string;
  readonly kind: Kind | undefined;
  /** It can be read again, unlike a pipe. */
  readonly isFile: boolean;
  /** Undefined for a binary that LLVM's programs can read where it lies. */
  readonly bytes: Buffer | undefined;
}

const BINARY: readonly (Kind | undefined)[] = ['code-object', 'bundle', 'host', 'archive'];

/** A pipe has no size, may never end, and can be read only once. */
export async function openFile(path: string, file = path === '-' ? '<stdin>' : path): Promise<Opened> {
  const chunks: Buffer[] = [];
  const limit = ASSEMBLY_LIMITS.characters;
  let isFile = false;
  try {
    const stats = path === '-' ? undefined : await stat(path);
    isFile = stats?.isFile() === true;
    let size = 0;
    for await (const chunk of stats ? createReadStream(path, { highWaterMark: HEAD_BYTES }) : process.stdin) {
      const kind = size === 0 && isFile ? kindOf(chunk, file) : undefined;
      if (BINARY.includes(kind)) return { path, file, kind, isFile, bytes: undefined };
      size += chunk.length;
      if (Math.max(size, stats?.size ?? 0) > limit)
        throw new Error(`it is over ${limit / 2 ** 20} MiB, the limit for text`);
      chunks.push(chunk);
    }
  } catch (error) {
    throw error instanceof InputError ? error : new InputError(`cannot read ${file}: ${causeOf(error)}`);
  }
  const bytes = Buffer.concat(chunks);
  return { path, file, kind: kindOf(bytes, file), isFile, bytes };
}

/** Of the files that share a stem, as in a folder of Triton's, the one whose ending comes first stands for all. */
export const FINAL_ENDINGS = ['amdgcn', 's', 'S', 'asm', 'isa', 'hsaco', 'co', 'o', 'llir', 'll', 'bc', 'hip', 'cl'];

/** The files in a folder and below it, in an order that is the same on every machine. */
export async function filesIn(folder: string, endings: readonly string[]): Promise<string[]> {
  const names = await glob(`**/*.{${endings}}`, { cwd: folder });
  const best = new Map<string, number>();
  for (const name of names) {
    const dot = name.lastIndexOf('.');
    const [stem, rank] = [name.slice(0, dot), endings.indexOf(name.slice(dot + 1))];
    best.set(stem, Math.min(rank, best.get(stem) ?? rank));
  }
  const files = Array.from(best, ([stem, rank]) => join(folder, `${stem}.${endings[rank]}`)).sort();
  checkFoundInputs(files);
  return files;
}

/** The files with kernels that a path stands for: itself, or those in it if it is a folder. */
export async function kernelFilesAt(path: string): Promise<string[]> {
  if (!isFolder(path)) return [path];
  // A trace's folder also has copies of its source files.
  const traces = await glob(['code.json', 'ui_output_*/code.json'], { cwd: path });
  const files = traces.length > 0 ? traces.sort().map((name) => join(path, name)) : await filesIn(path, FINAL_ENDINGS);
  if (files.length > 0) return files;
  throw new InputError(`${path} holds no kernel: no file in it ends in .${FINAL_ENDINGS.join(', .')}`);
}

// For the commands that schedule: the one module of IR in a folder, a container or source code.
import { existsSync } from 'node:fs';
import { readIr } from '@ms/llvm/internal';
import { InputError } from '../errors.js';
import { KIND_NAMES, type Kind } from '../input/kind.js';
import { installedLlvm } from '../input/llvm.js';
import { filesIn, openFile } from './files.js';
import { type UnpackOptions, withLeaves } from './unpack.js';

export async function irFileIn(folder: string): Promise<string> {
  const files = await filesIn(folder, ['llir', 'll', 'bc']);
  if (files.length === 1) return files[0];
  if (files.length === 0) throw new InputError(`${folder}: this is a folder with no IR in it; give a file`);
  throw new InputError(`${folder} holds ${files.length} files of IR; give one, such as ${files[0]}, or use 'ms batch'`);
}

export function finalCodeError(file: string, kind: Kind): InputError {
  const beside = ['llir', 'll', 'bc'].map((ending) => file.replace(/(\.\w+)?$/, `.${ending}`)).find(existsSync);
  return new InputError(
    `${file}: this is ${KIND_NAMES[kind]}, in which the code is final, and scheduling starts from IR or MIR. ` +
      `Give ${beside ?? 'its IR or its source code'}, or use 'ms time', 'ms check' or 'ms report'.`,
  );
}

export async function irIn(file: string, options: UnpackOptions): Promise<string> {
  const opened = await openFile(file);
  const flags = options.flags?.filter((...each) => !isLlcs(...each));
  return withLeaves(opened, { ...options, flags, wants: 'ir' }, async (leaves) => {
    const modules = leaves.flatMap((leaf) => (leaf.kind === 'ir' ? leaf : []));
    if (modules.length === 0) throw finalCodeError(file, opened.kind ?? 'assembly');
    if (modules.length === 1) return readIr(await installedLlvm(), modules[0].path, options);
    const names = modules.map((module) => module.file).join(', ');
    throw new InputError(`${file} holds several modules of IR; choose one, as with --mcpu: ${names}`);
  });
}

/** A saved schedule adds flags of llc's own to those that it was tuned with. */
const isLlcs = (flag: string, at: number, flags: readonly string[]): boolean =>
  flag.startsWith('-amdgpu-') && flags[at - 1] !== '-mllvm';

/** Of clang's flags for a source file, those that it would pass on to code generation. */
export function codeGenerationFlags(flags: readonly string[], isGpu: boolean): string[] {
  const level = flags.map((flag) => /^-O([0-3])$/.exec(flag)?.[1]).findLast(Boolean) ?? (isGpu ? 3 : 2);
  return [`-O${level}`, ...flags.filter((flag, at) => flags[at - 1] === '-mllvm' || isLlcs(flag, at, flags))];
}

// What a file holds, told by its first bytes. Its name counts only where those could be several things.

import { closeSync, existsSync, openSync, readSync, statSync } from 'node:fs';
import { InputError } from '../errors.js';
import { type Kind, textKind } from './text-kind.js';

export { KIND_NAMES, type Kind } from './text-kind.js';

/** Enough to get past any licence at the top. */
export const HEAD_BYTES = 2 ** 16;

const ELF_MACHINE = { offset: 18, amdgpu: 224, cuda: 190 };

/** All patterns here are for bytes read as Latin-1. */
const MAGIC: readonly (readonly [RegExp, Kind])[] = [
  [/^(BC\xc0\xde|\xde\xc0\cW\v)/, 'ir'],
  [/^(__CLANG_OFFLOAD_BUNDLE__|CCOB[\cA-\cI]\0)/, 'bundle'],
  [/^!<arch>\n/, 'archive'],
];

/** Each with what it is, and what to do. */
const FOREIGN_BINARY: readonly (readonly [RegExp, string])[] = [
  [/^(\xff\xfe\0\0|\0\0\xfe\xff)/, 'UTF-32 text; save it as UTF-8'],
  [/^(\xff\xfe|\xfe\xff|([^\0]\0){4}|(\0[^\0]){4})/, 'UTF-16 text; save it as UTF-8'],
  [/^(\c_\x8b|PK\cC\cD|\xfd7zXZ|\(\xb5\/\xfd|BZh\d)/, 'a compressed file; unpack it first'],
  [/^\cC\cB#\cG/, "SPIR-V, which no GPU runs as it is; give its driver's listing, from RGA or RADV_DEBUG=shaders"],
  [/\0/, 'not UTF-8 text, as it has zero bytes, and no binary that holds AMD GPU code'],
];

const FOREIGN_TEXT: readonly (readonly [RegExp, string])[] = [
  [/^version https:\/\/git-lfs/, "a pointer to a file in Git LFS; get the file with 'git lfs pull'"],
  [/^\.target\s+sm_/m, 'PTX, for NVIDIA GPUs, which are not supported'],
  [/^ *tt\.func /m, "Triton's own IR; give the .llir or .amdgcn beside it, or its folder"],
  [/^ *@(triton|gluon)\.jit/m, "a Triton program; run it, and give Triton's cache, such as ~/.triton/cache"],
];

/** Undefined for text of no known kind, which its reader will say more of. Throws for what cannot hold a kernel. */
export function kindOf(bytes: Buffer, file: string): Kind | undefined {
  const head = bytes.toString('latin1', 0, HEAD_BYTES);
  const refuse = (what: string): never => {
    throw new InputError(`${file}: this is ${what}`);
  };
  if (head.startsWith('\x7fELF') && head.length > ELF_MACHINE.offset + 1) {
    const machine = bytes.readUInt16LE(ELF_MACHINE.offset);
    if (machine === ELF_MACHINE.cuda) refuse('code for an NVIDIA GPU, which is not supported');
    return machine === ELF_MACHINE.amdgpu ? 'code-object' : 'host';
  }
  const binary = MAGIC.find(([pattern]) => pattern.test(head))?.[1];
  if (binary) return binary;
  const foreign = [...FOREIGN_BINARY, ...FOREIGN_TEXT].find(([pattern]) => pattern.test(head));
  return foreign ? refuse(foreign[1]) : textKind(head.replace(/^\xef\xbb\xbf/, ''), file);
}

export const isFolder = (path: string): boolean => path !== '-' && existsSync(`${path}/.`);

function headOf(path: string): Buffer {
  const head = Buffer.alloc(HEAD_BYTES);
  try {
    // A pipe can be read only once.
    if (!statSync(path).isFile()) return head.subarray(0, 0);
    const file = openSync(path, 'r');
    const length = readSync(file, head);
    closeSync(file);
    return head.subarray(0, length);
  } catch {
    // Whoever reads the file reports that.
    return head.subarray(0, 0);
  }
}

/** The same for a path. Of a file that is named as MIR, the parser has more to say. */
export const kindAt = (path: string): Kind | undefined => (path.endsWith('.mir') ? 'mir' : kindOf(headOf(path), path));

/** Text of no known kind counts as MIR. What cannot hold a kernel does not, and fails when it is read. */
export function isMir(path: string): boolean {
  try {
    return !isFolder(path) && (kindAt(path) ?? 'mir') === 'mir';
  } catch {
    return false;
  }
}

/** Whether a kind of file is past scheduling. A container may still hold IR. */
export const isFinal = (kind: Kind | undefined): boolean => !['mir', 'ir', 'source', undefined].includes(kind);

/** Whether a path is one file of assembly or one code object. */
export const isAssembly = (path: string): boolean =>
  !isFolder(path) && ['assembly', 'code-object'].includes(kindAt(path) ?? '');

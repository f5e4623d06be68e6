// Opens containers, and compiles source code, until only assembly, code objects and IR are left.
import { writeFile } from 'node:fs/promises';
import type { ExpandedLine } from '@ms/assembly/internal';
import { bundleParts, splitLines } from '@ms/assembly/internal';
import type { RunLimits } from '@ms/llvm/internal';
import { InputError } from '../errors.js';
import { KIND_NAMES, kindOf } from '../input/kind.js';
import { targetIdOf } from '../input/target-id.js';
import { archiveMembers, hostParts, isWanted, newPath, type Unpacking, unbundle } from './containers.js';
import { type Opened, openFile } from './files.js';
import { compileSource, type SourceOptions } from './source.js';
import { inScratchFolder, toolsOf } from './tools.js';

export interface UnpackOptions extends RunLimits {
  readonly mcpu?: string;
  readonly mattr?: string;
  readonly mtriple?: string;
  /** For the program that takes the file: clang for source code, llc for IR, and `-I` and `-D` for assembly. */
  readonly flags?: readonly string[];
}

/** `file` is its name in messages. `isPart` says that it lay in a container, or was compiled from source code. */
export type Leaf = { readonly file: string; readonly isPart: boolean } & (
  | { readonly kind: 'ir' | 'code-object'; readonly path: string }
  | { readonly kind: 'assembly'; readonly text: string; readonly expansion?: readonly ExpandedLine[] }
);

const CONTAINERS = { bundle: unbundle, host: hostParts, archive: archiveMembers };

async function leavesOf(
  opened: Opened,
  labels: string[],
  name: string,
  options: UnpackOptions & SourceOptions,
  unpacking: Unpacking,
): Promise<Leaf[]> {
  const { kind = 'assembly', bytes } = opened;
  const named = (more: string[]): string =>
    more.some(Boolean) ? `${name} (${more.filter(Boolean).join(', ')})` : name;
  const [file, isPart] = [named(labels), labels.length > 0];
  const saved = async (content: string | Buffer): Promise<string> => {
    const path = await newPath(unpacking);
    await writeFile(path, content);
    return path;
  };
  const text = (): string => new TextDecoder('utf-8', { ignoreBOM: true }).decode(bytes);
  if (kind === 'mir') throw new InputError(`${file}: this is MIR, not final code; 'ms stats' estimates its clocks`);
  if (kind === 'assembly') return isPart ? [] : [{ kind, file, isPart, text: text() }];
  if (kind === 'text-bundle') {
    const whole = text();
    const leaves: Leaf[] = [];
    const parts = bundleParts(splitLines(whole, file)).filter(({ target }) => isWanted(target, unpacking));
    for (const { target, lines } of parts) {
      const own = lines.map((line) => `${line.text}\n`).join('');
      const head = { file: parts.length > 1 ? named([target]) : file, isPart: true };
      if (kindOf(Buffer.from(own), '') === 'ir') leaves.push({ ...head, kind: 'ir', path: await saved(own) });
      else leaves.push({ ...head, kind: 'assembly', text: whole, expansion: lines });
    }
    return leaves;
  }
  if (kind === 'trace') throw new InputError(`${file}: this is a thread trace, which only time, report and check take`);
  const path = opened.isFile ? opened.path : await saved(bytes ?? '');
  if (kind === 'ir' || kind === 'code-object') return [{ kind, file, isPart, path }];
  if (kind === 'source') {
    const made = await compileSource({ path, file, text: text() }, options, unpacking.tools);
    if (options.wants === 'ir') return [{ kind: 'ir', file, isPart: true, path: await saved(made) }];
    return [{ kind: 'assembly', file: `${file} (as assembly)`, isPart: true, text: made }];
  }
  const parts = await CONTAINERS[kind](path, unpacking).catch((error: Error) => {
    if (error.name !== 'LlvmError') throw error;
    const doubt = / (crashed|failed)\b/.test(error.message) ? '; it may be cut short or damaged' : '';
    throw new InputError(`${file}: cannot unpack it${doubt}: ${error.message}`);
  });
  const leaves: Leaf[] = [];
  for (const part of parts) {
    const inner = [...labels, parts.length > 1 ? part.label : ''];
    leaves.push(...(await leavesOf(await openFile(part.path, named(inner)), inner, name, options, unpacking)));
  }
  return leaves;
}

/** Lends what a file holds for the processor of `options`, or for all. Throws if that is nothing. */
export function withLeaves<T>(
  opened: Opened,
  options: UnpackOptions & SourceOptions,
  use: (leaves: Leaf[]) => Promise<T>,
): Promise<T> {
  return inScratchFolder(async (folder) => {
    const others = new Set<string>();
    const unpacking = { tools: toolsOf(options), folder, cpu: targetIdOf(options), others };
    const leaves = await leavesOf(opened, [], opened.file, options, unpacking);
    if (leaves.length > 0) return use(leaves);
    const what = `${opened.file}: this is ${KIND_NAMES[opened.kind ?? 'host']}`;
    if (others.size === 0) throw new InputError(`${what}, with no code for an AMD GPU in it`);
    throw new InputError(`${what} with code for ${[...others].sort().join(', ')}, and none for ${unpacking.cpu}`);
  });
}

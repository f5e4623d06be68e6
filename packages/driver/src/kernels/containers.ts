// Takes the device code out of offload bundles, host objects, libraries and archives.
import { mkdtemp, readFile, writeFile } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { bundleTarget } from '@ms/assembly/internal';
import { fits } from '../input/target-id.js';
import type { Tools } from './tools.js';

/** A code object, bitcode or another container, in a file of its own. */
export interface Part {
  readonly path: string;
  /** Tells it from the others in its container. */
  readonly label: string;
}

/** Where to put the parts, and which target ID's are wanted. */
export interface Unpacking {
  readonly tools: Tools;
  readonly folder: string;
  readonly cpu: string | undefined;
  /** Gathers the target IDs of the parts that were left out. */
  readonly others: Set<string>;
}

/** A linker joins the bundles of its inputs, each at a multiple of this. */
const BUNDLE_ALIGNMENT = 4096;
const BUNDLE_START = /^(__CLANG_OFFLOAD_BUNDLE__|CCOB[\cA-\cI]\0)/;

export const newPath = async ({ folder }: Unpacking): Promise<string> =>
  join(await mkdtemp(join(folder, 'part-')), 'part');

export function isWanted(target: string, { cpu, others }: Pick<Unpacking, 'cpu' | 'others'>): boolean {
  if (cpu === undefined || fits(target, cpu)) return true;
  others.add(target);
  return false;
}

/** `type` is `o` where the entries are sections of an object, and `bc` for a bundle that is a file. */
export async function unbundle(path: string, unpacking: Unpacking, type = 'bc'): Promise<Part[]> {
  const bundler = (...flags: string[]) =>
    unpacking.tools('clang-offload-bundler', [`--type=${type}`, `--input=${path}`, ...flags]);
  const parts: Part[] = [];
  for (const entry of (await bundler('--list')).split('\n').sort()) {
    const label = bundleTarget(entry);
    if (label === undefined || !isWanted(label, unpacking)) continue;
    const part = { path: await newPath(unpacking), label };
    await bundler('--unbundle', `--targets=${entry}`, `--output=${part.path}`);
    parts.push(part);
  }
  return parts;
}

/** `llvm-objdump --offloading` would do this, but in LLVM 22 it silently skips a compressed bundle after a plain one. */
async function fatBinaryParts(path: string, unpacking: Unpacking): Promise<Part[]> {
  const dump = await newPath(unpacking);
  await unpacking.tools('llvm-objcopy', [`--dump-section=.hip_fatbin=${dump}`, path, '/dev/null']);
  const bytes = await readFile(dump);
  const starts: number[] = [];
  for (let at = 0; at < bytes.length; at += BUNDLE_ALIGNMENT) {
    if (BUNDLE_START.test(bytes.toString('latin1', at, at + 32))) starts.push(at);
  }
  const parts: Part[] = [];
  for (const [index, start] of starts.entries()) {
    const part = { path: await newPath(unpacking), label: starts.length > 1 ? `bundle ${index + 1}` : '' };
    await writeFile(part.path, bytes.subarray(start, starts[index + 1]));
    parts.push(part);
  }
  return parts;
}

/** What clang's newer driver puts in an object for the linker to finish. */
async function offloadImages(path: string, unpacking: Unpacking): Promise<Part[]> {
  const listed = await unpacking.tools('llvm-objdump', ['--offloading', path]);
  const parts: Part[] = [];
  for (const label of new Set(Array.from(listed.matchAll(/^arch +(gfx\S+)/gm), ([, target]) => target))) {
    if (!isWanted(label, unpacking)) continue;
    const part = { path: await newPath(unpacking), label };
    await unpacking.tools('llvm-offload-binary', [path, `--image=arch=${label},file=${part.path}`]);
    parts.push(part);
  }
  return parts;
}

export async function hostParts(path: string, unpacking: Unpacking): Promise<Part[]> {
  const sections = await unpacking.tools('llvm-readelf', ['--sections', '--wide', path]);
  if (/ \.hip_fatbin +PROGBITS/.test(sections)) return fatBinaryParts(path, unpacking);
  if (sections.includes(' __CLANG_OFFLOAD_BUNDLE__')) return unbundle(path, unpacking, 'o');
  return sections.includes(' .llvm.offloading ') ? offloadImages(path, unpacking) : [];
}

export async function archiveMembers(path: string, unpacking: Unpacking): Promise<Part[]> {
  const seen = new Map<string, number>();
  const parts: Part[] = [];
  for (const name of (await unpacking.tools('llvm-ar', ['t', path])).split('\n').filter(Boolean)) {
    // Members may share a name.
    const count = (seen.get(name) ?? 0) + 1;
    seen.set(name, count);
    const folder = await mkdtemp(join(unpacking.folder, 'member-'));
    await unpacking.tools('llvm-ar', ['xN', `--output=${folder}`, '--', String(count), path, name]);
    parts.push({ path: join(folder, basename(name)), label: count > 1 ? `${name} ${count}` : name });
  }
  return parts;
}

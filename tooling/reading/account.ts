// Whether the reader accounts for every instruction that llvm-objdump shows, and finds the waves that the bytes of each
// descriptor allow.
//   tsx tooling/reading/account.ts FOLDER...   with code objects, or assembly that llvm-mc takes
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import type { AssemblyFunction } from '@ms/assembly/internal';
import { eachKernelFile, type KernelFile } from '@ms/driver/internal/kernels/index';
import { inScratchFolder, toolsOf } from '@ms/driver/internal/kernels/tools';
import { residency } from '@ms/regpressure';

const tools = toolsOf({ timeoutMs: 300_000 });

/** Byte offsets in a kernel descriptor. */
const DESCRIPTOR = { lds: 0, resources: 48, properties: 56 };
const WAVE32 = 1 << 10;

/** From the object's own bytes, and not from what LLVM prints of them. */
function wavesByDescriptor(object: Buffer, header: string, { name, subtarget, resources }: AssemblyFunction): number {
  const [, value, , , , , section] = (header.split('\n').find((line) => line.endsWith(` ${name}.kd`)) ?? '')
    .trim()
    .split(/ +/);
  const [, address, offset] = new RegExp(`\\[ *${section}\\] \\S+ +\\w+ +(\\w+) (\\w+)`).exec(header) ?? [];
  const start = Number(`0x${value}`) - Number(`0x${address}`) + Number(`0x${offset}`);
  const word = object.readUInt32LE(start + DESCRIPTOR.resources);
  const isWave32 = (object.readUInt16LE(start + DESCRIPTOR.properties) & WAVE32) !== 0;
  const granule = subtarget.cpu === 'gfx1250' ? 16 : isWave32 || subtarget.hasUnifiedRegisterFile ? 8 : 4;
  return residency({
    subtarget,
    vgprs: ((word & 63) + 1) * granule,
    sgprs: subtarget.generation >= 10 ? 0 : ((word >> 6) & 15) * 8 + 1,
    ldsBytes: object.readUInt32LE(start + DESCRIPTOR.lds),
    workgroupSizes: resources.workgroupSizes,
  }).waves;
}

/** What does not add up in one file. */
export function mismatchesIn({ path, text, isOwnText, assembly }: KernelFile): Promise<string[]> {
  return inScratchFolder(async (folder) => {
    const object = isOwnText ? join(folder, 'k.o') : path;
    const { cpu, functions } = assembly;
    const flags = ['-triple=amdgcn-amd-amdhsa', `-mcpu=${cpu}`, '-filetype=obj', '-o', object];
    if (isOwnText) await tools('llvm-mc', flags, text.replace(/^\s*\.amdgcn_target.*/m, ''));
    const shown = (await tools('llvm-objdump', ['-dz', object])).match(/\/\/ [\dA-F]{12}: /g)?.length;
    const inBlocks = new Set(functions.flatMap(({ blocks }) => blocks.flatMap(({ statements }) => statements))).size;
    const rest = functions.flatMap(({ padding, gaps }) => [
      padding,
      ...gaps.map(({ kind, count }) => (kind === 'unreached' ? count : 0)),
    ]);
    const read = rest.reduce((sum, count) => sum + count, inBlocks);
    const header = await tools('llvm-readelf', ['--sections', '--symbols', '--wide', object]);
    const kernels = functions.filter(({ isKernel }) => isKernel);
    const described = new Set(header.match(/\S+\.kd$/gm)).size;
    return [
      ...(read === shown ? [] : [`${read} instructions of ${shown}`]),
      ...(kernels.length === described ? [] : [`${kernels.length} kernels of ${described}`]),
      ...kernels.flatMap((fn) => {
        const waves = wavesByDescriptor(readFileSync(object), header, fn);
        const found = residency({ ...fn.resources, subtarget: fn.subtarget }).waves;
        return found === waves ? [] : `${fn.name} has ${found} waves for ${waves}`;
      }),
    ];
  });
}

async function main(paths: readonly string[]): Promise<void> {
  const counts = new Map<string, number>();
  const note = (what: string, detail?: string): void => {
    counts.set(what, (counts.get(what) ?? 0) + 1);
    if (detail) console.log(`${what}: ${detail}`);
  };
  const account = async (kernels: KernelFile): Promise<void> => {
    const found = await mismatchesIn(kernels);
    if (found.length > 0) note('wrong', `${kernels.path}: ${found.join('; ')}`);
    else note('right');
    const gaps = new Map(kernels.assembly.functions.flatMap(({ gaps }) => gaps.map(({ kind, line }) => [kind, line])));
    for (const [kind, line] of gaps) note(`with ${kind}`, `${kernels.path}:${line}`);
  };
  for (const path of paths)
    await eachKernelFile(path, {}, account, (error) => note('refused', (error as Error).message));
  console.log(Object.fromEntries(counts));
  process.exitCode = Number(counts.has('wrong'));
}

if (import.meta.url === pathToFileURL(process.argv[1]).href) await main(process.argv.slice(2));

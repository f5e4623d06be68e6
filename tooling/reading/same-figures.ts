// Whether a kernel's assembly, its code object and its bundle give the same figures.
//   tsx tooling/reading/same-figures.ts [PATTERN]   of the kernels' names, which end in their processor
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { isDeepStrictEqual } from 'node:util';
import { timeKernels } from '@ms/driver/internal/kernels/time-all';
import { inScratchFolder, toolsOf } from '@ms/driver/internal/kernels/tools';
import type { LaunchedKernel } from '../corpus/launches.js';
import { outputs } from '../safety/outputs.js';

const tools = toolsOf({ timeoutMs: 300_000 });

/** Line numbers and spellings differ between a compiler's text and a disassembly. */
async function figuresOf(path: string, { launch }: Pick<LaunchedKernel, 'launch'>): Promise<unknown> {
  const {
    sides: [functions],
    failures,
  } = await timeKernels([path], {}, [{ ...launch, isSafe: true, ranges: false }]);
  const refusals = failures.map(({ message }) => message.replace(/^.*?:\d+: /, ''));
  const figures = functions.map(({ name, cpu, waves, residency, paddingVgprs, clocks, loops }) => [
    name,
    {
      cpu,
      waves,
      residency,
      paddingVgprs,
      clocks,
      loops: loops.map(({ line: _line, waits: _waits, partner: _partner, assumedBranches, ...loop }) => ({
        ...loop,
        saves: assumedBranches.map(({ saves }) => saves),
      })),
    },
  ]);
  return { ...Object.fromEntries(figures), refusals };
}

function differences(a: unknown, b: unknown, at: string): string[] {
  if (isDeepStrictEqual(a, b)) return [];
  if (!(a instanceof Object && b instanceof Object)) return [`${at}: ${JSON.stringify(a)} → ${JSON.stringify(b)}`];
  const [first, second] = [a, b] as Record<string, unknown>[];
  return Object.keys({ ...a, ...b }).flatMap((key) => differences(first[key], second[key], `${at} ${key}`));
}

/** How the code object and the bundle differ from the assembly that they are made of. */
export function compareForms(assembly: string, kernel: Pick<LaunchedKernel, 'cpu' | 'launch'>): Promise<string[]> {
  return inScratchFolder(async (folder) => {
    const [text, unlinked, object, bundle] = ['k.s', 'k.o', 'k.hsaco', 'k.bundle'].map((name) => join(folder, name));
    writeFileSync(text, assembly);
    const wave64 = /wavefront_size32 0/.test(assembly) ? ['-mattr=+wavefrontsize64'] : [];
    await tools('llvm-mc', [
      '-triple=amdgcn-amd-amdhsa',
      `-mcpu=${kernel.cpu}`,
      ...wave64,
      '-filetype=obj',
      text,
      '-o',
      unlinked,
    ]);
    await tools('ld.lld', ['-shared', unlinked, '-o', object]);
    const targets = `--targets=host-x86_64-unknown-linux-gnu,hipv4-amdgcn-amd-amdhsa--${kernel.cpu}`;
    await tools('clang-offload-bundler', [
      '--type=o',
      targets,
      '--input=/dev/null',
      `--input=${object}`,
      `--output=${bundle}`,
    ]);
    const expected = await figuresOf(text, kernel);
    return [
      ...differences(expected, await figuresOf(object, kernel), 'object'),
      ...differences(expected, await figuresOf(bundle, kernel), 'bundle'),
    ];
  });
}

async function main(pattern = ''): Promise<void> {
  const counts = { same: 0, different: 0, 'without an object': 0 };
  for (const { compiler, kernel, text } of outputs(['triton', 'llc'], new RegExp(pattern))) {
    const { name, baseline } = kernel;
    if (baseline && compiler !== 'triton') continue;
    try {
      const found = await compareForms(text, kernel);
      counts[found.length === 0 ? 'same' : 'different']++;
      if (found.length > 0) console.log(`${name}: ${found.slice(0, 4).join('; ')}`);
    } catch (error) {
      // Not every processor has the instructions for images.
      counts['without an object']++;
      console.log(`${name}: ${(error as Error).message.split('\n')[0]}`);
    }
  }
  console.log(counts);
  process.exitCode = Number(counts.different > 0);
}

if (import.meta.url === pathToFileURL(process.argv[1]).href) await main(process.argv[2]);

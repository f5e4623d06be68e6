import { createHash } from 'node:crypto';
import { mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { brotliCompressSync, brotliDecompressSync } from 'node:zlib';
import type { Phase } from '@ms/llvm';
import { isGpu, type Kernel, ownKernels } from './kernels.js';
import { type Listing, placesInInput, readListings } from './listing.js';
import { inputOf, referenceOf } from './llc-cache.js';
import { CPU_STRATEGIES, GPU_STRATEGIES, settingNamed } from './setting.js';

/** A function's schedule, in little space. */
export interface Outcome {
  readonly occupancy?: number;
  /** For each block, the places that its instructions have in the input. */
  readonly order: readonly string[];
  /** A hash of the instructions' text, flags included. Absent where LLVM's verifier rejects llc's own flags. */
  readonly text?: string;
}

/** One of our own kernels, with what llc makes of it. */
export interface Recording extends Pick<Kernel, 'name' | 'triple' | 'cpu'> {
  readonly inputs: Partial<Record<Phase, string>>;
  /** By strategy. Those on which llc crashes are absent. */
  readonly answers: Record<string, readonly Outcome[]>;
}

const FOLDER = fileURLToPath(new URL('test/recorded', import.meta.url));

export function outcomes(input: string, scheduled: readonly Listing[]): Outcome[] {
  return readListings(input).map((fn, index) => {
    const { occupancy, blocks } = scheduled[index];
    const lines = blocks.flatMap((block) => block.lines.map(({ text }) => text));
    return {
      occupancy,
      order: placesInInput(fn, scheduled[index]).map((places) => places.join(' ')),
      text: createHash('sha256').update(lines.join('\n')).digest('hex').slice(0, 12),
    };
  });
}

async function askLlc(kernel: Kernel): Promise<Recording> {
  const recording: Recording = { name: kernel.name, triple: kernel.triple, cpu: kernel.cpu, inputs: {}, answers: {} };
  for (const strategy of isGpu(kernel) ? GPU_STRATEGIES : CPU_STRATEGIES) {
    const setting = settingNamed(strategy);
    const input = await inputOf(kernel, setting.phase);
    const reference = await referenceOf(kernel, setting);
    if (input.failure !== undefined || reference.failure !== undefined) continue;
    recording.inputs[setting.phase] = input.text;
    const answers = outcomes(input.text, readListings(reference.text, { loaded: true }));
    // Once printed and loaded again, a wrong `undef` flag can pass the verifier.
    const { failure: isInvalid } = await referenceOf(kernel, { ...setting, llcFlags: ['-verify-misched'] });
    recording.answers[strategy] = isInvalid ? answers.map(({ text, ...order }) => order) : answers;
  }
  return recording;
}

/** Replaces the recordings that the tests compare with. */
export async function record(): Promise<void> {
  const recordings: Recording[] = [];
  for (const kernel of ownKernels()) recordings.push(await askLlc(kernel));
  rmSync(FOLDER, { recursive: true, force: true });
  mkdirSync(FOLDER, { recursive: true });
  for (const recording of recordings) {
    writeFileSync(join(FOLDER, `${recording.name}.json.br`), brotliCompressSync(JSON.stringify(recording)));
  }
}

export function readRecordings(): Recording[] {
  return readdirSync(FOLDER).map((file) =>
    JSON.parse(brotliDecompressSync(readFileSync(join(FOLDER, file))).toString()),
  );
}

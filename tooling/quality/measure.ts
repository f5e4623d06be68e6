import { createHash } from 'node:crypto';
import { existsSync } from 'node:fs';
import { mkdir, readFile, rename, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { compile, estimateCycles, type Llvm, LlvmError, lowerToMir } from '@ms/llvm';
import { cacheDirectory } from '@ms/llvm/internal';

/** What the final code of one kernel comes to. */
export interface Figures {
  readonly vgprs: number;
  readonly spills: number;
  readonly waves: number;
  readonly cycles: number;
}

/** One kernel on one processor. */
export interface Subject {
  readonly llvm: Llvm;
  readonly file: string;
  readonly cpu: string;
}

export const TRIPLE = 'amdgcn-amd-amdhsa';
const TIMEOUT_MS = 120_000;

/** Computes a value once for each key, content of the kernel and version of LLVM. */
export async function cached<T>({ llvm, file, cpu }: Subject, key: string, compute: () => Promise<T>): Promise<T> {
  const hash = createHash('sha256').update(`${llvm.version} ${key}\n`);
  const path = join(cacheDirectory(), 'quality', cpu, hash.update(await readFile(file)).digest('hex'));
  if (existsSync(path)) return JSON.parse(await readFile(path, 'utf8'));
  const value = await compute();
  await mkdir(dirname(path), { recursive: true });
  await writeFile(`${path}.${process.pid}`, JSON.stringify(value));
  await rename(`${path}.${process.pid}`, path);
  return value;
}

function nullIfLlcFails(error: unknown): null {
  if (error instanceof LlvmError) return null;
  throw error;
}

/** The kernel under one of LLVM's own schedulers, or null if llc fails. `default` is a plain compile. */
export function llvmFigures(subject: Subject, scheduler: string): Promise<Figures | null> {
  const { llvm, file, cpu } = subject;
  const measure = async (): Promise<Figures> => {
    const flags = scheduler === 'default' ? [] : [`-misched=${scheduler}`];
    const [code] = (await compile(llvm, file, { cpu, flags, timeoutMs: TIMEOUT_MS })).functions;
    const cycles = await estimateCycles(llvm, code, { triple: TRIPLE, cpu });
    return { vgprs: code.vgprs ?? 0, spills: code.spills, waves: code.waves ?? 0, cycles };
  };
  return cached(subject, `figures ${scheduler}`, () => measure().catch(nullIfLlcFails));
}

/** Whether the code that one of LLVM's schedulers gives passes LLVM's verifier. */
export async function llvmVerifies(subject: Subject, scheduler: string): Promise<boolean> {
  const { llvm, file, cpu } = subject;
  const options = { cpu, flags: [`-misched=${scheduler}`], verify: true, timeoutMs: TIMEOUT_MS };
  return cached(subject, `verifies ${scheduler}`, async () =>
    Boolean(await compile(llvm, file, options).catch(nullIfLlcFails)),
  );
}

/** The `occupancy` of the kernel's MIR before scheduling: the most waves that anything but registers allows. */
export function occupancyBeforeScheduling(subject: Subject): Promise<number> {
  const { llvm, file, cpu } = subject;
  return cached(subject, 'occupancy', async () =>
    Number(/^ {2}occupancy: +(\d+)/m.exec(await lowerToMir(llvm, file, { cpu }))?.[1]),
  );
}

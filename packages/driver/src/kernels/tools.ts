import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { findLlvm, type Llvm, type RunLimits } from '@ms/llvm';
import { runTool } from '@ms/llvm/internal';

/** Runs one of LLVM's programs to its end, and gives its output. */
export type Tools = (tool: string, args: readonly string[], input?: string) => Promise<string>;

let llvm: Promise<Llvm> | undefined;

/** LLVM is looked for only when a program is needed. */
export const toolsOf =
  ({ timeoutMs, signal }: RunLimits): Tools =>
  async (tool, args, input) => {
    llvm ??= findLlvm();
    return (await runTool(await llvm, tool, args, { timeoutMs, signal, input })).stdout;
  };

/** Lends a folder for the files that LLVM's programs write. */
export async function inScratchFolder<T>(work: (folder: string) => Promise<T>): Promise<T> {
  const folder = await mkdtemp(join(tmpdir(), 'ms-'));
  try {
    return await work(folder);
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}

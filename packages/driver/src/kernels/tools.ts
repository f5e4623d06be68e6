import { mkdir } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import type { RunLimits } from '@ms/llvm/internal';
import { runTool, withTemporary } from '@ms/llvm/internal';
import { installedLlvm } from '../input/llvm.js';

/** Runs one of LLVM's programs to its end, and gives its output. */
export type Tools = (tool: string, args: readonly string[], input?: string) => Promise<string>;

/** LLVM is looked for only when a program is needed. */
export const toolsOf =
  ({ timeoutMs, signal }: RunLimits): Tools =>
  async (tool, args, input) => {
    return (await runTool(await installedLlvm(), tool, args, { timeoutMs, signal, input })).stdout;
  };

/** Lends a folder for the files that LLVM's programs write. */
export const inScratchFolder = <T>(work: (folder: string) => Promise<T>): Promise<T> =>
  withTemporary(tmpdir(), async (folder) => {
    await mkdir(folder, { mode: 0o700 });
    return work(folder);
  });

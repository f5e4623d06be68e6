import { join } from 'node:path';
import type { Phase } from '@ms/mir';
import { LlvmError } from './error.js';
import { type Llvm, runTool } from './install.js';
import { type Input, type LlcOptions, readInput } from './ir.js';
import { type RunOptions, type RunResult, run } from './process.js';

export type { Phase };

export function llcArguments({ triple, cpu, features, flags = [] }: LlcOptions): string[] {
  return [
    ...(triple ? [`-mtriple=${triple}`] : []),
    ...(cpu ? [`-mcpu=${cpu}`] : []),
    ...(features ? [`-mattr=${features}`] : []),
    ...flags,
    '-o',
    '-',
  ];
}

/** llc takes an intrinsic that it does not know for a function, and calls it. `code` is MIR, assembly or an object. */
function rejectUnknownIntrinsics({ version }: Llvm, { file, intrinsics }: Input, code: string): void {
  const named = new Set(code.match(/(?<=(?<![%\w.])_?)llvm\.[\w.]+/g));
  const unknown = intrinsics.filter((name) => named.has(name));
  if (unknown.length === 0) return;
  throw new LlvmError(
    `${file} calls ${unknown.join(', ')}, which LLVM ${version} does not have; ` +
      'it needs the LLVM that made it, which MS_LLVM_BIN can name',
  );
}

/** Runs llc on a module of IR, with further flags, which win over its own. */
export async function runLlc(llvm: Llvm, input: Input, flags: string[], options: RunOptions = {}): Promise<RunResult> {
  const { file, text, timeoutMs, signal } = input;
  const args = [...llcArguments(input), ...flags, ...(text === undefined ? ['-x=ir', '--', file] : ['-'])];
  const result = await run(join(llvm.binDir, 'llc'), args, { ...options, input: text, timeoutMs, signal }).catch(
    (error) => {
      if (error instanceof LlvmError) error.message = error.message.replaceAll('<stdin>', () => file);
      throw error;
    },
  );
  // llc goes on with a generic processor when it does not know the one it was given.
  const unknown = /'[^']*' is not a recognized (?:processor|feature) for this target/.exec(result.stderr);
  if (unknown) throw new LlvmError(`llc: ${unknown[0]}`);
  // MIR starts with the IR, which names every intrinsic.
  const code = result.stdout.toString('latin1');
  rejectUnknownIntrinsics(llvm, input, code.startsWith('--- |') ? code.slice(code.indexOf('\n...\n')) : code);
  return result;
}

/** The MIR of a module where the scheduler of `phase` would get it. */
export async function lower(llvm: Llvm, input: Input, phase: Phase = 'pre-ra'): Promise<string> {
  // Without -misched-postra, X86 has no such pass and llc runs to the end.
  const stop =
    phase === 'post-ra' ? ['-misched-postra', '-stop-before=postmisched'] : ['-stop-before=machine-scheduler'];
  return (await runLlc(llvm, input, stop)).stdout.toString();
}

/** Compiles a file of IR or bitcode up to the scheduler of `phase` (default `pre-ra`), and gives the MIR there. */
export async function lowerToMir(
  llvm: Llvm,
  file: string,
  options: LlcOptions & { readonly phase?: Phase } = {},
): Promise<string> {
  return lower(llvm, await readInput(llvm, file, options), options.phase);
}

/** Runs llc on MIR text, first removing the two things that llc prints but cannot load. */
export async function runLlcOnMir(
  llvm: Llvm,
  mir: string,
  options: LlcOptions,
): Promise<{ stdout: string; stderr: string }> {
  const input = mir.replace(/(implicit(?:-def)?(?: [a-z-]+)* \$vcc)_lo\b/g, '$1').replace(/^ *scavengeFI:.*\n/gm, '');
  return runTool(llvm, 'llc', [...llcArguments(options), '-x', 'mir'], { ...options, input });
}

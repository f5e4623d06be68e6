import { existsSync, realpathSync, statSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { LlvmError } from './error.js';
import { type RunLimits, run } from './process.js';

/** The LLVM whose scheduler this project follows. */
export const LLVM_MAJOR = 22;
const OLDEST_MAJOR = 19;

/** An installed LLVM. Plain data, so it can be sent to a worker. */
export interface Llvm {
  /** Holds `llc`, `llvm-mca` and `llvm-config` under those names. */
  readonly binDir: string;
  /** Such as `22.1.8`. */
  readonly version: string;
}

export const majorOf = ({ version }: Pick<Llvm, 'version'>): number => Number.parseInt(version, 10);

const REMEDY =
  `Install LLVM ${LLVM_MAJOR} (Debian, Ubuntu: apt install llvm-${LLVM_MAJOR}), ` +
  `or set MS_LLVM_BIN to the folder that holds the llc of any LLVM from ${OLDEST_MAJOR} on.`;

const isFile = (path: string): boolean => existsSync(path) && statSync(path).isFile();

async function llvmOf(tool: string): Promise<Llvm> {
  const { stdout } = await run(realpathSync(tool), ['--version'], { timeoutMs: 60_000 });
  const version = /(?:LLVM version |^)(\d+\.\d+\S*)/.exec(stdout.toString())?.[1] ?? 'of an unknown version';
  return { binDir: dirname(realpathSync(tool)), version };
}

/** Finds the LLVM, 19 or later, in the folder that `MS_LLVM_BIN` names. Without that, LLVM 22 as `llc-22` or `llc` on `PATH`. */
export async function findLlvm(env: Readonly<Record<string, string | undefined>> = process.env): Promise<Llvm> {
  const folders = env.MS_LLVM_BIN ? [env.MS_LLVM_BIN] : (env.PATH ?? '').split(delimiter);
  const llc = [`llc-${LLVM_MAJOR}`, 'llc'].flatMap((name) => folders.map((folder) => join(folder, name))).find(isFile);
  if (!llc) {
    throw new LlvmError(`no llc ${env.MS_LLVM_BIN ? `in MS_LLVM_BIN (${env.MS_LLVM_BIN})` : 'on PATH'}. ${REMEDY}`);
  }
  const llvm = await llvmOf(llc);
  if (env.MS_LLVM_BIN ? majorOf(llvm) >= OLDEST_MAJOR : majorOf(llvm) === LLVM_MAJOR) return llvm;
  throw new LlvmError(`${llc} is LLVM ${llvm.version}. ${REMEDY}`);
}

/** The LLVM of a program such as `llc-19`, or in a folder or its `bin`. */
export async function locateLlvm(place: string): Promise<Llvm> {
  const onPath = place.includes('/') ? [] : (process.env.PATH ?? '').split(delimiter).map((dir) => join(dir, place));
  const inside = ['llc', 'llvm-config', 'bin/llc', 'bin/llvm-config'].map((tool) => join(place, tool));
  const tool = [...inside, place, ...onPath].find(isFile);
  if (!tool) throw new LlvmError(`there is no LLVM at '${place}'; give its llc, or the folder that holds it`);
  const llvm = await llvmOf(tool);
  if (majorOf(llvm) >= OLDEST_MAJOR) return llvm;
  throw new LlvmError(`${tool} is LLVM ${llvm.version}, and tables can be read from ${OLDEST_MAJOR} on; give an llc`);
}

/** Changes when the LLVM is built again; undefined if it is gone. A fork may come without llc. */
export function buildStamp(binDir: string): string | undefined {
  const [stats] = ['llc', 'llvm-config'].flatMap(
    (tool) => statSync(join(binDir, tool), { throwIfNoEntry: false }) ?? [],
  );
  return stats && `${stats.size} ${stats.mtimeMs}`;
}

/** Runs one of LLVM's programs, such as `llc` or `opt`, and gives what it printed. */
export async function runTool(
  llvm: Llvm,
  tool: string,
  args: readonly string[],
  options: RunLimits & { readonly input?: string | Uint8Array } = {},
): Promise<{ stdout: string; stderr: string }> {
  const { stdout, stderr } = await run(join(llvm.binDir, tool), args, options);
  return { stdout: stdout.toString(), stderr };
}

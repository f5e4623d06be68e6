import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { mkdirSync, readFileSync, renameSync, statSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { findLlvm, type Llvm, LlvmError, lowerToMir, type Phase } from '@ms/llvm';
import { buildPlugin, cacheDirectory, runLlcOnMir } from '@ms/llvm/internal';
import type { Kernel } from './kernels.js';
import { type Setting, tuningFlags } from './setting.js';

/** What llc printed, or why it failed. */
export type Answer =
  { readonly path: string; readonly text: string; readonly failure?: undefined } | { readonly failure: string };

const GRAPH_PLUGIN = fileURLToPath(new URL('dump-graph.cpp', import.meta.url));
const TIMEOUT_MS = 120_000;

let installed: Promise<Llvm> | undefined;
/** Looked for only when an answer is missing. */
export function llvm(): Promise<Llvm> {
  installed ??= findLlvm();
  return installed;
}

function modified(path: string): number {
  return statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? -1;
}

function store(path: string, text: string): void {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(`${path}.${process.pid}`, text);
  renameSync(`${path}.${process.pid}`, path);
}

/** The answer at `path`, asked for again if it is older than `source`. A failure is kept beside it as `.err`. */
async function cached(path: string, source: string, ask: (llvm: Llvm) => Promise<string>): Promise<Answer> {
  const failurePath = path.replace(/\.\w+$/, '.err');
  const since = modified(source);
  if (modified(path) >= since) return { path, text: readFileSync(path, 'utf8') };
  if (modified(failurePath) >= since) return { failure: readFileSync(failurePath, 'utf8') };
  const tools = await llvm();
  try {
    const text = await ask(tools);
    store(path, text);
    return { path, text };
  } catch (error) {
    if (!(error instanceof LlvmError)) throw error;
    store(failurePath, error.message);
    return { failure: error.message };
  }
}

export function cachePath(kernel: Kernel, phase: Phase, suffix: string): string {
  return join(cacheDirectory(), 'llc', kernel.cpu, kernel.name, `${phase.replace('-ra', '')}.${suffix}`);
}

function settingSuffix(setting: Setting): string {
  return [setting.strategy, ...tuningFlags(setting).map((flag) => flag.replace(/^-+/, ''))].join('.');
}

/** The path of a kernel's IR. Our own kernels in C and OpenCL go through clang first. */
export function irOf({ name, source, triple, cpu, clangFlags = [] }: Kernel): string {
  if (source.endsWith('.ll')) return source;
  const path = join(cacheDirectory(), 'kernels', `${name}.ll`);
  if (modified(path) >= modified(source)) return path;
  const language = source.endsWith('.cl') ? ['-cl-std=CL2.0', '-nogpulib'] : [];
  const processor = `${triple.startsWith('x86') ? '-march' : '-mcpu'}=${cpu}`;
  const args = [`--target=${triple}`, processor, ...language, '-O3', ...clangFlags, '-S', '-emit-llvm', '-o', '-'];
  store(path, execFileSync('clang-22', [...args, basename(source)], { cwd: dirname(source), encoding: 'utf8' }));
  return path;
}

/** The MIR that reaches the scheduler. */
export function inputOf(kernel: Kernel, phase: Phase): Promise<Answer> {
  const ir = irOf(kernel);
  return cached(cachePath(kernel, phase, 'mir'), ir, async (tools) => {
    const mir = await lowerToMir(tools, ir, { triple: kernel.triple, cpu: kernel.cpu, phase, timeoutMs: TIMEOUT_MS });
    // The paths would tie the text to this machine.
    return mir.replace(/^ *; ModuleID = .*\n/m, '').replace(`"${ir}"`, `"${basename(ir)}"`);
  });
}

async function askAboutInput(
  kernel: Kernel,
  phase: Phase,
  suffix: string,
  ask: (llvm: Llvm, input: string) => Promise<string>,
): Promise<Answer> {
  const input = await inputOf(kernel, phase);
  if (input.failure !== undefined) return input;
  return cached(cachePath(kernel, phase, suffix), input.path, (tools) => ask(tools, input.text));
}

function runOn(tools: Llvm, { triple, cpu }: Kernel, mir: string, flags: readonly string[]) {
  return runLlcOnMir(tools, mir, { triple, cpu, flags, timeoutMs: TIMEOUT_MS });
}

/** LLVM's schedule. `-passes`, unlike `-run-pass`, has the alias analysis of a real compile. */
export function referenceOf(kernel: Kernel, setting: Setting): Promise<Answer> {
  const pass =
    setting.phase === 'post-ra'
      ? ['-passes=postmisched', '-enable-post-misched']
      : ['-passes=machine-scheduler', `-misched=${setting.strategy}`];
  return askAboutInput(kernel, setting.phase, `${settingSuffix(setting)}.mir`, async (tools, input) => {
    return (await runOn(tools, kernel, input, [...pass, '-disable-verify', ...tuningFlags(setting)])).stdout;
  });
}

/** LLVM's graph of each region, as the lines of JSON that dump-graph.cpp describes. */
export async function graphsOf(kernel: Kernel, setting: Setting): Promise<Answer> {
  const plugin = await buildPlugin(await llvm(), GRAPH_PLUGIN);
  const of = setting.phase === 'post-ra' ? 'post-ra' : setting.strategy;
  const flags = [`-load=${plugin}`, '-passes=machine-scheduler', '-misched=dump-graph', `-dump-graph-of=${of}`];
  return askAboutInput(kernel, setting.phase, `${settingSuffix(setting)}.graph.jsonl`, async (tools, input) => {
    return (await runOn(tools, kernel, input, [...flags, '-disable-verify', ...tuningFlags(setting)])).stderr;
  });
}

/** What `amdgpu-print-rp` says about the input, walking up or down. */
export function pressureOf(kernel: Kernel, downward: boolean): Promise<Answer> {
  const flags = ['-run-pass=amdgpu-print-rp', '-filetype=null', ...(downward ? ['-amdgpu-print-rp-downward'] : [])];
  return askAboutInput(kernel, 'pre-ra', `pressure-${downward ? 'down' : 'up'}.txt`, async (tools, input) => {
    return (await runOn(tools, kernel, input, flags)).stderr;
  });
}

/** Why LLVM's verifier rejects `mir`, or undefined if it accepts it. Verdicts are kept by content. */
export async function verifierFailure(kernel: Kernel, phase: Phase, mir: string): Promise<string | undefined> {
  const hash = createHash('sha256').update(`${kernel.triple} ${kernel.cpu} ${phase}\n${mir}`).digest('hex');
  const pass = phase === 'pre-ra' ? '-run-pass=liveintervals' : '-run-pass=machineverifier';
  const verdict = await cached(join(cacheDirectory(), 'verdicts', `${hash}.ok`), kernel.source, async (tools) => {
    await runOn(tools, kernel, mir, [pass, '-verify-machineinstrs', '-filetype=null']);
    return '';
  });
  return verdict.failure;
}

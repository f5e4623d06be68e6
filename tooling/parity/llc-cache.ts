import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { mkdirSync, readFileSync, renameSync, statSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { findLlvm, type LlcOptions, type Llvm, LlvmError, lowerToMir, type Phase } from '@ms/llvm';
import { buildPlugin, cacheDirectory, runLlcOnMir } from '@ms/llvm/internal';
import * as clang23 from './clang-23.js';
import type { Kernel } from './kernels.js';
import type { Cpu } from './processors.js';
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
  const cpu = kernel.cpu === 'generic' ? `${kernel.triple}-generic` : kernel.cpu;
  const tool = kernel.llvm ? `clang-${kernel.llvm}` : 'llc';
  return join(cacheDirectory(), tool, cpu, kernel.name, `${phase.replace('-ra', '')}.${suffix}`);
}

function settingSuffix(setting: Setting): string {
  return [setting.strategy, ...tuningFlags(setting).map((flag) => flag.replace(/^-+/, ''))].join('.');
}

/** Makes the functions of IR, or of MIR, name another processor. With `keepsFeatures` their instruction set stays. */
function retargeted(text: string, { arch, cpu, family, onlyTunes }: Cpu, keepsFeatures: boolean): string {
  const dropped = keepsFeatures || onlyTunes ? / "tune-cpu"="[^"]*"/g : / "(?:tune-cpu|target-features)"="[^"]*"/g;
  const attributes = onlyTunes ? `"target-cpu"="${family}" "tune-cpu"="${cpu}"` : `"target-cpu"="${cpu}"`;
  // A RISC-V processor fixes the vector length.
  const unbounded = arch === 'riscv64' ? text.replace(/ vscale_range\(.*?\)/g, '') : text;
  return unbounded.replace(dropped, '').replace(/"target-cpu"="[^"]*"/g, attributes);
}

/** The same program as it is compiled for the processor's family. */
const original = (kernel: Kernel): Kernel => ({
  ...kernel,
  cpu: kernel.retarget?.to.family ?? kernel.cpu,
  retarget: undefined,
});

/** With the source added, they make clang print a kernel's IR. */
export function clangArguments({ source, triple, cpu, clangFlags = [] }: Kernel): string[] {
  const language = source.endsWith('.cl') ? ['-cl-std=CL2.0', '-nogpulib'] : [];
  const processor = `${triple.startsWith('x86') ? '-march' : '-mcpu'}=${cpu}`;
  return [`--target=${triple}`, processor, ...language, '-O3', ...clangFlags, '-S', '-emit-llvm', '-o', '-'];
}

/** The path of a kernel's IR. Our own kernels in C and OpenCL go through clang first. */
export function irOf(kernel: Kernel): string {
  const { name, source, cpu, retarget } = kernel;
  if (source.endsWith('.ll')) return source;
  const path = join(cacheDirectory(), 'kernels', retarget ? `${name}.${cpu}.ll` : `${name}.ll`);
  if (modified(path) >= modified(source)) return path;
  if (retarget) {
    store(path, retargeted(readFileSync(irOf(original(kernel)), 'utf8'), retarget.to, false));
    return path;
  }
  store(
    path,
    execFileSync('clang-22', [...clangArguments(kernel), basename(source)], { cwd: dirname(source), encoding: 'utf8' }),
  );
  return path;
}

/** llc's flags. Attributes win over them. */
function flagsOf(kernel: Kernel): LlcOptions {
  const { triple, cpu, features } = original(kernel);
  return { triple, cpu, features, timeoutMs: TIMEOUT_MS };
}

/** clang cannot load MIR, so it gets IR that names the processor. */
function irTextOf(kernel: Kernel): string {
  const text = readFileSync(irOf(kernel), 'utf8');
  return kernel.retarget?.from === 'mir' ? retargeted(text, kernel.retarget.to, true) : text;
}

/** The MIR that reaches the scheduler. */
export async function inputOf(kernel: Kernel, phase: Phase): Promise<Answer> {
  if (kernel.llvm) {
    return cached(cachePath(kernel, phase, 'mir'), irOf(kernel), () => clang23.lower(kernel, irTextOf(kernel), phase));
  }
  if (kernel.retarget?.from === 'mir') {
    const input = await inputOf(original(kernel), phase);
    return input.failure === undefined ? { ...input, text: retargeted(input.text, kernel.retarget.to, true) } : input;
  }
  const ir = irOf(kernel);
  return cached(cachePath(kernel, phase, 'mir'), ir, async (tools) => {
    const mir = await lowerToMir(tools, ir, { ...flagsOf(kernel), phase });
    // The paths would tie the text to this machine.
    const portable = mir.replace(/^ *; ModuleID = .*\n/m, '').replace(`"${ir}"`, `"${basename(ir)}"`);
    // llc prints a nameless label in some call-frame directives, and cannot load it.
    return portable.replaceAll('<mcsymbol >', '');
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

function runOn(tools: Llvm, kernel: Kernel, mir: string, flags: readonly string[]) {
  return runLlcOnMir(tools, mir, { ...flagsOf(kernel), flags });
}

/** LLVM's schedule. `-passes`, unlike `-run-pass`, has the alias analysis of a real compile. */
export function referenceOf(kernel: Kernel, setting: Setting): Promise<Answer> {
  const pass =
    setting.phase === 'post-ra'
      ? ['-passes=postmisched', '-enable-post-misched']
      : ['-passes=machine-scheduler', `-misched=${setting.strategy}`];
  return askAboutInput(kernel, setting.phase, `${settingSuffix(setting)}.mir`, async (tools, input) => {
    if (kernel.llvm) return clang23.scheduled(kernel, irTextOf(kernel), setting, input);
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

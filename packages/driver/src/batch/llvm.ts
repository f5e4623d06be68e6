// The parts of a batch that run LLVM: its own schedulers as baselines, and final code.

import { runLlcOnMir } from '@ms/llvm/internal';
import { type MachineFunction, parseMir } from '@ms/mir';
import type { ParsedFunction } from '@ms/mir/internal';
import { build, isForGpu } from '../build/build.js';
import { nameOf } from '../build/edited.js';
import { PLAIN, type PlanOptions, strategyPlan } from '../build/plan.js';
import { REFERENCES } from '../build/respond.js';
import { InputError, UsageError } from '../errors.js';
import { installedLlvm } from '../input/llvm.js';
import type { Source } from '../input/mir.js';
import type { IrRequest, Request } from '../input/request.js';
import { resolveTarget, targetOf } from '../input/target.js';
import { llcSchedulerOf, type Options } from '../options.js';
import { readCpuOutcomes } from '../tune/figures.js';
import { cpuModelOf } from '../tune/subject.js';
import type { Metrics } from './metrics.js';

export function schedulerFlags(request: Options): string[] {
  const name = llcSchedulerOf(request);
  const { postRa, direction } = request;
  return [
    ...(name === 'default' ? [] : [`-misched=${name}`]),
    ...(direction ? [`-misched-${postRa ? 'postra' : 'prera'}-direction=${direction}`] : []),
    ...(postRa ? ['-misched-postra', '-enable-post-misched'] : []),
  ];
}

/** LLVM's schedule of each function. Some of its schedulers emit invalid code, which is then an error. */
export async function scheduleWithLlc(
  request: Request,
  source: Source,
  functions: readonly MachineFunction[],
  signal: AbortSignal | undefined,
): Promise<readonly MachineFunction[]> {
  const llvm = await installedLlvm();
  // Functions that name a processor bring their own features, so only the rest need the flags.
  const unnamed = functions.find((fn) => !fn.attributes.has('target-cpu'));
  const target = {
    ...resolveTarget(unnamed ?? functions[0], request),
    ...(unnamed ? {} : { features: request.mattr }),
  };
  const pass = `-passes=${request.postRa ? 'postmisched' : 'machine-scheduler'}`;
  const given = request.ir?.flags ?? request.llcFlags ?? [];
  const options = { ...target, signal, flags: [...given, pass, '-verify-machineinstrs', ...schedulerFlags(request)] };
  const { stdout } = await runLlcOnMir(llvm, source.text, options).catch((error: Error) => {
    if (!/misched option: Cannot find option named/.test(error.message)) throw error;
    throw new UsageError(`llc has no scheduler '${llcSchedulerOf(request)}'; 'llc --help-hidden' lists them`);
  });
  const answers = new Map(parseMir(stdout, { file: `${source.file} (from llc)` }).functions.map((fn) => [fn.name, fn]));
  return functions.map(({ name }) => {
    const answer = answers.get(name);
    if (!answer) throw new InputError(`llc left out the function '${name}'`);
    return answer;
  });
}

/** Beside its order, what decides a function's final code: the scheduler of LLVM that the order is applied on top of. */
export function referenceOf(request: PlanOptions, fn: MachineFunction): string {
  if (strategyPlan({ ...request, postRa: false }).otherwise.aids?.renumber) return 'renumbered';
  const hasMoves = (fn as ParsedFunction).blocks.some(
    ({ instructions, slots }) =>
      instructions.length !== slots.length || slots.some((it, at) => it !== instructions[at]),
  );
  return REFERENCES.get(request.strategy ?? 'default') ?? (hasMoves ? 'default' : 'none');
}

/** Compiles the file under the strategy, and gives each function's figures after register allocation. */
export async function finalMetrics(
  request: IrRequest & PlanOptions,
  functions: readonly MachineFunction[],
  signal: AbortSignal | undefined,
): Promise<Metrics[]> {
  const { ir, postRaStrategy } = request;
  const isLlcs = llcSchedulerOf(request) !== undefined;
  const flags = [...(ir.flags ?? []), ...(isLlcs ? schedulerFlags(request) : [])];
  const plan = isLlcs && !postRaStrategy ? PLAIN : strategyPlan(request);
  const job = { request: { ...request, ir: { ...ir, flags } }, plan };
  const built = await build({ ...job, verifies: 'everywhere' }, { started() {}, signal });
  const [first] = functions;
  const cpuModel = isForGpu(request) ? undefined : cpuModelOf(first, await targetOf(first, request), request);
  const onCpu = cpuModel && (await readCpuOutcomes({ request, cpuModel }, built));
  const all: Metrics[] = [];
  for (const fn of functions) {
    const code = built.functions.find(({ name }) => name === nameOf(fn));
    if (!code) throw new InputError(`the compiled code has no function '${fn.name}'`);
    const figures = {
      finalWaves: code.waves,
      finalVgprs: code.vgprs,
      finalAgprs: code.agprs,
      finalSgprs: code.sgprs,
      finalSpills: code.spills,
      finalResidentWaves: code.residentWaves,
      finalClocks: code.clocks,
      finalCycles: onCpu?.[built.functions.indexOf(code)].figures.cycles,
    };
    all.push(Object.fromEntries(Object.entries(figures).flatMap(([key, n]) => (n === undefined ? [] : [[key, n]]))));
  }
  return all;
}

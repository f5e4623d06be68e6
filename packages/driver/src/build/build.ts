// The one road from a request and a plan to final code.
import type { AppliedSchedule } from '@ms/llvm/internal';
import { bridgePlugin, type Responder, runJob } from '@ms/llvm/internal';
import type { Context } from '../call.js';
import { InputError } from '../errors.js';
import { parseSource } from '../input/mir.js';
import type { IrRequest } from '../input/request.js';
import { assertLegal } from '../schedule/legality.js';
import type { Warning } from '../warnings.js';
import { type FinalFunction, finalFunctions, type Timed, tryTiming } from './final-code.js';
import { type Plan, phasesOf, recipesIn, VGPR_FORM } from './plan.js';
import { type OnRecorded, responderFor } from './respond.js';
import { makeSafe, type Safe } from './safety.js';

export interface BuildJob {
  readonly request: IrRequest;
  readonly plan: Plan;
  readonly object?: boolean;
  /** Where LLVM's verifier runs. With the request's `verify`, everywhere. */
  readonly verifies?: 'around-schedulers' | 'everywhere';
  /** Runs `ms check` on the MIR that LLVM prints before and after each schedule. */
  readonly checksApplied?: boolean;
  /** `none` is the quickest: GPU code is not timed, and a CPU's object comes without assembly or figures. */
  readonly figures?: 'none' | 'timeline';
}

/** The code of a compile. */
export interface Code {
  readonly assembly: string;
  /** If one was asked for. */
  readonly object?: Uint8Array;
}

/** GPU code has been checked, and repaired if it had to be. */
export interface Built extends Code, Pick<Safe, 'unjudged'> {
  readonly functions: readonly FinalFunction[];
  readonly timed?: Timed;
  /** What to tell the user, if this code is delivered. */
  readonly remarks: readonly Warning[];
}

export const isForGpu = ({ ir }: IrRequest): boolean => ir.triple?.startsWith('amdgcn') === true;

/** The one scheduler of LLVM that a plan leaves everything to, if it needs no bridge. */
function soleScheduler(plan: Plan): string | undefined {
  const recipes = plan.functions.size > 0 ? [...plan.functions.values()].flat() : [plan.otherwise];
  const [{ llvmScheduler }] = recipes;
  const isAlike = recipes.every((it) => it.llvmScheduler === llvmScheduler && !it.steps && !it.aids);
  return isAlike && !plan.vetsLlvm ? llvmScheduler : undefined;
}

async function checkApplied(applied: readonly AppliedSchedule[], request: IrRequest): Promise<void> {
  for (const { name, phase, before, after } of applied) {
    const parse = (text: string, when: string) => parseSource({ file: `the ${phase} MIR of ${name} ${when}`, text });
    await assertLegal(parse(before, 'before'), parse(after, 'as applied'), request);
  }
}

/** The bridge's own warnings come among llc's. */
function remarksOf(stderr: string): Warning[] {
  const ours = /^ms: warning: (.*)\n/gm;
  const theirs = stderr.replace(ours, '');
  return [
    ...Array.from(stderr.matchAll(ours), ([, message]): Warning => ({ level: 'warning', message })),
    ...(theirs ? [{ level: 'llc', message: theirs } as const] : []),
  ];
}

export async function build(job: BuildJob, context?: Context, onRecorded?: OnRecorded): Promise<Built> {
  const { request, plan, figures } = job;
  const verifies = request.verify ? 'everywhere' : job.verifies;
  const sole = soleScheduler(plan);
  // The first build of the plug-in is not this compile's to pay for.
  if (!sole) await bridgePlugin(request.llvm);
  context?.started();
  const flags = [
    ...(request.ir.flags ?? []),
    ...(sole && sole !== 'default' ? [`-misched=${sole}`] : []),
    ...(recipesIn(plan).some(({ aids, saved }) => aids?.accumulators === 'vgprs' && !saved) ? [VGPR_FORM] : []),
    ...(verifies === 'around-schedulers' ? ['-verify-misched'] : []),
  ];
  const respond = sole ? undefined : await responderFor(request, plan, onRecorded);
  let hasMetFunction = false;
  const meeting: Responder | undefined =
    respond &&
    ((message) => {
      hasMetFunction = true;
      return respond(message);
    });
  let safe: Safe | undefined;
  const repair = async (text: string): Promise<string> => {
    const { cpu, features, timeoutMs } = request.ir;
    const reading = { file: `${request.file} (as assembly)`, cpu, features };
    if (text.includes('-- End function')) safe = await makeSafe(text, reading, { timeoutMs, signal: context?.signal });
    return safe?.text ?? text;
  };
  const { assembly, object, functions, applied, warnings } = await runJob(
    request.llvm,
    { ...request.ir, flags, signal: context?.signal },
    {
      respond: meeting,
      phases: phasesOf(plan),
      object: job.object,
      verify: verifies === 'everywhere',
      mayPipeline: recipesIn(plan).some(({ aids }) => aids?.pipelined),
      isLenient: !request.strict,
      keepsApplied: job.checksApplied,
      skipsAssembly: figures === 'none' && !isForGpu(request),
      repair: isForGpu(request) ? repair : undefined,
    },
  );
  await checkApplied(applied, request);

  const remarks = remarksOf(warnings);
  if (respond && !hasMetFunction && functions.length > 0 && remarks[0]?.level !== 'warning') {
    const message = `${request.file}: no function is scheduled, as all are marked optnone; optimize with -O1 or higher`;
    if (request.strict) throw new InputError(message);
    remarks.push({ level: 'warning', message });
  }
  const isTimed = figures !== 'none' && isForGpu(request) && functions.length > 0;
  const timed = isTimed ? tryTiming(request, assembly, { timeline: figures === 'timeline' }) : undefined;
  return {
    assembly,
    object,
    functions: finalFunctions(functions, timed),
    timed,
    remarks: [...remarks, ...(safe?.remarks ?? [])],
    unjudged: safe?.unjudged ?? [],
  };
}

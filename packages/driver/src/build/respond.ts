// The only code that answers the bridge. It schedules each function in memory, as the plan says.

import { type Answer, type Request as Message, orderAnswer, orderOf, type Responder } from '@ms/llvm/internal';
import { ModelError } from '@ms/machine-model';
import { type MachineFunction, MirError, type MirModule, type Phase, printMir } from '@ms/mir';
import { type Observer, schedule } from '@ms/scheduler';
import { countsOnOrder } from '@ms/scheduler/internal';
import { type RecordedSchedule, recorder, replay, search } from '@ms/search';
import { fingerprint, type SearchReport, vary } from '@ms/search/internal';
import { builtinStrategy } from '@ms/strategies';
import { bindFunction, loadTarget, type Target, TargetError } from '@ms/targets';
import { defaultProcessor } from '@ms/targets/internal';
import { InputError } from '../errors.js';
import { parseSource } from '../input/mir.js';
import type { Request } from '../input/request.js';
import { targetOf } from '../input/target.js';
import { timingOf } from '../options.js';
import { assertLegal } from '../schedule/legality.js';
import { loadScheduler, type Scheduler } from '../schedule/scheduler.js';
import { warn } from '../warnings.js';
import { attributesOf, OUR_DEFAULT, type Plan, type Recipe, recipesIn, type Step } from './plan.js';
import { raceIn } from './races.js';

/** Hears of each schedule that is made, and of what a search expected of it. */
export type OnRecorded = (name: string, phase: Phase, recorded: RecordedSchedule, report?: SearchReport) => void;

/** By strategy, the scheduler of LLVM that it is applied on top of. The iterative ones are left out, as they may crash. */
export const REFERENCES = new Map<unknown, string>([
  ...['default', 'gcn-max-occupancy', 'gcn-max-ilp', 'gcn-max-memory-clause'].map((name) => [name, name] as const),
  // Where there is nothing to interleave, the code is then llc's.
  ['interleave', 'default'],
]);

const HINT = /^(SCHED_(GROUP_)?BARRIER|IGLP_OPT)$/;

export const hasHints = ({ blocks }: MachineFunction): boolean =>
  blocks.some((block) => block.instructions.some(({ opcode }) => HINT.test(opcode)));

const isGpu = ({ triple }: Message): boolean => triple.startsWith('amdgcn');

/** As the tables name it. */
const cpuOf = ({ triple, cpu }: Message): string => defaultProcessor(triple, cpu || undefined).cpu as string;

const knownTargets = new Map<string, Promise<boolean>>();

function isKnown(message: Message): Promise<boolean> {
  const [{ triple }, cpu] = [message, cpuOf(message)];
  // GPU code for no processor in particular is a mistake, for which scheduling has the better message.
  if (isGpu(message) && !cpu.startsWith('gfx')) return Promise.resolve(true);
  const known =
    knownTargets.get(triple + cpu) ??
    loadTarget({ triple, cpu }).then(
      () => true,
      (error) => (error instanceof TargetError || error instanceof ModelError ? false : Promise.reject(error)),
    );
  knownTargets.set(triple + cpu, known);
  return known;
}

/**
 * Why LLVM may miscompile a function to save registers, if it may. Its scheduler, and its allocator when held to fewer
 * registers, recompute values without asking which lanes are active.
 */
export function unsafeMoveIn(fn: MachineFunction, target: Target): string | undefined {
  let fault: string | undefined;
  const observer: Observer = {
    refuseMove({ opcode }, _, reason) {
      fault ??= `LLVM may move a ${opcode} of ${fn.name} to its reader, though ${reason}`;
    },
  };
  schedule(fn, target, builtinStrategy('gcn-max-occupancy', { target }), { observer, dryRun: true, trusted: true });
  return fault;
}

function stepOf({ steps, llvmScheduler }: Recipe, message: Message): Step | undefined {
  const needsOurs = message.phase === 'pre-ra' && llvmScheduler === undefined && isGpu(message);
  return steps?.[message.phase] ?? (needsOurs ? OUR_DEFAULT : undefined);
}

/** The part of an answer that is the same whoever schedules. */
function adjustments({ aids, saved }: Recipe, { phase }: Message): Answer {
  const attributes = phase === 'pre-ra' ? (saved?.attributes ?? attributesOf(aids)) : undefined;
  return { attributes: attributes && Object.entries(attributes).flat().join('\0') };
}

function byLlvm(recipe: Recipe, message: Message): Answer {
  if (message.phase === 'post-ra') return { llvm: '' };
  const { llvmScheduler: llvm = '', aids: { renumber, dropHints } = {} } = recipe;
  return { llvm, renumber, dropHints, ...adjustments(recipe, message) };
}

class Conversation {
  private readonly schedulers = new Map<Step, Scheduler>();

  constructor(
    private readonly request: Request,
    private readonly plan: Plan,
    private readonly onRecorded: OnRecorded | undefined,
  ) {}

  /** A wrong strategy is reported before anything is compiled. */
  async load(): Promise<void> {
    const steps = recipesIn(this.plan).flatMap((recipe) => Object.entries(recipe.steps ?? {}));
    for (const [phase, step] of [...steps, ['pre-ra', OUR_DEFAULT] as const]) {
      if (!step || !('options' in step) || this.schedulers.has(step)) continue;
      this.schedulers.set(step, await loadScheduler({ ...this.request, ...step.options, postRa: phase === 'post-ra' }));
    }
  }

  /** Where namesakes were saved in different ways, only what they share is safe to set. */
  module(message: Message): Answer {
    const savedFor = (name: string) => this.recipesFor({ ...message, name }).flatMap(({ saved }) => saved ?? []);
    const names = message.mir.split('\n').filter((name) => savedFor(name).length > 0);
    const [first = [], ...others] = names.flatMap(savedFor).map(({ flags }) => flags);
    return {
      options: first.filter((flag) => others.every((flags) => flags.includes(flag))).join('\n'),
      fromText: names.filter((name) => savedFor(name).every(({ fromText }) => fromText)).join('\n'),
    };
  }

  pipeline(message: Message): Answer {
    return { pipelined: this.recipesFor(message).every(({ aids }) => aids?.pipelined) };
  }

  async meet(message: Message): Promise<Answer> {
    const { functions, completeIn, vetsLlvm } = this.plan;
    const { name, phase } = message;
    const recipes = this.recipesFor(message);
    const [{ saved, aids }] = recipes;
    const always = functions.size === 0;
    if (completeIn !== undefined && !saved) {
      const cpu = functions.get(name)?.[0].saved?.cpu;
      const problem = cpu
        ? `${completeIn} is for ${cpu}, not ${cpuOf(message)}`
        : `function '${name}' is not in ${completeIn}`;
      this.complain(problem, 'it is scheduled afresh', 'tune it again');
    }
    const mustSee = phase === 'pre-ra' && (saved || (vetsLlvm && isGpu(message)));
    if (!mustSee && !recipes.some((recipe) => stepOf(recipe, message)))
      return { ...byLlvm(recipes[0], message), always };
    if (this.request.model !== undefined || (await isKnown(message))) {
      const isFresh = phase === 'pre-ra' && !saved;
      const llvm = isFresh && !aids?.renumber ? this.referenceOf(stepOf(recipes[0], message)) : undefined;
      return { ask: llvm ? 'meanwhile' : 'before', llvm, dropHints: isFresh && aids?.dropHints, always };
    }
    const problem = `ms does not know the processor '${message.cpu || 'generic'}' of ${message.triple}`;
    this.complain(problem, 'LLVM schedules its code', "'ms list processors' shows the known ones");
    return { llvm: '', always: true };
  }

  async schedule(message: Message): Promise<Answer> {
    const recipes = this.recipesFor(message);
    const module = this.parse(message);
    const [{ saved }] = recipes;
    if (!saved) return this.follow(recipes[0], message, module);

    const [fn] = module.functions;
    const print = fingerprint(fn);
    const printOf = (recipe: Recipe): string | undefined => {
      const step = recipe.steps?.[message.phase];
      return step && 'recorded' in step ? step.recorded.fingerprint : recipe.saved?.fingerprint;
    };
    for (const recipe of recipes.filter((each) => printOf(each) === print)) {
      const isOtherOfLlvm = message.phase === 'pre-ra' && (recipe.llvmScheduler ?? 'default') !== 'default';
      if (isOtherOfLlvm && isGpu(message) && countsOnOrder(bindFunction(fn, await targetOf(fn, this.request)))) {
        const problem = `llc:${recipe.llvmScheduler} may swap accesses of '${message.name}', and a wait in the source counts on their order`;
        this.complain(`${saved.path} no longer fits: ${problem}`, 'it is scheduled afresh', 'tune it again');
        return this.follow({}, message, module);
      }
      try {
        return await this.follow(recipe, message, this.parse(message));
      } catch (error) {
        // The same instructions can have other dependences, as when a pointer is no longer `restrict`.
        if (!(error instanceof MirError)) throw error;
      }
    }
    // Such a schedule is of the function without its hints, as which it is then sent again.
    if (recipes.some((it) => it.saved?.fingerprint === print && it.aids?.dropHints) && hasHints(fn)) {
      return { dropHints: true, ask: 'before' };
    }
    // After allocation, this may be a namesake that has no schedule for the phase.
    if (message.phase === 'pre-ra' || recipes.every(({ steps }) => steps?.['post-ra'])) {
      const problem = `function '${message.name}' has changed since ${saved.path} was saved`;
      this.complain(problem, 'it is scheduled afresh', saved.advice);
    }
    return this.follow(this.plan.otherwise, message, module);
  }

  private referenceOf(step: Step | undefined): string | undefined {
    return step && 'options' in step
      ? REFERENCES.get(step.options.strategy ?? this.request.strategy ?? 'default')
      : undefined;
  }

  private recipesFor(message: Message): readonly Recipe[] {
    const named = this.plan.functions.get(message.name)?.filter(({ saved }) => !saved || saved.cpu === cpuOf(message));
    return named?.length ? named : [this.plan.otherwise];
  }

  private parse({ mir, phase }: Message): MirModule {
    return parseSource({ file: `${this.request.file} (as ${phase} MIR)`, text: mir });
  }

  private complain(problem: string, outcome: string, remedy: string): void {
    if (this.request.strict) throw new InputError(`${problem}; ${remedy}`);
    warn(`${problem}, so ${outcome}; ${remedy}`);
  }

  private async follow(recipe: Recipe, message: Message, module: MirModule): Promise<Answer> {
    const { request, onRecorded } = this;
    const { name, phase } = message;
    const [fn] = module.functions;
    const step = stepOf(recipe, message);
    const target = await targetOf(fn, step && 'options' in step ? { ...request, ...step.options } : request);
    if (step === undefined) {
      const fault = phase === 'pre-ra' && isGpu(message) ? unsafeMoveIn(fn, target) : undefined;
      if (fault === undefined) return byLlvm(recipe, message);
      this.complain(fault, 'it gets our default order', 'use a strategy of ours');
      return this.follow({}, message, module);
    }
    let renumber = recipe.aids?.renumber;
    if ('order' in step) {
      if (fingerprint(fn) !== step.fingerprint)
        throw new InputError(`the compile has another '${name}' than the order`);
      return orderAnswer(step.order, phase, { renumber, reference: 'default' });
    }

    let report: SearchReport | undefined;
    const reference = this.referenceOf(step);
    const observer = onRecorded && recorder((recorded) => onRecorded(name, phase, recorded, report));
    if ('options' in step) {
      this.schedulers.get(step)?.(fn, target, { observer });
    } else {
      const searching = (): ReturnType<typeof search> =>
        search({ starts: 'starts' in step ? step.starts : [], onReport: (given) => (report = given) });
      const strategy = 'recorded' in step ? replay(step.recorded) : step.from ? vary(step.from) : searching();
      schedule(fn, target, strategy, { ...step, phase, observer, trusted: true, timing: timingOf(request) });
      renumber ??= true;
      const race = step.savedIn && raceIn(() => this.parse(message).functions[0], fn, target, phase);
      if (race) {
        this.complain(`${step.savedIn} no longer fits: ${race}`, 'it is scheduled afresh', 'tune it again');
        return this.follow({}, message, this.parse(message));
      }
    }
    if (request.verify) {
      await assertLegal(this.parse(message), this.parse({ ...message, mir: printMir(module) }), request);
    }
    return { ...orderAnswer(orderOf(fn), phase, { renumber, reference }), ...adjustments(recipe, message) };
  }
}

export async function responderFor(request: Request, plan: Plan, onRecorded?: OnRecorded): Promise<Responder> {
  const conversation = new Conversation(request, plan, onRecorded);
  await conversation.load();
  return (message) => (message.kind === 'applied' ? {} : conversation[message.kind](message));
}

// One candidate of `ms tune`: compiles a plan, verifies it and reads the final code. It can run on any thread.
import {
  type Compiled,
  type CompileOptions,
  compile,
  estimateCycles,
  type LlcOptions,
  type Llvm,
  type Phase,
} from '@ms/llvm';
import { printMir } from '@ms/mir';
import { schedule } from '@ms/scheduler';
import {
  type Build,
  type Outcome,
  type Plan,
  type Recipe,
  type RegisterEstimate,
  recorder,
  replay,
  type Step,
  search,
} from '@ms/search';
import { builtinStrategy } from '@ms/strategies';
import { parseSource, targetOf } from '../input.js';
import { assertLegal } from '../legality.js';
import type { TargetFlags } from '../options.js';

/** The input of a compile, as plain data. */
export interface Subject {
  readonly llvm: Llvm;
  readonly file: string;
  readonly flags: TargetFlags;
  /** With the target spelled out. */
  readonly llc: LlcOptions & { readonly triple: string; readonly cpu: string };
  /** By function: its fingerprint before scheduling. */
  readonly functions: ReadonlyMap<string, string>;
}

export interface BuildRequest {
  readonly subject: Subject;
  readonly plan: Plan;
  /** Runs LLVM's verifier after every pass, not only around its schedulers. */
  readonly verifiesFully: boolean;
  readonly wantsObject: boolean;
}

/** What a build gives beside its figures. */
export interface Product {
  readonly content: string | Uint8Array;
  readonly warnings: string;
}

/** Called with each schedule that was made, and what a search expected of it. */
type Listener = (name: string, phase: Phase, step: Step, predicted: RegisterEstimate | undefined) => void;

export const isOurs = (recipe: Recipe): recipe is Extract<Recipe, { steps: unknown }> => 'steps' in recipe;

/** The options that make a compile follow a plan. */
export function optionsFor(subject: Subject, plan: Plan, listener?: Listener): CompileOptions {
  const recipes = [...subject.functions.keys()].map(
    (name) => [name, plan.get(name) ?? { llvmScheduler: 'default' }] as const,
  );
  const leaveToLlvm = Object.fromEntries(
    recipes.flatMap(([name, it]) => (isOurs(it) ? [] : [[name, it.llvmScheduler]])),
  );
  const [scheduler, ...others] = new Set(Object.values(leaveToLlvm));
  if (others.length === 0 && !recipes.some(([, recipe]) => isOurs(recipe))) {
    const flags = scheduler === 'default' ? [] : [`-misched=${scheduler}`];
    return { ...subject.llc, flags: [...(subject.llc.flags ?? []), ...flags] };
  }

  const stepsOf = (recipe: Recipe | undefined) => (recipe && isOurs(recipe) ? recipe.steps : {});
  const isPostRa = recipes.some(([, recipe]) => stepsOf(recipe)['post-ra']);
  return {
    ...subject.llc,
    leaveToLlvm,
    renumber: true,
    phases: isPostRa ? ['pre-ra', 'post-ra'] : ['pre-ra'],
    async schedule(text, phase, name) {
      const module = parseSource({ file: `${subject.file} (as ${phase} MIR)`, text });
      const [fn] = module.functions;
      const target = await targetOf(fn, subject.flags);
      const step = stepsOf(plan.get(name))[phase];
      let predicted: RegisterEstimate | undefined;
      const observer = listener && recorder((recorded) => listener(name, phase, { recorded }, predicted));
      if (step === undefined) {
        schedule(fn, target, builtinStrategy('default', { fn, target, phase }), { phase, observer });
      } else if ('recorded' in step) {
        schedule(fn, target, replay(step.recorded), { phase, observer });
      } else {
        const strategy = search({ onReport: ({ result }) => (predicted = result.registers) });
        schedule(fn, target, strategy, { ...step, phase, observer });
      }
      return printMir(module);
    },
  };
}

/** Runs `ms check` on the MIR that LLVM printed before and after each schedule. */
export async function checkApplied(compiled: Compiled, flags: TargetFlags): Promise<void> {
  for (const { name, phase, before, after } of compiled.applied) {
    const parse = (text: string, when: string) => parseSource({ file: `the ${phase} MIR of ${name} ${when}`, text });
    await assertLegal(parse(before, 'before'), parse(after, 'as applied'), flags);
  }
}

export async function buildPlan({
  subject,
  plan,
  verifiesFully,
  wantsObject,
}: BuildRequest): Promise<Required<Build<Product>>> {
  const { llvm, file } = subject;
  const made = new Map<string, Omit<Outcome, 'figures'>>();
  const options = optionsFor(subject, plan, (name, phase, step, predicted) => {
    const earlier = made.get(name);
    const steps = earlier && isOurs(earlier.recipe) ? earlier.recipe.steps : {};
    made.set(name, { recipe: { steps: { ...steps, [phase]: step } }, predicted: predicted ?? earlier?.predicted });
  });
  // The plain compile is the yardstick, whatever the verifier thinks of it.
  const isPlain = [...plan.values()].every((recipe) => !isOurs(recipe) && recipe.llvmScheduler === 'default');
  const compiled = await compile(llvm, file, {
    ...options,
    flags: [...(options.flags ?? []), ...(isPlain || verifiesFully ? [] : ['-verify-misched'])],
    verify: verifiesFully && !isPlain,
    object: wantsObject,
  });
  await checkApplied(compiled, subject.flags);

  const functions = new Map<string, Outcome>();
  for (const code of compiled.functions) {
    const { name, vgprs = 0, sgprs = 0, spills, waves } = code;
    const cycles = await estimateCycles(llvm, code, subject.llc);
    const planned = plan.get(name);
    const recipe = planned && !isOurs(planned) ? planned : { llvmScheduler: 'default' };
    functions.set(name, { recipe, ...made.get(name), figures: { vgprs, sgprs, spills, waves, cycles } });
  }
  return { functions, product: { content: compiled.object ?? compiled.assembly, warnings: compiled.warnings } };
}

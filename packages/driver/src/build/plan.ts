// A plan says, for each function and phase, who schedules it: LLVM, a strategy, a search or a recording.
import type { Order } from '@ms/llvm/internal';
import type { Phase } from '@ms/mir';
import type { Step as SearchStep } from '@ms/search';
import type { Aids } from '@ms/search/internal';
import { UsageError } from '../errors.js';
import { phaseOf } from '../input/mir.js';
import { llcSchedulerOf, type Options, type StrategyChoice, type StrategyOptions, withStrategy } from '../options.js';

/** How we schedule one phase of a function. */
export type Step =
  /** `savedIn` is the file that a recording was read from. */
  | (SearchStep & { readonly savedIn?: string })
  /** The request's strategy, with these in place of its own options. */
  | { readonly options: StrategyOptions }
  /** An order that has been checked against the function of this fingerprint. */
  | { readonly order: Order; readonly fingerprint: string };

/** Attributes of the IR function, which are set once it is scheduled; an empty value removes one. */
export type Attributes = Readonly<Record<string, string>>;

/**
 * How to schedule one function. A phase without a step is LLVM's. If no scheduler of LLVM is named either, a GPU
 * function gets our default order before allocation, which is LLVM's wherever LLVM's is right.
 */
export interface Recipe {
  readonly llvmScheduler?: string;
  readonly steps?: { readonly [P in Phase]?: Step };
  readonly aids?: Aids;
  /** Who made the steps, if not the search. */
  readonly maker?: string;
  /** It holds only for a function that is as it was when saved. */
  readonly saved?: {
    readonly path: string;
    readonly cpu: string;
    readonly fingerprint: string;
    readonly attributes: Attributes | undefined;
    /** For llc, in the compile of its whole module. */
    readonly flags: readonly string[];
    /** It was tuned from IR as text, which lacks the order of each value's uses. */
    readonly fromText?: boolean;
    /** What it was tuned with, for when it does not fit. */
    readonly advice: string;
  };
}

/** Plain data, unless a step has a plug-in as a value. */
export interface Plan {
  /** By name. Saved recipes of different files can share one. */
  readonly functions: ReadonlyMap<string, readonly Recipe[]>;
  readonly otherwise: Recipe;
  /** The file that should have had a recipe for every function. */
  readonly completeIn?: string;
  /** Nobody has yet asked whether LLVM would miscompile the functions that are left to it. */
  readonly vetsLlvm?: boolean;
}

/** What decides the plan of a compile, beside the strategy. */
export interface PlanOptions extends Options {
  /** Also schedules after register allocation, with this. */
  readonly postRaStrategy?: StrategyChoice;
  /** Lets the registers depend on the order alone. By default, only for the strategy `search`. */
  readonly renumber?: boolean;
  /** A file of saved schedules, or a folder of them, which takes the place of the strategies. */
  readonly schedule?: string;
  /** A file of MIR, whose order takes the place of the strategies. */
  readonly order?: string;
}

/** llc alone, right or wrong. It is for figures to compare with. */
export const PLAIN: Plan = { functions: new Map(), otherwise: { llvmScheduler: 'default' } };

export const OUR_DEFAULT: Step = {
  options: withStrategy({ model: undefined, aliasAnalysis: undefined }, 'default'),
};

/** Refuses a strategy beside a file that takes its place. */
export function checkPlanOptions(options: PlanOptions): void {
  const { schedule, order, strategy, postRaStrategy, mutation, set, direction, effort, model, postRa, renumber } =
    options;
  const rivals = { strategy, 'post-ra-strategy': postRaStrategy, mutation, set, direction, effort, model };
  for (const [flag, given, others] of [
    ['schedule', schedule, { ...rivals, order, 'post-ra': postRa, renumber }],
    ['order', order, rivals],
    ['post-ra', postRa || undefined, { 'post-ra-strategy': postRaStrategy }],
  ] as const) {
    const [other] = Object.entries(others).find(([, value]) => value !== undefined) ?? [];
    if (given !== undefined && other) throw new UsageError(`--${flag} cannot be used with --${other}`);
  }
}

/** The plan that has the options' strategies schedule every function. */
export function strategyPlan(options: PlanOptions): Plan {
  const { strategy, postRa } = options;
  const llvmScheduler = llcSchedulerOf(options);
  if (llvmScheduler && postRa) throw new UsageError(`llc:${llvmScheduler} schedules before register allocation`);
  // LLVM's scheduler after allocation would undo the interleaving.
  const second = options.postRaStrategy ?? (strategy === 'interleave' && !postRa ? strategy : undefined);
  const steps = {
    ...(!llvmScheduler && { [phaseOf(options)]: { options: {} } }),
    ...(second && { 'post-ra': { options: withStrategy({}, second) } }),
  };
  // The search predicts the allocator from the order alone.
  const aids = { renumber: !postRa && (options.renumber ?? strategy === 'search') };
  return { functions: new Map(), otherwise: { llvmScheduler, steps, aids }, vetsLlvm: true };
}

export const recipesIn = ({ functions, otherwise }: Plan): Recipe[] => [otherwise, ...[...functions.values()].flat()];

export const phasesOf = (plan: Plan): Phase[] =>
  recipesIn(plan).some(({ steps }) => steps?.['post-ra']) ? ['pre-ra', 'post-ra'] : ['pre-ra'];

export function attributesOf({ leastWaves, accumulators }: Aids = {}): Attributes | undefined {
  if (!leastWaves && accumulators !== 'agprs') return undefined;
  return {
    // Unless told that it needs none, LLVM sets half of a budget aside for AGPRs.
    ...(leastWaves && { 'amdgpu-waves-per-eu': `${leastWaves}`, 'amdgpu-agpr-alloc': '0' }),
    ...(accumulators === 'agprs' && { 'amdgpu-agpr-alloc': '' }),
  };
}

/** It can be given only for a whole module. */
export const VGPR_FORM = '-amdgpu-mfma-vgpr-form';

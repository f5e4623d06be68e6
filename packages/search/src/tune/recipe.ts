import type { Phase, Setting } from '@ms/scheduler';
import type { RegisterEstimate } from '../function/budget.js';
import type { RecordedSchedule } from '../saved/record.js';

/** How to schedule one phase of a function: by a search with these settings, or as recorded. */
export type Step =
  | { readonly settings: Readonly<Record<string, Setting>>; readonly seed: number }
  | { readonly recorded: RecordedSchedule };

/** How to schedule one function: by one of LLVM's schedulers, or by ours in the phases that have a step. */
export type Recipe = { readonly llvmScheduler: string } | { readonly steps: { readonly [P in Phase]?: Step } };

/** By function name. A function that is not named is compiled plainly. */
export type Plan = ReadonlyMap<string, Recipe>;

/** What the final code of one function comes to. */
export interface Figures {
  readonly vgprs: number;
  readonly sgprs: number;
  readonly spills: number;
  /** Undefined for a function that is called rather than launched. */
  readonly waves: number | undefined;
  /** An estimate of the run time. */
  readonly cycles: number;
  /** The caller's own measure, for the goal `measured`. Lower is better. */
  readonly measured?: number;
}

/** One function of a compiled plan. */
export interface Outcome {
  readonly figures: Figures;
  /** What gives this code again, with no search. */
  readonly recipe: Recipe;
  /** What the search expected of the registers, if one ran before allocation. */
  readonly predicted?: RegisterEstimate;
}

/** A compiled plan. */
export interface Build<Product> {
  readonly functions: ReadonlyMap<string, Outcome>;
  /** What the caller wants of the best build, such as the object file. A candidate that has it is not built again. */
  readonly product?: Product;
}

/**
 * Compiles a plan, verifies the result and reads the final code. It rejects if any of that fails. A build that
 * `isFinal` must have a product, and must run to its end even after an interruption.
 */
export type Compile<Product> = (plan: Plan, isFinal: boolean) => Promise<Build<Product>>;

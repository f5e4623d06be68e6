import type { Phase, Setting } from '@ms/scheduler';
import type { LoopTiming } from '@ms/timing';
import type { RegisterEstimate } from '../function/budget.js';
import type { RecordedSchedule } from '../saved/record.js';

/** How to schedule one phase of a function: by a search with these settings, or as recorded. */
export type Step =
  | {
      readonly settings: Readonly<Record<string, Setting>>;
      readonly seed: number;
      /** If given, the strategy is `vary(from)` and not a search. */
      readonly from?: RecordedSchedule | string;
      /** Further orders for a search to start from. */
      readonly starts?: readonly RecordedSchedule[];
    }
  | { readonly recorded: RecordedSchedule };

/** What a compile does for a function beside scheduling it. */
export interface Aids {
  /** Numbers the instructions afresh after LLVM's scheduler, as is done after ours unless this is false. */
  readonly renumber?: boolean;
  /** Limits the allocator to the registers that so many waves allow, as LLVM counts waves. */
  readonly leastWaves?: number;
  /** Where MFMAs may accumulate, if not where a plain compile has them. */
  readonly accumulators?: 'agprs' | 'vgprs';
  /** Removes the author's scheduling hints. */
  readonly dropHints?: boolean;
  /** Runs LLVM's software pipeliner before the scheduler, on a CPU that has one. */
  readonly pipelined?: boolean;
}

/** How to schedule one function: by one of LLVM's schedulers, or by ours in the phases that have a step. */
export type Recipe = ({ readonly llvmScheduler: string } | { readonly steps: { readonly [P in Phase]?: Step } }) & {
  readonly aids?: Aids;
  /** The strategy that made the steps, if not the search. */
  readonly maker?: string;
};

/** By function name. A function that is not named is compiled plainly. */
export type Plan = ReadonlyMap<string, Recipe>;

/** What the final code of one function comes to. */
export interface Figures {
  /** These two are for GPUs. */
  readonly vgprs?: number;
  readonly sgprs?: number;
  readonly spills: number;
  /** Copies to, from and between AGPRs, and on RISC-V changes of the vector type. Like spills, they depend on the order. */
  readonly accumulatorMoves?: number;
  readonly vsetvlis?: number;
  /** As LLVM counts them. Undefined for a function that is called rather than launched. */
  readonly waves?: number;
  /** Those that the launch really has. Where they are given, goals go by these. */
  readonly residentWaves?: number;
  /** An estimate of the run time. */
  readonly cycles: number;
  /** These two as `@ms/timing` gives them. */
  readonly longRun?: readonly number[];
  readonly loops?: readonly LoopTiming[];
}

/** One function of a compiled plan. */
export interface Outcome {
  readonly figures: Figures;
  /** What gives this code again, with no search. */
  readonly recipe: Recipe;
  /** What the search expected of the registers, if one ran before allocation. */
  readonly predicted?: RegisterEstimate;
  /** The same for all candidates that have the same code. */
  readonly digest?: string;
  /** The value of `leastWaves` that would gain a resident wave, if few registers are in the way. */
  readonly nearWaves?: number;
  /** The aids that could help, of `accumulators`, `dropHints` and `pipelined`. */
  readonly mayUse?: Aids;
}

/** A compiled plan. */
export interface Build<Product> {
  readonly functions: ReadonlyMap<string, Outcome>;
  /** What the caller wants of the best build, such as the object file. A candidate that has it is not built again. */
  readonly product?: Product;
}

/** A plan that was compiled only to be timed. */
export interface Sketch<Product> {
  /** What gives this code again, with no search. */
  readonly plan: Plan;
  readonly product: Product;
}

/**
 * Compiles a plan, verifies the result and reads the final code. It rejects if any of that fails. A build that
 * `isFinal` must have a product, and must run to its end even after an interruption.
 */
export type Compile<Product> = (plan: Plan, isFinal: boolean) => Promise<Build<Product>>;

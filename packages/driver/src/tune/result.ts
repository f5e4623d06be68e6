// The result of tuning, as programs and the command's JSON get it.
import type { Goal, Outcome } from '@ms/search';
import type { Aids, Comparison, Figures } from '@ms/search/internal';
import type { Code } from '../build/build.js';
import type { Recipe } from '../build/plan.js';
import type { Findings } from './findings.js';

/** One way to compile a function, and what it comes to. */
export interface Ranked extends Figures {
  /** `llc:NAME`, `search`, `input`, `baseline`, or the name of a strategy. */
  readonly scheduler: string;
  readonly aids?: Aids;
  /** Its assembly was then tuned too, in a last phase. */
  readonly isReordered?: boolean;
  /** By the user's own measure, for the whole module. */
  readonly measured?: number;
}

/** One function, before and after. */
export interface TunedFunction extends Findings {
  readonly name: string;
  /** A plain compile, or what stands in for one that fails or may be wrong. For assembly, the input. */
  readonly llc: Ranked;
  /** The best that was found. */
  readonly best: Ranked;
  readonly baseline?: Ranked;
  /** The code that is returned: `best` or else `baseline`, or what the last phase has made of one of them. */
  readonly ms: Ranked;
  /** If it has scheduling hints, and they are obeyed: the best that was found without them. */
  readonly withoutHints?: Ranked;
  /** Sentences on what was done to its assembly, or why nothing was. */
  readonly notes?: readonly string[];
  /** Without a measure: every candidate, the best first. */
  readonly ranked?: readonly Ranked[];
}

/** What the user's timings came to. */
export interface Measurement extends Partial<Comparison> {
  readonly confirmed: boolean;
  readonly timings: number;
  /** What the best candidate was held against. */
  readonly against: 'plain' | 'baseline';
  /** Set if the measure failed for the schedule of `start` or `strategy`, so that the result may be worse than that. */
  readonly startDropped?: true;
}

/** The result of {@link tune}. */
export interface Tuned extends Code {
  readonly goal: Goal;
  /** For assembly: how to write the text so that a comment which is not UTF-8 keeps its bytes. */
  readonly encoding?: 'utf8' | 'latin1';
  readonly functions: readonly TunedFunction[];
  /** The processor and its features. `isInOrder` is there for a CPU. */
  readonly target: {
    readonly triple?: string;
    readonly cpu?: string;
    readonly features?: string;
    readonly isInOrder?: boolean;
  };
  /**
   * The best schedules, as the text of a file for the options `schedule` and `start`. Without the option
   * `saves` there may be none: no schedule holds what is done to assembly.
   */
  readonly schedule?: string;
  /** With `top`: the best candidates that differ, this code first. */
  readonly top?: readonly Code[];
  /** With `report`: a page that shows the loops before and after. */
  readonly report?: string;
  /** How many candidates were compiled, and why each that failed did. */
  readonly candidates: number;
  readonly failures: readonly string[];
  /** Nothing beat the baseline. It is returned only if it is known to come from the same compile. */
  readonly baselineWins: boolean;
  readonly measurement?: Measurement;
  /** The signal ended the search, and this is the best so far. */
  readonly interrupted: boolean;
}

export function rankedOf({ recipe, figures }: Pick<Outcome, 'recipe' | 'figures'>, measured?: number): Ranked {
  const { llvmScheduler, maker = 'search', aids }: Recipe = recipe;
  return { scheduler: llvmScheduler === undefined ? maker : `llc:${llvmScheduler}`, aids, ...figures, measured };
}

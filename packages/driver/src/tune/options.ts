import type * as search from '@ms/search';
import type { Control } from '../call.js';
import { UsageError } from '../errors.js';
import type { Options } from '../options.js';
import type { Measure } from './measure.js';

/** Where tuning stands: the candidates so far or, with a measure, a later stage. */
export type TuneProgress = (search.TuneProgress & { readonly stage: 'building' }) | search.SteerStatus;

/** Options of {@link tune}. A `strategy` is one more candidate, and an order for the searches to start from. */
export interface TuneOptions extends Omit<Options, 'postRa'>, Control<TuneProgress> {
  /** By default `speed`, or `latency` for a cooperative launch. */
  readonly goal?: 'speed' | 'occupancy' | 'latency';
  /** Asks for this many waves without spills, and then the fewest clocks. */
  readonly waves?: number;
  /** Steers by real timings, for `budget` seconds. */
  readonly measure?: Measure;
  readonly budget?: number;
  /** A thread trace of another version of the kernel, by whose latencies the model goes. */
  readonly measured?: string;
  /** A file of saved schedules, to start from too. */
  readonly start?: string;
  /** A file of another compiler's assembly of the same kernels. */
  readonly baseline?: string;
  /** How many of the best candidates to give. */
  readonly top?: number;
  readonly ignoreHints?: boolean;
  /** The code must be just what `schedule` gives, so its assembly is not tuned in a last phase. */
  readonly saves?: boolean;
  readonly object?: boolean;
  readonly report?: boolean;
  /** The most worker threads; by default, one for each core. */
  readonly jobs?: number;
}

export function checkGoal({ goal, waves, measure, budget }: TuneOptions): void {
  const problem = [
    ![undefined, 'speed', 'occupancy', 'latency'].includes(goal) && '--goal is one of speed, occupancy, latency',
    budget !== undefined && measure === undefined && '--budget is for --measure; without that, use --effort',
    typeof measure === 'string' && !measure.includes('{}') && "the --measure command needs {} for the candidate's file",
    waves !== undefined && (goal ?? 'occupancy') !== 'occupancy' && '--waves is a goal of its own; drop --goal',
    measure !== undefined && (waves !== undefined || (goal ?? 'speed') !== 'speed') && '--measure is a goal of its own',
  ].find(Boolean);
  if (problem) throw new UsageError(problem);
}

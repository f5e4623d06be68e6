import type { LlvmRelease } from '@ms/machine-model/internal';
import type { Launch } from '@ms/regpressure';
import type { Mutation, Strategy } from '@ms/scheduler';
import type { StrategyContext } from '@ms/strategies';
import type { Direction } from '@ms/targets/internal';
import type { TimingOptions } from '@ms/timing';
import { UsageError } from './errors.js';

/** A built-in's name, a file or a package; or what such a module would export. */
export type StrategyChoice = string | Strategy | ((context: StrategyContext) => Strategy);

/** A strategy, and the changes to it. */
export interface StrategyOptions {
  /** By default, the target's own. `llc:NAME` is LLVM's scheduler of that name. */
  readonly strategy?: StrategyChoice;
  /** To add; a name after `-` is to remove. In the order given. */
  readonly mutation?: readonly (string | Mutation)[];
  /** Each as `name=value`. */
  readonly set?: readonly string[];
  readonly direction?: Direction;
  readonly seed?: number;
  /** The work that a search may do, as a multiple of the usual. */
  readonly effort?: number;
  readonly aliasAnalysis?: boolean;
  /** The module that holds a machine model, or the processor whose model to take. */
  readonly model?: string;
  /** `--llvm`: the release of LLVM whose scheduler is followed. By default the one that wrote the MIR, or else 22. */
  readonly llvmRelease?: LlvmRelease;
}

/** What is asked for, named as the command's flags are. Whatever is left out comes from the input. */
export interface Options
  extends StrategyOptions,
    Launch,
    Pick<TimingOptions, 'l1Hits' | 'l2Hits' | 'bankConflicts' | 'hardware' | 'device' | 'grid'> {
  readonly mtriple?: string;
  readonly mcpu?: string;
  readonly mtune?: string;
  readonly mattr?: string;
  /** Further flags for llc. */
  readonly llcFlags?: readonly string[];
  /** Each count with the line of its loop, or without one for all loops. */
  readonly trips?: readonly { readonly line?: number; readonly count: number }[];
  /** Works on code after register allocation. */
  readonly postRa?: boolean;
  /** Checks each schedule as `ms check` does, and runs LLVM's verifier after each pass. */
  readonly verify?: boolean;
  /** Fails where there would be a warning that code is not scheduled as asked. */
  readonly strict?: boolean;
  /** In seconds, for each run of llc or of a strategy. */
  readonly timeout?: number;
}

/** What the commands for final code add to those. */
export interface Steering {
  /** By the line of a branch in assembly: the share of its runs in which it is taken. */
  readonly branch?: readonly { readonly line: number; readonly share: number }[];
  /** What was fitted to a thread trace of another version. */
  readonly fits?: TimingOptions['measured'];
}

/** The options that describe a launch, and what else time depends on that the code does not say. */
export const TIMING_KEYS = [
  'lds',
  'workgroupSize',
  'trips',
  'l1Hits',
  'l2Hits',
  'bankConflicts',
  'hardware',
  'device',
  'grid',
] as const;

export function timingOf(options: Options & Steering): TimingOptions {
  const {
    lds,
    workgroupSize,
    l1Hits,
    l2Hits,
    bankConflicts,
    hardware,
    device,
    grid,
    fits,
    branch,
    trips = [],
  } = options;
  const byLine = trips.flatMap(({ line, count }) => (line === undefined ? [] : [[line, count] as const]));
  return {
    lds,
    workgroupSize,
    l1Hits,
    l2Hits,
    bankConflicts,
    hardware,
    device,
    grid,
    measured: fits,
    branches: branch && new Map(branch.map(({ line, share }) => [line, share])),
    trips: trips.findLast(({ line }) => line === undefined)?.count,
    tripsByLine: byLine.length > 0 ? new Map(byLine) : undefined,
  };
}

/** The same options with another strategy, which the changes to the first do not touch. */
export function withStrategy<Given extends Options>(options: Given, strategy: StrategyChoice): Given {
  return { ...options, strategy, mutation: undefined, set: undefined, direction: undefined, effort: undefined };
}

/** The options that name the target to measure under. */
export function judged<Given extends Options & { readonly judge?: string }>(options: Given): Given {
  const { judge } = options;
  return judge === undefined ? options : { ...options, model: judge === 'llvm' ? undefined : judge };
}

/** The name of LLVM's own scheduler, if the strategy is that. */
export const llcSchedulerOf = ({ strategy }: StrategyOptions): string | undefined =>
  typeof strategy === 'string' ? /^llc:(.+)/.exec(strategy)?.[1] : undefined;

/** The numbers that an option takes. */
export interface Range {
  readonly description: string;
  has(value: number): boolean;
}

export const wholeFrom = (least: number): Range => ({
  description: `a whole number, ${least} or more`,
  has: (value) => Number.isSafeInteger(value) && value >= least,
});

export const between = (least: number, most: number): Range => ({
  description: `a number from ${least} to ${most}`,
  has: (value) => value >= least && value <= most,
});

/** Timers overflow after 2^31 ms. */
const SECONDS: Range = {
  description: 'a number of seconds, above 0 and at most 2000000',
  has: (value) => value > 0 && value <= 2e6,
};

export const RANGES = {
  seed: wholeFrom(0),
  effort: { description: 'a number above 0 and at most 10000, such as 0.5 or 4', has: (it) => it > 0 && it <= 10_000 },
  lds: wholeFrom(0),
  workgroupSize: wholeFrom(1),
  grid: wholeFrom(1),
  l1Hits: between(0, 1),
  l2Hits: between(0, 1),
  bankConflicts: between(1, 64),
  timeout: SECONDS,
  budget: SECONDS,
  jobs: wholeFrom(1),
  top: wholeFrom(1),
  trials: wholeFrom(1),
  waves: wholeFrom(1),
  worst: wholeFrom(0),
  tolerance: between(0, Infinity),
} satisfies Record<string, Range>;

export const TRIPS = between(1, 1e9);

export function checkNumbers(options: Pick<Options, 'trips'>): void {
  const numbers = [
    ...Object.entries(RANGES).map(([name, range]) => [name, range, Object(options)[name]] as const),
    ...(options.trips ?? []).map(({ count }) => ['trips', TRIPS, count] as const),
  ];
  for (const [name, { has, description }, value] of numbers) {
    if (value !== undefined && !has(value)) throw new UsageError(`${name} must be ${description}, not ${value}`);
  }
}

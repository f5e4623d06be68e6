import { UsageError } from '../errors.js';
import { llcSchedulerOf, type Options, type StrategyChoice, type StrategyOptions } from '../options.js';

/** A strategy of a run, with changes of its own. Without a label it is named after those. */
export interface Entry extends StrategyOptions {
  readonly strategy: StrategyChoice;
  readonly label?: string;
  /** With `final`: also schedules after register allocation, with this. */
  readonly postRaStrategy?: StrategyChoice;
}

/** What decides a record. */
export interface MeasureOptions extends Options, Pick<Entry, 'postRaStrategy'> {
  /** Works out only these, and what comes with them at no cost. */
  readonly metric?: readonly string[];
  /** What cycles are counted under, if not the model that was scheduled under: a module, a processor, or `llvm`. */
  readonly judge?: string;
  /** Also compiles each file of IR, and measures the final code. */
  readonly final?: boolean;
}

/** One strategy of a run, with its own changes and the run's common options. */
export interface Variant {
  readonly label: string;
  readonly options: MeasureOptions;
  /** The same as a record stores them. */
  readonly recorded: Record<string, unknown>;
  /** It is one setting of a sweep, or of a search for this metric. */
  readonly sweep?: { readonly metric?: string };
}

export const nameOf = (plugin: string | { readonly name: string }): string =>
  typeof plugin === 'string' ? plugin : plugin.name;

export function variantOf({ label, ...own }: Entry, { effort: everyEffort, ...all }: MeasureOptions): Variant {
  const { strategy, effort = strategy === 'search' ? everyEffort : undefined } = own;
  const mutation = [...(all.mutation ?? []), ...(own.mutation ?? [])];
  const set = [...(effort === undefined ? [] : [`effort=${effort}`]), ...(all.set ?? []), ...(own.set ?? [])];
  const changes = [
    ...mutation.map(nameOf).map((name) => (name.startsWith('-') ? name : `+${name}`)),
    ...set,
    ...(own.model === undefined ? [] : [`model=${own.model}`]),
    ...(own.llvmRelease === undefined ? [] : [`llvm=${own.llvmRelease}`]),
  ];
  if (llcSchedulerOf(own) !== undefined && changes.length > 0) {
    throw new UsageError(`${strategy} is LLVM's own scheduler, and cannot take ${changes.join(' ')}`);
  }
  const options = {
    ...all,
    ...Object.fromEntries(Object.entries(own).filter(([key, value]) => value !== undefined && key !== 'effort')),
    mutation: mutation.length > 0 ? mutation : undefined,
    set: set.length > 0 ? set : undefined,
    aliasAnalysis: (own.aliasAnalysis ?? all.aliasAnalysis) === false ? false : undefined,
  };
  const marks = [
    options.direction,
    own.postRaStrategy && `post-ra=${nameOf(own.postRaStrategy)}`,
    own.seed !== undefined && `seed=${own.seed}`,
    own.aliasAnalysis === false && 'no-alias-analysis',
  ];
  const postRaStrategy = options.postRaStrategy && nameOf(options.postRaStrategy);
  const named = { strategy: nameOf(strategy), postRaStrategy, mutation: options.mutation?.map(nameOf) };
  return {
    label: label ?? [nameOf(strategy), ...changes, ...marks.filter(Boolean)].join(' '),
    options,
    recorded: JSON.parse(JSON.stringify({ ...options, ...named, timeout: undefined })),
  };
}

export const entryOf = (it: StrategyChoice | Entry): Entry =>
  typeof it === 'object' && 'strategy' in it ? it : { strategy: it };

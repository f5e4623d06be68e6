import { UsageError } from '../errors.js';
import { llcSchedulerOf, type Options, type StrategyChoice, type StrategyOptions } from '../options.js';

/** A strategy of a run, with changes of its own. Without a label it is named after those. */
export interface Entry extends StrategyOptions {
  readonly strategy: StrategyChoice;
  readonly label?: string;
}

/** What decides a record. */
export interface MeasureOptions extends Options {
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
}

export const nameOf = (plugin: string | { readonly name: string }): string =>
  typeof plugin === 'string' ? plugin : plugin.name;

function variantOf({ label, ...own }: Entry, { effort: everyEffort, ...all }: MeasureOptions): Variant {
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
    own.seed !== undefined && `seed=${own.seed}`,
    own.aliasAnalysis === false && 'no-alias-analysis',
  ];
  const named = { strategy: nameOf(strategy), mutation: options.mutation?.map(nameOf) };
  return {
    label: label ?? [nameOf(strategy), ...changes, ...marks.filter(Boolean)].join(' '),
    options,
    recorded: JSON.parse(JSON.stringify({ ...options, ...named, timeout: undefined })),
  };
}

export function variantsOf(strategies: readonly (StrategyChoice | Entry)[], common: MeasureOptions): Variant[] {
  const isEntry = (it: StrategyChoice | Entry): it is Entry => typeof it === 'object' && 'strategy' in it;
  const variants = strategies.map((it) => variantOf(isEntry(it) ? it : { strategy: it }, common));
  const twice = variants.find(({ label }, index) => variants.findIndex((other) => other.label === label) < index);
  if (twice) throw new UsageError(`two strategies are called '${twice.label}'; give one a --label`);
  return variants;
}

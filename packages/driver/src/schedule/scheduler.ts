import type { MachineFunction } from '@ms/mir';
import { MUTATIONS } from '@ms/mutations';
import { type Mutation, type ScheduleOptions, type ScheduleResult, type Strategy, schedule } from '@ms/scheduler';
import { checkMutation, checkStrategy, resolveSettings } from '@ms/scheduler/internal';
import type { Target } from '@ms/targets';
import { InputError, UsageError } from '../errors.js';
import { isAllocated } from '../input/mir.js';
import { type Options, type StrategyChoice, timingOf } from '../options.js';
import { STRATEGIES, type StrategyFactory } from '../plugins/catalog.js';
import { pluginsOf } from '../plugins/files.js';
import { describeThrown, placeOf } from '../plugins/thrown.js';
import { warn } from '../warnings.js';

/** Schedules a function in place, as a request asks. `options` add to that, or override it. */
export interface Scheduler {
  (fn: MachineFunction, target: Target, options?: ScheduleOptions, mutedMutation?: string): ScheduleResult;
  /** The strategy that it would use. */
  strategyFor(fn: MachineFunction | undefined, target: Target): Strategy;
}

const AFTER_ALLOCATION =
  'this code is after it, as assembly always is; take gcn-post-ra or post-ra-generic, or base your own on gcnPostRa() or postRaGeneric()';

/** A plug-in's default export is a value, or a function that makes one. */
function evaluate(specifier: string, exported: unknown, ...args: unknown[]): unknown {
  try {
    return typeof exported === 'function' ? exported(...args) : exported;
  } catch (error) {
    throw new InputError(`the default export of ${specifier} failed: ${describeThrown(error)}`);
  }
}

function factoryOf(exported: unknown, specifier: string): StrategyFactory {
  if (typeof exported !== 'function') checkStrategy(exported, specifier);
  return (context) => checkStrategy(evaluate(specifier, exported, context), specifier);
}

async function loadStrategy(specifier: StrategyChoice): Promise<StrategyFactory> {
  if (typeof specifier !== 'string') return factoryOf(specifier, 'the strategy');
  const builtIn = STRATEGIES.get(specifier);
  if (builtIn) return builtIn.load();
  if (specifier.startsWith('llc:')) {
    throw new UsageError(`only 'ms compile' and 'ms batch' take ${specifier}; drop 'llc:' for ours of that name`);
  }
  const { importPlugin } = await import('../plugins/load.js');
  return factoryOf(await importPlugin('strategy', specifier, [...STRATEGIES.keys()]), specifier);
}

/** The name of one to remove stays a name. */
async function loadMutation(specifier: string | Mutation): Promise<Mutation | string> {
  if (typeof specifier !== 'string') return checkMutation(specifier, 'the mutation');
  if (specifier.startsWith('-')) return specifier.slice(1);
  const builtIn = MUTATIONS.get(specifier);
  if (builtIn) return builtIn.create();
  const { importPlugin } = await import('../plugins/load.js');
  return checkMutation(
    evaluate(specifier, await importPlugin('mutation', specifier, [...MUTATIONS.keys()])),
    specifier,
  );
}

/** Each edit is a mutation to add, in the place of any of its name, or the name of one to remove. */
function withMutations(strategy: Strategy, edits: readonly (Mutation | string)[]): Strategy {
  if (edits.length === 0) return strategy;
  const mutations = [...(strategy.mutations ?? [])];
  for (const edit of edits) {
    const name = typeof edit === 'string' ? edit : edit.name;
    const index = mutations.findIndex((mutation) => mutation.name === name);
    if (typeof edit !== 'string') mutations[index < 0 ? mutations.length : index] = edit;
    else if (index >= 0) mutations.splice(index, 1);
    else {
      const present = mutations.map((mutation) => mutation.name).join(', ') || 'none';
      const message = `strategy '${strategy.name}' has no mutation '${name}' to remove; it has ${present}`;
      // Which built-ins a strategy has depends on the target, so only another name is surely a mistake.
      if (!MUTATIONS.has(name)) throw new UsageError(message);
      warn(message);
    }
  }
  return { ...strategy, mutations };
}

/** The mutation stays in the list, since settings may name its options. */
function muting(strategy: Strategy, name: string | undefined): Strategy {
  const mutation = strategy.mutations?.find((each) => each.name === name);
  if (mutation === undefined) return strategy;
  return { ...withMutations(strategy, [{ ...mutation, apply() {} }]), ignoresWaits: strategy.ignoresWaits };
}

/** A name alone turns an option on, as it does for llc. */
function parseSettings(assignments: readonly string[]): Record<string, string> {
  return Object.fromEntries(
    assignments.map((assignment) => {
      const [name, ...value] = assignment.split('=');
      return [name, value.length > 0 ? value.join('=') : 'true'];
    }),
  );
}

/** Loads the strategy and the mutations that the options name. */
export async function loadScheduler(given: Options): Promise<Scheduler> {
  const { direction, seed, aliasAnalysis } = given;
  // Where neither the option nor the code says, the strategy's own phase decides.
  const phaseOf = (fn: MachineFunction | undefined) =>
    (given.postRa ?? (fn && isAllocated(fn))) ? 'post-ra' : undefined;
  const create = await loadStrategy(given.strategy ?? 'default');
  const edits: (Mutation | string)[] = [];
  for (const name of given.mutation ?? []) edits.push(await loadMutation(name));
  const plugins = pluginsOf({ strategy: given.strategy, mutation: given.mutation });
  const timing = timingOf(given);
  const trusted = plugins.length === 0;
  const settings = parseSettings([...(given.effort ? [`effort=${given.effort}`] : []), ...(given.set ?? [])]);

  function strategyFor(fn: MachineFunction | undefined, target: Target): Strategy {
    const strategy = withMutations(create({ fn, target, phase: phaseOf(fn) }), edits);
    if (given.effort && !strategy.options?.effort) {
      throw new UsageError(
        `--effort is for a strategy that searches, which '${strategy.name}' does not; try --strategy search`,
      );
    }
    try {
      resolveSettings(strategy, settings);
    } catch (error) {
      throw new UsageError((error as Error).message);
    }
    return strategy;
  }

  function run(fn: MachineFunction, target: Target, options?: ScheduleOptions, mutedMutation?: string): ScheduleResult {
    const strategy = muting(strategyFor(fn, target), mutedMutation);
    try {
      return schedule(fn, target, strategy, {
        direction,
        seed,
        aliasAnalysis,
        phase: phaseOf(fn),
        settings,
        timing,
        trusted,
        ...options,
      });
    } catch (error) {
      if (error instanceof Error && strategy.phase === 'pre-ra' && (options?.phase ?? phaseOf(fn)) === 'post-ra')
        error.message += `, and ${AFTER_ALLOCATION}`;
      // A mutation can be at fault for what its strategy then does.
      const suspects = plugins.filter((name) => typeof name === 'string' && name !== given.strategy).join(' and ');
      if (error instanceof Error) error.message += placeOf(error.cause) || (suspects && ` (with ${suspects})`);
      throw error;
    }
  }
  return Object.assign(run, { strategyFor });
}

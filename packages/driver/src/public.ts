// The functions as programs call them. JavaScript has no types to catch a misspelt option, so they refuse one.
// The command calls what lies beneath, since it passes flags of its own along.
import * as batching from './batch/batch.js';
import type { Control } from './call.js';
import * as comparing from './compare/compare.js';
import * as compiling from './compile/compile.js';
import { UsageError } from './errors.js';
import { type Options, TIMING_KEYS } from './options.js';
import * as reducing from './reduce/reduce.js';
import * as tuning from './tune/tune.js';

const CONTROL = ['signal', 'onProgress', 'onWarning'] as const satisfies (keyof Control<never>)[];
const COMMON = [
  ...CONTROL,
  ...TIMING_KEYS,
  ...(['mutation', 'set', 'direction', 'seed', 'effort', 'aliasAnalysis', 'model', 'llvmRelease'] as const),
  ...(['mtriple', 'mcpu', 'mtune', 'mattr', 'llcFlags', 'verify', 'strict', 'timeout'] as const),
] as const satisfies (keyof (Options & Control<never>))[];

const LISTS = ['llcFlags', 'mutation', 'set', 'strategies', 'trips', 'branch'];

/** Does not compile unless `names` are all the options that the function has. */
function refusingOthers<Input, Given extends object, Result, const Name extends keyof Given & string>(
  work: (input: Input, options?: Given) => Promise<Result>,
  names: readonly Name[] & ([keyof Given] extends [Name] ? unknown : { missing: Exclude<keyof Given, Name> }),
): (input: Input, options?: Given) => Promise<Result> {
  return async (input, options) => {
    const unknown = Object.keys(options ?? {}).find((name) => !names.includes(name as Name));
    if (unknown !== undefined) throw new UsageError(`unknown option '${unknown}'; there are ${names.join(', ')}`);
    const notList = LISTS.find((name) => !Array.isArray(Object(options)[name] ?? []));
    if (notList !== undefined) throw new UsageError(`${notList} must be an array`);
    return work(input, options);
  };
}

/** Compiles a file with llc, with a strategy, a saved schedule or an edited order in its scheduler's place. */
export const compile: typeof compiling.compile = refusingOthers(compiling.compile, [
  ...COMMON,
  'strategy',
  'postRa',
  'postRaStrategy',
  'renumber',
  'schedule',
  'order',
  'object',
  'compare',
  'figures',
]);

/** Searches for the best final code of a file. */
export const tune: typeof tuning.tune = refusingOthers(tuning.tune, [
  ...COMMON,
  'strategy',
  'goal',
  'waves',
  'measure',
  'budget',
  'measured',
  'start',
  'saves',
  'baseline',
  'top',
  'ignoreHints',
  'object',
  'report',
  'jobs',
]);

/** Measures many files under many strategies. */
export const batch: typeof batching.batch = refusingOthers(batching.batch, [
  ...COMMON,
  'strategies',
  'postRa',
  'postRaStrategy',
  'metric',
  'search',
  'trials',
  'judge',
  'final',
  'resume',
  'overwrite',
  'output',
  'onRecords',
  'shard',
  'jobs',
]);

/** Says which strategy or run is better, and by how much. */
export const compare: typeof comparing.compare = refusingOthers(comparing.compare, [
  ...CONTROL,
  'baseline',
  'strategy',
  'later',
  'metric',
  'worst',
  'experiment',
  'gate',
  'tolerance',
]);

/** Shrinks one function of a file for as long as it stays worse under a strategy, or passes a test. */
export const reduce: typeof reducing.reduce = refusingOthers(reducing.reduce, [
  ...COMMON,
  'strategy',
  'postRa',
  'against',
  'metric',
  'test',
  'function',
  'lit',
]);

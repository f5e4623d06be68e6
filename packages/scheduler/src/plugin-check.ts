import { RULE_CHANGES } from '@ms/targets';
import type { Mutation, Setting } from './region.js';
import type { OptionSpec, Strategy } from './strategy.js';

const API_VERSION = 1;
export const DIRECTIONS: readonly string[] = ['topdown', 'bottomup', 'bidirectional'];

/** A strategy, a mutation or a setting that can't be used as it is. */
export class StrategyError extends Error {
  override readonly name = 'StrategyError';
}

type Fields = Readonly<Record<string, unknown>>;

function fieldsOf(value: unknown): Fields {
  return typeof value === 'object' && value !== null ? (value as Fields) : {};
}

function label(kind: string, name: unknown, origin: string | undefined): string {
  return [kind, typeof name === 'string' && `'${name}'`, origin && `from ${origin}`].filter(Boolean).join(' ');
}

function checkHeader(kind: string, { apiVersion, name, rules }: Fields, origin: string | undefined): void {
  const who = label(kind, name, origin);
  if (apiVersion === undefined) {
    throw new StrategyError(
      `${who} has no apiVersion; a ${kind} is an object with apiVersion: ${API_VERSION} and a name`,
    );
  }
  if (apiVersion !== API_VERSION) {
    throw new StrategyError(
      `${who} is written for API version ${JSON.stringify(apiVersion)}, but this ms knows only version ${API_VERSION}`,
    );
  }
  if (typeof name !== 'string' || name === '') throw new StrategyError(`${who} needs a name`);
  if (rules !== undefined && typeof rules !== 'function') {
    throw new StrategyError(`${who}: rules must be a function from a target to the rules that it replaces`);
  }
}

function checkList(who: string, key: string, list: unknown, method: string): Fields[] {
  if (list === undefined) return [];
  if (!Array.isArray(list)) throw new StrategyError(`${who}: ${key} must be an array`);
  return Array.from(list, (entry, index) => {
    const fields = fieldsOf(entry);
    if (typeof fields.name === 'string' && typeof fields[method] === 'function') return fields;
    const hint = typeof entry === 'function' ? '; call the function to get one' : '';
    throw new StrategyError(`${who}: ${key}[${index}] must be an object with a name and the method ${method}${hint}`);
  });
}

/** Returns `value` if it is a mutation that this version can run. `origin` says where it came from, for the error. */
export function checkMutation(value: unknown, origin?: string): Mutation {
  const fields = fieldsOf(value);
  checkHeader('mutation', fields, origin);
  if (typeof fields.apply !== 'function') {
    throw new StrategyError(`${label('mutation', fields.name, origin)} needs the method apply`);
  }
  return value as Mutation;
}

/** Returns `value` if it is a strategy that this version can run. `origin` says where it came from, for the error. */
export function checkStrategy(value: unknown, origin?: string): Strategy {
  const fields = fieldsOf(value);
  checkHeader('strategy', fields, origin);
  const who = label('strategy', fields.name, origin);
  checkList(who, 'heuristics', fields.heuristics, 'compare');
  checkList(who, 'pendingHeuristics', fields.pendingHeuristics, 'compare');
  checkList(who, 'trackers', fields.trackers, 'start');
  checkList(who, 'trackers', fields.trackers, 'place');
  for (const mutation of checkList(who, 'mutations', fields.mutations, 'apply')) checkMutation(mutation, origin);
  const stages = checkList(who, 'stages', fields.stages, 'start');
  const early = stages.slice(0, -1).find((stage) => stage.mustBeLast);
  if (early !== undefined) throw new StrategyError(`${who}: the stage '${early.name}' must be the last`);
  if (fields.direction !== undefined && !DIRECTIONS.includes(fields.direction as string)) {
    throw new StrategyError(`${who}: direction must be one of ${DIRECTIONS.join(', ')}`);
  }
  if (fields.order !== undefined && typeof fields.order !== 'function') {
    throw new StrategyError(`${who}: order must be a function`);
  }
  if (fields.heuristics === undefined && fields.order === undefined && stages.length === 0) {
    throw new StrategyError(`${who} needs heuristics, an order function or stages`);
  }
  return value as Strategy;
}

function readSetting(spec: OptionSpec, given: Setting): Setting | undefined {
  if (typeof spec.default === 'boolean') return [true, false].find((flag) => String(flag) === String(given));
  if (typeof spec.default === 'string')
    return (spec.choices?.includes(String(given)) ?? true) ? String(given) : undefined;
  const number = typeof given === 'boolean' || given === '' ? Number.NaN : Number(given);
  return Number.isFinite(number) && number >= (spec.min ?? -Infinity) && number <= (spec.max ?? Infinity)
    ? number
    : undefined;
}

function expectation({ default: value, choices, min, max }: OptionSpec): string {
  if (typeof value === 'boolean') return 'true or false';
  if (typeof value === 'string') return `one of ${choices?.join(', ')}`;
  return ['a number', min !== undefined && `from ${min}`, max !== undefined && `up to ${max}`]
    .filter(Boolean)
    .join(' ');
}

/** The options of the scheduler itself. Plug-ins see one among their settings only if it was set. */
const COMMON_OPTIONS: Readonly<Record<string, OptionSpec>> = {
  'dag-maps-huge-region': {
    description: 'With this many accesses to compare, half are put behind a barrier; in LLVM 23 all, at 500',
    default: RULE_CHANGES.hugeRegion[22].accesses,
    min: 2,
  },
};

/** All that can be set with a strategy: its own options, those of its mutations, and the scheduler's. */
export function optionsOf({ options, mutations = [] }: Strategy): Record<string, OptionSpec> {
  // The strategy's come first in the list, and win over others of their name.
  return Object.assign({}, options, ...mutations.map((mutation) => mutation.options), COMMON_OPTIONS, options);
}

/** Checks settings against a strategy's options, and fills in the defaults. A setting may be given as text. */
export function resolveSettings(
  strategy: Strategy,
  given: Readonly<Record<string, Setting>> = {},
): Record<string, Setting> {
  const specs = new Map(Object.entries(optionsOf(strategy)));
  const declared = [...specs].filter(([name, spec]) => spec !== COMMON_OPTIONS[name]);
  const settings = Object.fromEntries(declared.map(([name, spec]) => [name, spec.default]));
  for (const [name, value] of Object.entries(given)) {
    const spec = specs.get(name);
    if (spec === undefined) {
      const known = [...specs.keys()].join(', ');
      throw new StrategyError(`strategy '${strategy.name}' has no option '${name}'; it has ${known}`);
    }
    const setting = readSetting(spec, value);
    if (setting === undefined) {
      throw new StrategyError(
        `option '${name}' of strategy '${strategy.name}' must be ${expectation(spec)}, not '${value}'`,
      );
    }
    settings[name] = setting;
  }
  return settings;
}

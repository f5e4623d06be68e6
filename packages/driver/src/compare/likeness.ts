// A comparison means something only if its sides differ in nothing but what it is about.
import type { Measurement } from '../batch/records.js';
import { InputError, UsageError } from '../errors.js';
import { TIMING_KEYS } from '../options.js';
import type { Series } from './comparison.js';
import { gatesAmong } from './metrics.js';

/** What two sides of a comparison must have in common, unless it is the experiment. */
export type Difference = 'inputs' | 'launch' | 'llvm' | 'judge';

const flagOf = (key: string): string => `--${key.replace(/(?<=.)[A-Z]/g, (letter) => `-${letter.toLowerCase()}`)}`;

function shown(value: unknown): string {
  if (Array.isArray(value)) return value.map(({ line, count }) => (line ? `${line}=${count}` : count)).join(' ');
  return typeof value === 'object'
    ? Object.entries(value ?? {})
        .map((entry) => entry.join('='))
        .sort()
        .join(' ')
    : `${value}`;
}

function launchOf({ options }: Measurement): string {
  const given = TIMING_KEYS.filter((key) => options[key] !== undefined);
  return given.map((key) => `${flagOf(key)} ${shown(options[key])}`).join(' ') || 'the default launch';
}

/** Each in words. Undefined where a record does not say, as one of an earlier release may not. */
const TRAITS: Record<Difference, (record: Measurement) => string | undefined> = {
  inputs: ({ digests }) => digests?.input && `contents of the digest ${digests.input}`,
  launch: launchOf,
  llvm: ({ llvm }) => llvm && `LLVM ${llvm}`,
  judge: ({ options: { model = 'llvm', judge = model } }) => `cycles by the model ${judge}`,
};

export const DIFFERENCES = Object.keys(TRAITS) as Difference[];

function* matched(baseline: Series, other: Series): Generator<[Measurement, Measurement]> {
  for (const [key, before] of baseline.measurements) {
    const after = other.measurements.get(key);
    if (after) yield [before, after];
  }
}

export function checkAlike(baseline: Series, other: Series, experiment: readonly Difference[]): void {
  const unknown = experiment.find((it) => !DIFFERENCES.includes(it));
  if (unknown) throw new UsageError(`'${unknown}' is no experiment; give some of ${DIFFERENCES.join(', ')}`);
  for (const pair of matched(baseline, other)) {
    for (const difference of DIFFERENCES.filter((it) => !experiment.includes(it))) {
      const [before, after] = pair.map(TRAITS[difference]);
      if (before === undefined || after === undefined || before === after) continue;
      throw new InputError(
        `the sides differ in their ${difference}: ${pair[0].file} has ${before} under '${baseline.name}', and ${after} ` +
          `under '${other.name}'; measure both alike${difference === 'judge' ? ', with --judge' : ''}, ` +
          `or add --experiment ${difference} if that is what you compare`,
      );
    }
  }
}

/** A gate that passes for lack of figures is no gate. */
export function checkGates(baseline: Series, other: Series, wanted: readonly string[] | undefined): void {
  for (const pair of matched(baseline, other)) {
    const names = pair.map(({ metrics }) => Object.keys(metrics));
    const gates = names.flatMap((own) => wanted?.filter((metric) => own.includes(metric)) ?? gatesAmong(own));
    for (const [side, { name }] of [baseline, other].entries()) {
      const lacking = [...new Set(gates)].filter((metric) => !names[side].includes(metric));
      if (lacking.length === 0) continue;
      throw new InputError(
        `'${name}' lacks ${lacking.join(', ')} for ${pair[0].file}, which the other side has; ` +
          'measure both alike, or gate on what both have with --metric',
      );
    }
  }
}

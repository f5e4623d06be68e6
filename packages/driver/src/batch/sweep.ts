// Multiplies a strategy by the settings of a sweep. A search draws them beforehand, so it shards and resumes as any run does.
import type { OptionSpec } from '@ms/scheduler';
import { Random } from '@ms/search/internal';
import { UsageError } from '../errors.js';

/** The most settings that are run, and the most values in a range. */
const MOST_SETTINGS = 1000;
const DEFAULT_TRIALS = 32;
/** A range of fractions that names no step has this many. */
const STEPS = 10;

const NUMBER = String.raw`-?\d*\.?\d+`;
const RANGE = new RegExp(`^(${NUMBER})\\.\\.(${NUMBER})(?::(${NUMBER}))?$`);
const COMMA = /(?<!\\),/;

export interface Search {
  /** The metric to search for. Settings are then drawn at random, from the sweep or else from all that is declared. */
  readonly search?: string;
  /** How many a search draws for each strategy; 32 by default. */
  readonly trials?: number;
  readonly seed?: number;
}

/** One option and the values that it takes. `usual` needs no mention. */
interface Axis {
  readonly name: string;
  readonly values: readonly string[];
  readonly usual?: string;
}

const nameOf = (setting: string): string => setting.split('=')[0];
const textOf = (setting: string): string => setting.slice(nameOf(setting).length + 1);

const isSwept = (setting: string): boolean =>
  textOf(setting) === '..' || COMMA.test(textOf(setting)) || RANGE.test(textOf(setting));

/** The settings that hold throughout a sweep. */
export const fixedAmong = (settings: readonly string[] = []): string[] =>
  settings.filter((setting) => !isSwept(setting)).map((setting) => setting.replaceAll('\\,', ','));

function stepsOf(setting: string, from: number, to: number, given?: number): string[] {
  const step = given ?? (Number.isInteger(from) && Number.isInteger(to) ? 1 : (to - from) / STEPS);
  const count = Math.floor((to - from) / step + 1e-9) + 1;
  if (!(step > 0 && from <= to)) throw new UsageError(`--set ${setting}: a range rises, as 0..100:25 does`);
  if (count > MOST_SETTINGS) throw new UsageError(`--set ${setting} has ${count} values; give a step, as in 0..100:25`);
  return Array.from({ length: count }, (_, at) => String(Number((from + at * step).toPrecision(12))));
}

/** Undefined for an option that has no bounds. */
function declaredValues(name: string, { default: usual, choices, min, max }: OptionSpec): string[] | undefined {
  if (typeof usual === 'boolean') return ['false', 'true'];
  if (typeof usual === 'string') return choices && [...choices];
  if (min === undefined || max === undefined || min === max) return undefined;
  const isWhole = [usual, min, max].every(Number.isInteger);
  return stepsOf(name, min, max, isWhole ? Math.ceil((max - min + 1) / MOST_SETTINGS) : (max - min) / STEPS);
}

async function axisOf(setting: string, declared: () => Promise<Record<string, OptionSpec>>): Promise<Axis> {
  const name = nameOf(setting);
  if (textOf(setting) === '..') {
    const specs = await declared();
    if (!Object.hasOwn(specs, name))
      throw new UsageError(`there is no option '${name}', only ${Object.keys(specs).join(', ')}`);
    const values = declaredValues(name, specs[name]);
    if (values) return { name, values };
    throw new UsageError(`the option '${name}' declares no range; give one, as in --set ${name}=0..100:25`);
  }
  const values = textOf(setting)
    .split(COMMA)
    .flatMap((item) => {
      const [, from, to, step] = RANGE.exec(item.trim()) ?? [];
      if (from !== undefined) return stepsOf(setting, Number(from), Number(to), step ? Number(step) : undefined);
      if (item.trim() === '') throw new UsageError(`--set ${setting} has an empty value; write a plain comma as \\,`);
      return item.trim().replaceAll('\\,', ',');
    });
  return { name, values: [...new Set(values)] };
}

/** The settings of each run of a sweep or a search; undefined if `settings` ask for neither. */
export async function sweepOf(
  settings: readonly string[],
  { search, trials = DEFAULT_TRIALS, seed = 0 }: Search,
  declared: () => Promise<Record<string, OptionSpec>>,
): Promise<string[][] | undefined> {
  // As elsewhere, the last word on an option holds.
  const swept = [...new Map(settings.map((setting) => [nameOf(setting), setting])).values()].filter(isSwept);
  const axes = await Promise.all(swept.map((setting) => axisOf(setting, declared)));
  for (const [name, spec] of axes.length === 0 && search ? Object.entries(await declared()) : []) {
    const values = settings.some((setting) => nameOf(setting) === name) ? undefined : declaredValues(name, spec);
    if (values) axes.push({ name, values, usual: String(spec.default) });
  }
  if (axes.length === 0) {
    if (search) throw new UsageError('--search found no option with a range; give one, as in --set NAME=0..100');
    return undefined;
  }
  const size = axes.reduce((product, { values }) => product * values.length, 1);
  const count = search ? Math.min(size, trials) : size;
  if (count > MOST_SETTINGS) {
    throw new UsageError(`a sweep has at most ${MOST_SETTINGS} settings, not ${count}; --search METRIC draws some`);
  }
  let points: number[][] = [[]];
  if (count === size) {
    for (const { values } of axes) points = points.flatMap((point) => values.map((_, at) => [...point, at]));
  } else {
    const random = new Random(seed);
    const drawn = new Map<string, number[]>();
    while (drawn.size < count) {
      const point = axes.map(({ values }) => random.below(values.length));
      drawn.set(point.join(), point);
    }
    points = [...drawn.values()];
  }
  const settingsAt = (point: number[]): string[] =>
    axes.flatMap(({ name, values, usual }, at) => (values[point[at]] === usual ? [] : `${name}=${values[point[at]]}`));
  return points.map(settingsAt).filter((changes) => changes.length > 0);
}

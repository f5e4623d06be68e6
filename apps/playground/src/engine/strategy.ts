// From what was chosen to a strategy.
import { MUTATIONS } from '@ms/mutations';
import { PREFERENCES } from '@ms/report/internal';
import type { Heuristic, Mutation, ScheduleOptions, Stage, Strategy } from '@ms/scheduler';
import { checkStrategy, optionsOf } from '@ms/scheduler/internal';
import { builtinStrategy, heuristics, type StrategyContext, strategyNames } from '@ms/strategies';
import { strategySummary } from '@ms/strategies/internal';
import type { About, Part, PartKind, Parts } from '../protocol.js';
import { type Edits, OWN, OWN_FILE, type Version } from '../session.js';
import { defaultExport } from './modules.js';

export interface Chosen {
  readonly strategy: Strategy;
  readonly options: ScheduleOptions;
  readonly parts: Parts;
  readonly code?: string;
}

/** Those that work on this target in this phase. */
export function strategiesFor(context: StrategyContext): About['strategies'] {
  const fits = (name: string): boolean => {
    try {
      return [undefined, context.phase].includes(builtinStrategy(name, context).phase);
    } catch {
      return false;
    }
  };
  return strategyNames.filter(fits).map((name) => [name, strategySummary(name) ?? '']);
}

function baseOf({ strategy = 'default', code = '' }: Version, context: StrategyContext): Strategy {
  if (strategy !== OWN) return builtinStrategy(strategy, context);
  const exported = defaultExport(code, OWN_FILE);
  return checkStrategy(typeof exported === 'function' ? exported(context) : exported, OWN_FILE);
}

const quoted = (names: readonly { name: string }[]): string => names.map(({ name }) => `'${name}'`).join(', ');

function moduleOf(name: string, base: Strategy, changed: Strategy): string {
  const keyOf = (heuristic: Heuristic): string | undefined =>
    Object.entries(heuristics).find(([, known]) => known === heuristic)?.[0];
  const listed = (changed.heuristics ?? []).map((one) =>
    keyOf(one)
      ? `heuristics.${keyOf(one)},`
      : `...(base.heuristics ?? []).filter(({ name }) => name === '${one.name}'),`,
  );
  const fields = (['pendingHeuristics', 'mutations', 'stages'] as const).flatMap((key) => {
    const [was, is]: (readonly { name: string }[])[] = [base[key] ?? [], changed[key] ?? []];
    const [gone, added] = [was.filter((one) => !is.includes(one)), is.filter((one) => !was.includes(one))];
    const kept = `(base.${key} ?? [])${gone.length > 0 ? `.filter(({ name }) => ![${quoted(gone)}].includes(name))` : ''}`;
    if (added.length === 0) return gone.length > 0 ? `${key}: ${kept},` : [];
    return `${key}: [...${kept}, ...[${quoted(added)}].flatMap((name) => MUTATIONS.get(name)?.create() ?? [])],`;
  });
  const body = [
    ...(listed.length > 0 ? ['heuristics: [', ...['// loadsFirst,', ...listed].map((line) => `  ${line}`), '],'] : []),
    ...fields,
  ];
  return `${fields.join().includes('MUTATIONS') ? "import { MUTATIONS } from '@ms/mutations';\n" : ''}import { prefer, type Strategy } from '@ms/scheduler';
import {
  builtinStrategy, heuristics, type StrategyContext,
} from '@ms/strategies';

// A heuristic is a score, and the higher one wins.
// To try this one, remove the // from the list.
const loadsFirst = prefer(
  'loads-first',
  ({ instr, zone }) => instr.mayLoad === zone.isTop,
);

export default (context: StrategyContext): Strategy => {
  const base = builtinStrategy('${name}', context);
  return {
    ...base,
    name: 'mine',
${body.map((line) => `    ${line}\n`).join('')}  };
};
`;
}

export function choose(version: Version, context: StrategyContext): Chosen {
  const { switched = [], heuristics: ranking = [], direction, seed, aliasAnalysis } = version;
  const base = baseOf(version, context);
  const isSwitched = (kind: PartKind, { name }: { name: string }): boolean => switched.includes(`${kind}:${name}`);
  const without = <One extends Heuristic | Mutation | Stage>(kind: PartKind, all?: readonly One[]) =>
    all?.filter((one) => !isSwitched(kind, one));
  // One that the code has gained since the list was ordered comes first, where it is seen.
  const ranked = base.heuristics?.toSorted((a, b) => ranking.indexOf(a.name) - ranking.indexOf(b.name));
  const others = [...MUTATIONS]
    .filter(([name]) => !base.mutations?.some((own) => own.name === name))
    .map(([, { create }]) => create());
  const changed = {
    ...base,
    heuristics: without('heuristic', ranked),
    pendingHeuristics: without('heuristic', base.pendingHeuristics),
    mutations: [...(without('mutation', base.mutations) ?? []), ...others.filter((one) => isSwitched('mutation', one))],
    stages: without('stage', base.stages),
  };
  // As on the command line, only an unchanged strategy of LLVM's may ignore the author's waits.
  const strategy = switched.length + ranking.length > 0 ? changed : base;
  const options = optionsOf(strategy);
  const settings = Object.fromEntries(Object.entries(version.settings ?? {}).filter(([name]) => name in options));
  const partsOf = (kind: PartKind, all: readonly { name: string }[] = [], isOn = true): Part[] =>
    all.map((one) => ({
      name: one.name,
      isOn: isOn !== isSwitched(kind, one),
      summary: kind === 'heuristic' ? PREFERENCES.get(one.name) : MUTATIONS.get(one.name)?.summary,
    }));
  const isOwn = version.strategy === OWN;
  return {
    strategy,
    options: { phase: context.phase, settings, direction, seed, aliasAnalysis, trusted: !isOwn },
    parts: {
      name: base.name,
      heuristic: partsOf('heuristic', ranked),
      mutation: [...partsOf('mutation', base.mutations), ...partsOf('mutation', others, false)],
      stage: partsOf('stage', base.stages),
      options,
    },
    code: isOwn ? undefined : moduleOf(version.strategy ?? 'default', base, changed),
  };
}

/** Of a version whose strategy is called `name`. */
export function labelOf(name: string, version: Version, { found, moves }: Edits): string {
  const { heuristics, switched, settings, direction, aliasAnalysis } = version;
  const isChanged =
    heuristics || switched?.length || direction || aliasAnalysis === false || Object.keys(settings ?? {}).length;
  return `${found ? 'search' : name}${isChanged && !found ? ', changed' : ''}${moves?.length ? ', with moves' : ''}`;
}

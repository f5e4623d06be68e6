import { checkTarget } from '@ms/driver/internal/input/target';
import { STRATEGIES } from '@ms/driver/internal/plugins/catalog';
import { loadScheduler } from '@ms/driver/internal/schedule/scheduler';
import { processorNames } from '@ms/machine-model';
import { architectureOf, architectures } from '@ms/machine-model/internal';
import { MUTATIONS } from '@ms/mutations';
import type { OptionSpec } from '@ms/scheduler';
import { optionsOf } from '@ms/scheduler/internal';
import { loadTarget } from '@ms/targets';
import { Argument, type Command } from 'commander';
import { formatJson, writeOutput } from '../output.js';
import { formatTable } from '../table.js';

const KINDS = ['strategies', 'mutations', 'processors'] as const;

type Kind = (typeof KINDS)[number];

interface ListFlags {
  readonly strategy?: string;
  readonly mcpu: string;
  readonly postRa?: boolean;
  readonly json?: boolean;
}

const WIDTH = 96;

const summaries = (entries: ReadonlyMap<string, { summary: string }>): { name: string; description: string }[] =>
  [...entries].map(([name, { summary }]) => ({ name, description: summary }));

const optionRows = (options: Readonly<Record<string, OptionSpec>>, indent = ''): string[][] =>
  Object.entries(options).map(([key, spec]) => [`${indent}--set ${key}=${spec.default}`, spec.description]);

const mutationEntries = () =>
  [...MUTATIONS].map(([name, { summary, create }]) => ({
    name,
    description: summary,
    options: create().options ?? {},
  }));

function entriesOf(kind: Kind): object[] {
  if (kind !== 'processors') return kind === 'strategies' ? summaries(STRATEGIES) : mutationEntries();
  return architectures.flatMap((arch) => processorNames(arch).map((name) => ({ name, arch })));
}

function rowsOf(kind: Kind): string[][] {
  if (kind === 'strategies') return entriesOf(kind).map(Object.values);
  if (kind === 'mutations') {
    return mutationEntries().flatMap(({ name, description, options }) => [
      [name, description],
      ...optionRows(options, '  '),
    ]);
  }
  return architectures.flatMap((arch) => {
    const lines =
      processorNames(arch)
        .join(' ')
        .match(new RegExp(`\\S.{0,${WIDTH}}(?= |$)`, 'g')) ?? [];
    return lines.map((line, index) => [index === 0 ? arch : '', line]);
  });
}

/** What `--no-mutation` and `--set` can change in a strategy, and the rest of what it is made of. */
async function showStrategy({ strategy: specifier, mcpu, postRa, json }: ListFlags): Promise<void> {
  checkTarget({ mcpu });
  const triple = architectureOf(mcpu) ?? '';
  const { strategyFor } = await loadScheduler({ strategy: specifier, postRa });
  const strategy = strategyFor(undefined, await loadTarget({ triple, cpu: mcpu }));
  const { name } = strategy;
  const options = optionsOf(strategy);
  const parts = (['heuristics', 'mutations', 'stages'] as const).map(
    (key) => [key, (strategy[key] ?? []).map((part) => part.name)] as const,
  );
  if (json) return writeOutput('-', formatJson({ version: 1, name, ...Object.fromEntries(parts), options }));
  const lists = parts.map(([key, names]) => [key, names.join(', ') || 'none']);
  const sections = [`${name} on ${mcpu}\n`, formatTable(lists, 2), formatTable(optionRows(options), 2)];
  return writeOutput('-', sections.filter(Boolean).join('\n'));
}

function list(only: Kind | undefined, flags: ListFlags): Promise<void> {
  if (flags.strategy !== undefined) return showStrategy(flags);
  const { json } = flags;
  const kinds = only ? [only] : KINDS;
  if (json)
    return writeOutput(
      '-',
      formatJson({ version: 1, ...Object.fromEntries(kinds.map((kind) => [kind, entriesOf(kind)])) }),
    );
  const section = (kind: Kind): string => `${kind}:\n${formatTable(rowsOf(kind), 2).replace(/^(?=.)/gm, '  ')}`;
  return writeOutput('-', only ? formatTable(rowsOf(only), 2) : kinds.map(section).join('\n'));
}

export function define(command: Command): void {
  command
    .addArgument(new Argument('[kind]', 'only these').choices(KINDS))
    .option('--strategy <name|module>', 'show the heuristics, mutations, stages and options of this strategy')
    .option('--mcpu <processor>', 'the processor to show it for', 'gfx90a')
    .option('--post-ra', 'show it as it is after register allocation')
    .option('--json', 'write JSON')
    .action(list);
}

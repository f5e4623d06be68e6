import { processorNames } from '@ms/machine-model';
import { Argument, type Command } from 'commander';
import { MUTATIONS, STRATEGIES } from '../catalog.js';
import { ARCHITECTURES } from '../options.js';
import { formatJson, formatTable, writeOutput } from '../output.js';

const KINDS = ['strategies', 'mutations', 'processors'] as const;

type Kind = (typeof KINDS)[number];

const WIDTH = 96;

const summaries = (entries: ReadonlyMap<string, { summary: string }>): { name: string; summary: string }[] =>
  [...entries].map(([name, { summary }]) => ({ name, summary }));

function entriesOf(kind: Kind): object[] {
  if (kind !== 'processors') return summaries(kind === 'strategies' ? STRATEGIES : MUTATIONS);
  return ARCHITECTURES.flatMap((arch) => processorNames(arch).map((name) => ({ name, arch })));
}

function rowsOf(kind: Kind): string[][] {
  if (kind !== 'processors') return entriesOf(kind).map(Object.values);
  return ARCHITECTURES.flatMap((arch) => {
    const lines =
      processorNames(arch)
        .join(' ')
        .match(new RegExp(`\\S.{0,${WIDTH}}(?= |$)`, 'g')) ?? [];
    return lines.map((line, index) => [index === 0 ? arch : '', line]);
  });
}

function list(only: Kind | undefined, { json }: { json?: boolean }): Promise<void> {
  const kinds = only ? [only] : KINDS;
  if (json) return writeOutput('-', formatJson(Object.fromEntries(kinds.map((kind) => [kind, entriesOf(kind)]))));
  const section = (kind: Kind): string => `${kind}:\n${formatTable(rowsOf(kind), 2).replace(/^(?=.)/gm, '  ')}`;
  return writeOutput('-', only ? formatTable(rowsOf(only), 2) : kinds.map(section).join('\n'));
}

export function define(command: Command): void {
  command.addArgument(new Argument('[kind]', 'only these').choices(KINDS)).option('--json', 'write JSON').action(list);
}

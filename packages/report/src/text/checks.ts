import type { Checked, Excess, Problem } from '@ms/assembly';
import { count, indent, someOf, table } from './words.js';

/** What the check says of one file of assembly. */
export interface CheckedFile extends Checked {
  readonly file: string;
  /** By symbol: the name demangled. */
  readonly names: ReadonlyMap<string, string>;
  readonly excess: readonly (Excess & { readonly clocks: number })[];
}

const STRETCHES_SHOWN = 8;
const EXCESS_SHOWN = 10;

function describeProblem({ line, message, path, source, function: name }: Problem, checked: CheckedFile): string[] {
  const stretches = path.map(([from, to]) => (from === to ? `${from}` : `${from} to ${to}`));
  const details = [
    `path: lines ${someOf(stretches, STRETCHES_SHOWN)}`,
    ...(checked.functions.length > 1 ? [`in ${checked.names.get(name) ?? name}`] : []),
    ...(source ? [`source: ${source}`] : []),
  ];
  return [`${checked.file}:${line}: ${message}`, ...indent(details)];
}

function describeExcess(files: readonly CheckedFile[]): string[] {
  const all = files.flatMap(({ file, excess }) => excess.map((each) => ({ ...each, file })));
  if (all.length === 0) return [];
  const costliest = all.toSorted((a, b) => b.clocks - a.clocks).slice(0, EXCESS_SHOWN);
  const place = ({ file, line }: (typeof all)[number]): string | number =>
    files.length > 1 ? `${file}:${line}` : line;
  const rows = costliest.map((each) => [place(each), each.clocks, each.text, each.enough ?? 'nothing']);
  return [
    `${count(all.length, 'wait')} longer than needed, with the clocks that a wave loses there each time (an estimate):`,
    ...indent(table([['line', 'clocks', 'is', 'needs'], ...rows], [2, 3])),
    ...(all.length > costliest.length ? [`  and ${all.length - costliest.length} more, which --json lists`] : []),
  ];
}

/** `repairedIn` names the file in which the problems have been put right. */
export function describeChecks(files: readonly CheckedFile[], repairedIn?: string): string[] {
  const problems = files.flatMap((checked) => checked.problems.map((each) => describeProblem(each, checked)));
  const unjudged = files.flatMap(({ file, unjudged }) =>
    unjudged.map(({ line, message }) => `${file}:${line}: cannot judge: ${message}`),
  );
  const sum = (of: (checked: CheckedFile) => number): number => files.reduce((total, each) => total + of(each), 0);
  const functions = sum((each) => each.functions.length);
  const doubted = sum((each) => new Set(each.unjudged.map((it) => it.function)).size);
  const processors = [...new Set(files.map(({ cpu }) => cpu))].join(', ');
  const found = `${problems.length > 0 ? count(problems.length, 'problem') : 'No problem found'} in ${count(functions, 'function')} for ${processors}`;
  const verdict = [
    found,
    ...(repairedIn && problems.length > 0 ? [`repaired in ${repairedIn}`] : []),
    ...(doubted > 0 ? [`but ${doubted} cannot be judged, and may be unsafe`] : []),
  ];
  const assumptions = [...new Set(files.flatMap((each) => each.assumptions))];
  return [
    ...problems.flat(),
    ...unjudged,
    ...describeExcess(files),
    ...assumptions.map((text) => `Not judged: ${text}.`),
    `${verdict.join(', ')}.`,
  ];
}

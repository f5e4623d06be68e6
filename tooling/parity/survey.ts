import { isGpu, type Kernel } from './kernels.js';
import { type Answer, inputOf } from './llc-cache.js';
import { nameOf, type Setting } from './setting.js';

/** One kernel under one setting. */
export interface Case {
  readonly kernel: Kernel;
  readonly setting: Setting;
}

/** One way to compare us with LLVM. Its counts are added up per processor and strategy. */
export interface Comparison<Counts extends Record<keyof Counts, number>> {
  readonly headings: readonly string[];
  /** What llc has to say, if the input alone is not enough. */
  ask?(item: Case): Promise<Answer>;
  /** A `finding` says in a line what differs. */
  compare(item: Case, input: string, answer: string): Promise<{ counts: Counts; finding?: string }>;
  cells(total: Counts): (string | number)[];
}

export interface SurveyOptions {
  /** The most findings and llc failures to list. */
  readonly list: number;
  readonly markdown?: boolean;
}

export function share(part: number, whole: number): string {
  // Rounded down, so that only all reads as 100%.
  return whole === 0 ? '-' : `${part}/${whole} (${(Math.floor((1000 * part) / whole) / 10).toFixed(1)}%)`;
}

export function describe({ kernel, setting }: Case): string {
  return `${kernel.cpu} ${nameOf(setting)} ${kernel.name}`;
}

export function firstLine(error: unknown): string {
  if (process.env.MS_DEBUG && error instanceof Error) return error.stack ?? error.message;
  return String(error).split('\n')[0].slice(0, 200);
}

/** The GCN strategies are for GPUs, where `default` would repeat one of them. */
export function casesOf(kernels: readonly Kernel[], settings: readonly Setting[]): Case[] {
  const hasGcnDefault = settings.some(({ strategy }) => strategy === 'gcn-max-occupancy');
  const applies = (kernel: Kernel, { phase, strategy }: Setting): boolean =>
    isGpu(kernel) ? !(hasGcnDefault && phase === 'pre-ra' && strategy === 'default') : !strategy.startsWith('gcn-');
  return settings.flatMap((setting) =>
    kernels.filter((kernel) => applies(kernel, setting)).map((kernel) => ({ kernel, setting })),
  );
}

export function printRow(cells: readonly (string | number)[], markdown = false): void {
  const padded = cells.map((cell, i) => (i < 2 ? String(cell).padEnd(i === 0 ? 22 : 10) : String(cell).padStart(21)));
  console.log(markdown ? `| ${cells.join(' | ')} |` : padded.join(' '));
}

function printList(title: string, lines: readonly string[], most: number): void {
  if (lines.length === 0 || most === 0) return;
  console.log(`\n${title} (${lines.length}):`);
  for (const line of lines.slice(0, most)) console.log(`  ${line}`);
}

/** Prints a table, a row as soon as it is known, then the findings from the smallest kernel. Gives their number. */
export async function survey<Counts extends Record<keyof Counts, number>>(
  cases: readonly Case[],
  comparison: Comparison<Counts>,
  { list, markdown }: SurveyOptions,
): Promise<number> {
  const findings: { size: number; text: string }[] = [];
  const leftOut: string[] = [];
  const headings = ['Strategy', 'Processor', ...comparison.headings];
  printRow(headings, markdown);
  if (markdown)
    printRow(
      headings.map((_, i) => (i < 2 ? '---' : '--:')),
      true,
    );

  let total: Counts | undefined;
  for (const [index, item] of cases.entries()) {
    const input = await inputOf(item.kernel, item.setting.phase);
    const answer = (await comparison.ask?.(item)) ?? input;
    if (input.failure === undefined && answer.failure === undefined) {
      const { counts, finding } = await comparison.compare(item, input.text, answer.text);
      if (finding) findings.push({ size: input.text.length, text: `${describe(item)}: ${finding}` });
      for (const key in total) counts[key] = (counts[key] + total[key]) as Counts[typeof key];
      total = counts;
    } else {
      leftOut.push(`${describe(item)}: ${firstLine(answer.failure)}`);
    }
    const next = cases[index + 1];
    if (total && (next?.setting !== item.setting || next.kernel.cpu !== item.kernel.cpu)) {
      printRow([nameOf(item.setting), item.kernel.cpu, ...comparison.cells(total)], markdown);
      total = undefined;
    }
  }
  printList('Left out, because llc fails', leftOut, list);
  printList(
    'Differences, from the smallest kernel',
    findings.sort((a, b) => a.size - b.size).map(({ text }) => text),
    list,
  );
  return findings.length;
}

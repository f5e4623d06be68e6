// Prints the tables of docs/accuracy.md: the main loop of each public thread trace, as measured beside the model.
//
//   traces.ts HIPKITTENS AITER    two clones, with all their history; `--each` adds a row for each trace
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { parseArgs } from 'node:util';
import { readThreadTrace, type ThreadTrace, type TraceTiming, timeAssembly, timeTrace } from '@ms/timing';
import { mainLoopOf } from '@ms/timing/internal';

const { values, positionals } = parseArgs({ allowPositionals: true, options: { each: { type: 'boolean' } } });
if (positionals.length !== 2) throw new Error('usage: traces.ts [--each] HIPKITTENS AITER');
const CLONES: Record<string, string> = { HipKittens: positionals[0], aiter: positionals[1] };

/** `after` is the name of the trace that this one's code is an edit of. */
const [, ...LIST] = readFileSync(new URL('traces.tsv', import.meta.url), 'utf8')
  .trim()
  .split('\n')
  .map((line) => line.split('\t'))
  .map(([name, project, use, after, commit, folder]) => ({ name, project, use, after, commit, folder }));

function load({ name, project, commit, folder }: (typeof LIST)[number]): ThreadTrace {
  const git = (...words: string[]): string =>
    execFileSync('git', ['-C', CLONES[project], ...words], { encoding: 'utf8', maxBuffer: 2 ** 30 });
  const names = new Set(git('ls-tree', '--name-only', `${commit}:${folder}`).split('\n'));
  const read = (file: string): string => git('show', `${commit}:${folder}/${file}`);
  return readThreadTrace(read('code.json'), {
    file: name,
    beside: (file) => (names.has(file) ? read(file) : undefined),
  });
}

function mainOf({ functions: [{ loops }] }: TraceTiming) {
  const ran = loops.map((loop) => ({ ...loop, clocks: loop.measured ?? 0, weight: loop.measuredTrips ?? 0, loop }));
  const { line, clocks, measured = 0, fitted = 0, range = [0, 0] } = (mainLoopOf({ loops: ran }) ?? ran[0]).loop;
  return { line, clocks, measured, fitted, range };
}

const rows = LIST.map((entry) => {
  const trace = load(entry);
  const timing = timeTrace(trace, { isSafe: true });
  return { ...entry, ...mainOf(timing), trace, fits: timing.fits };
});
type Row = (typeof rows)[number];

const median = (numbers: number[]): number => {
  const sorted = numbers.toSorted((a, b) => a - b);
  return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
};
const percent = (share: number): string => `${(100 * share).toFixed(0)}%`;
const signed = (share: number): string => `${share > 0 ? '+' : ''}${(100 * share).toFixed(1)}%`;
const print = (...cells: unknown[]): void => console.log(`| ${cells.join(' | ')} |`);

function summarize(label: string, some: Row[]): void {
  const errors = some.map(({ clocks, measured }) => Math.abs(clocks / measured - 1));
  const inRange = some.filter(({ range: [low, high], measured }) => low <= measured && measured <= high);
  const fitted = some.filter((row) => Math.abs(row.fitted / row.measured - 1) <= 0.05);
  const width = median(some.map(({ range: [low, high] }) => high / low)).toFixed(2);
  print(
    label,
    some.length,
    `${(100 * median(errors)).toFixed(1)}%`,
    percent(Math.max(...errors)),
    inRange.length,
    width,
    fitted.length,
  );
}

print('Traces', 'Number', 'Median error', 'Worst', 'In range', 'High / low', 'Fitted within 5%');
for (const project of Object.keys(CLONES)) {
  const own = rows.filter((row) => row.project === project);
  summarize(project, own);
  summarize(
    `${project}, kept out`,
    own.filter(({ use }) => use === 'kept-out'),
  );
}
summarize('All', rows);

console.log();
print('Edit', 'Measured', 'Estimated', 'With the trace before it');
for (const row of rows) {
  const before = rows.find(({ name }) => name === row.after);
  if (before === undefined) continue;
  const { assembly, waves, workgroupSize } = row.trace;
  const [{ loops }] = timeAssembly(assembly, {
    waves,
    workgroupSize,
    measured: before.fits,
    isSafe: true,
    ranges: false,
  }).functions;
  const lent = loops.find(({ line }) => line === row.line)?.clocks ?? Number.NaN;
  const changes = [row.measured / before.measured, row.clocks / before.clocks, lent / before.fitted];
  print(`${before.name} to ${row.name}`, ...changes.map((ratio) => signed(ratio - 1)));
}

if (values.each) {
  console.log();
  print('Trace', 'Measured', 'Estimated', 'Error', 'Range', 'Fitted');
  for (const { name, use, measured, clocks, range, fitted } of rows) {
    const label = use === 'kept-out' ? `${name} (kept out)` : name;
    print(
      label,
      Math.round(measured),
      Math.round(clocks),
      signed(clocks / measured - 1),
      range.map(Math.round).join(' to '),
      Math.round(fitted),
    );
  }
}

// The files that rocprofv3 writes for a thread trace.
import { csvParseRows } from 'd3-dsv';
import { TimingError } from '../error.js';

/** One instruction, or with text that starts with `;` the name of a function. Clocks are sums over all its runs. */
export interface Row {
  readonly text: string;
  readonly source: string;
  readonly address: number;
  readonly hits: number;
  /** From when its wave came to it until it had issued. */
  clocks: number;
  /** Before that, in which its wave had no instruction to issue. Older versions do not count this. */
  idle: number | undefined;
  /** What the steps of a wave call it. */
  readonly index: number;
}

/** Where a wave ran, and when. */
export interface WaveEntry {
  readonly simd: string;
  readonly file: string;
  readonly start: number;
  readonly end: number;
}

/** When a wave came to a row, and how long it took there. */
export type Step = readonly [clock: number, type: number, stall: number, clocks: number, index: number];

function parse(text: string, file: string): Record<string, unknown> {
  try {
    return Object(JSON.parse(text));
  } catch (error) {
    throw new TimingError(`${file}: this is not valid JSON: ${(error as Error).message.split('\n')[0].slice(0, 100)}`);
  }
}

function rowOf(cells: readonly unknown[], where: string, index: number): Row {
  const [text, source = '', ...counts] = cells;
  const [address, hits, clocks, idle] = counts.map((count) => (count === undefined ? undefined : Number(count)));
  const isCount = (value: number | undefined): value is number => value !== undefined && value >= 0 && value < Infinity;
  if (typeof text === 'string' && isCount(address) && isCount(hits) && isCount(clocks) && isCount(idle ?? 0))
    return { text: text.trim(), source: String(source), address, hits, clocks, idle, index };
  throw new TimingError(`${where}: this is no instruction with its address, hits and latency`);
}

/** Of `code.json`. */
export function rowsOfJson(text: string, file: string): Row[] {
  const { code } = parse(text, file);
  if (!Array.isArray(code))
    throw new TimingError(`${file}: it has no 'code', so it is not the code.json of a thread trace`);
  return code.map((row, at) => {
    const [instruction, , index, source, , address, hits, latency, , idle] = Array.isArray(row) ? row : [];
    return rowOf([instruction, source, address, hits, latency, idle], `${file}: row ${at + 1}`, index);
  });
}

const COLUMNS = [/^instruction$/, /^source$|reference$/, /^v?addr$/, /^hitcount$/, /^(latency|cycles)$/, /^idle$/];

/** Of the statistics as CSV. */
export function rowsOfCsv(text: string, file: string): Row[] {
  const [header = [], ...records] = csvParseRows(text);
  const places = COLUMNS.map((name) => header.findIndex((cell) => name.test(cell.trim().toLowerCase())));
  if ([0, 2, 3, 4].some((column) => places[column] < 0)) {
    throw new TimingError(
      `${file}:1: a thread trace has the columns Vaddr, Instruction, Hitcount and Latency, between commas`,
    );
  }
  return records.flatMap((cells, at) =>
    cells.join('') === ''
      ? []
      : rowOf(
          places.map((place) => cells[place]),
          `${file}:${at + 2}`,
          at,
        ),
  );
}

/** Of `filenames.json`, which nests them by shader engine, SIMD, slot and turn. */
export function wavesOf(text: string, file: string): WaveEntry[] {
  const within = (value: unknown): [string, unknown][] => Object.entries(Object(value));
  return within(parse(text, file).wave_filenames).flatMap(([engine, simds]) =>
    within(simds).flatMap(([simd, slots]) =>
      within(slots).flatMap(([, turns]) =>
        within(turns).flatMap(([, wave]) => {
          const [name, start, end] = Array.isArray(wave) ? wave : [];
          const isValid = /^[\w-]+\.json$/.test(name) && start < end;
          return isValid ? { simd: `${engine} ${simd}`, file: name, start, end } : [];
        }),
      ),
    ),
  );
}

export function stepsOf(text: string, file: string): readonly Step[] {
  const { instructions } = Object(parse(text, file).wave);
  if (Array.isArray(instructions) && instructions.every(Array.isArray)) return instructions as unknown as Step[];
  throw new TimingError(`${file}: it has no steps of a wave`);
}

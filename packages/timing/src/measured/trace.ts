import { type Assembly, AssemblyError, readAssembly } from '@ms/assembly';
import { TimingError } from '../error.js';
import { type Row, rowsOfCsv, rowsOfJson, type Step, stepsOf, type WaveEntry, wavesOf } from './files.js';
import { firstNeighbours, residentWaves, wavesOfOneGroup } from './launch.js';

/** Options of {@link readThreadTrace}. */
export interface TraceOptions {
  /** The file's name, for messages. */
  readonly file?: string;
  /** A trace does not name its processor. By default it is the one that its instructions suggest. */
  readonly cpu?: string;
  readonly features?: string;
  /** The text of another file of the same `ui_output` folder, if there is one of that name. */
  readonly beside?: (name: string) => string | undefined;
}

/** What one GPU did with some code. Lines are the trace's rows, from 1. */
export interface ThreadTrace {
  readonly file: string;
  /** The code as assembly. */
  readonly text: string;
  /** With the functions that ran. */
  readonly assembly: Assembly;
  /** By line: how often it ran, and the clocks that its waves spent at it in all, of which `idle` before they came to it. */
  readonly counts: ReadonlyMap<number, { readonly hits: number; readonly clocks: number; readonly idle: number }>;
  /** On one SIMD. These two are known from the files of the waves. */
  readonly waves: number | undefined;
  readonly workgroupSize: number | undefined;
  readonly warnings: readonly string[];
}

/** Of more waves than this, only so many are read for their idle time. */
const MOST_WAVES_READ = 64;
const SIMDS = 4;

/** The first that fits. Each has instructions that the earlier ones of its line lack. */
const SUGGESTIONS: readonly (readonly [string, RegExp])[] = [
  ['gfx1201', /^s_wait_(load|km|ds)cnt/m],
  ['gfx1100', /^(s_load_b\d|s_delay_alu)/m],
  ['gfx1030', /^(s_clause|v_add_nc_u32)/m],
  [
    'gfx950',
    /f8f6f4|^v_mfma_f32_(16x16x32|32x32x16)_b?f16|^ds_read_\w+_tr_|^v_(permlane\d+_swap|bitop3|cvt_pk_bf16|cvt_scalef32)|dwordx4.* lds/m,
  ],
  ['gfx942', /^v_mfma_\w+x\d+_[a-z\d]|^v_(lshl_add_u64|mov_b64)|\b(sc[01]|nt)\b/m],
  ['gfx90a', /^v_(mfma_|pk_\w+_f32|pk_mov)/m],
];

/** Older traces leave the idle time out of their rows, but the steps of their waves show it. */
function addIdle(rows: readonly Row[], waves: readonly (readonly Step[])[]): void {
  const sums = new Map(rows.map(({ index }) => [index, { hits: 0, clocks: 0, idle: 0 }]));
  for (const steps of waves) {
    steps.forEach(([clock, , , clocks, index], at) => {
      const sum = sums.get(index) ?? { hits: 0, clocks: 0, idle: 0 };
      sum.hits++;
      sum.clocks += clocks;
      if (at > 0) sum.idle += clock - steps[at - 1][0] - steps[at - 1][3];
    });
  }
  for (const row of rows) {
    const { hits = 0, clocks = 0, idle = 0 } = sums.get(row.index) ?? {};
    if (hits > 0) [row.clocks, row.idle] = [(clocks * row.hits) / hits, (idle * row.hits) / hits];
  }
}

function lineOf({ text, address }: Row, at: number, addresses: ReadonlySet<number>): string {
  // A trace may leave out code that never ran. A branch there was never taken.
  const isListed = (distance: string): boolean => addresses.has(address + 4 + 4 * ((Number(distance) << 16) >> 16));
  const clean = text
    .replace(/[\r\n]/g, ' ')
    .replace(/^(s_c?branch\w*) (\d+)$/, (all, name, distance) =>
      isListed(distance) ? all : name === 's_branch' || !isListed('0') ? 's_endpgm' : `${name} 0`,
    );
  if (!clean.startsWith(';')) return `${clean} // ${address.toString(16).padStart(12, '0')}:`;
  const name = clean
    .slice(1)
    .trim()
    .replace(/[^\w.$]/g, '_');
  return `${name || `function_${at}`}:`;
}

function assemblyOf(rows: readonly Row[], text: string, { file, cpu, features }: TraceOptions): Assembly {
  try {
    const assembly = readAssembly(text, { file, cpu, features });
    const functions = assembly.functions
      .filter(({ blocks }) => blocks.some(({ statements }) => statements.some(({ line }) => rows[line - 1].hits > 0)))
      .map((fn) => ({
        ...fn,
        blocks: fn.blocks.map((block) => ({
          ...block,
          statements: block.statements.map((it) => ({
            ...it,
            source: rows[it.line - 1].source.split(' -> ').at(-1) || undefined,
          })),
        })),
      }));
    return { ...assembly, functions };
  } catch (error) {
    throw error instanceof AssemblyError ? new TimingError(error.message, { cause: error }) : error;
  }
}

/** Reads rocprofv3's `code.json`, or its statistics as CSV. Throws a {@link TimingError} for anything else. */
export function readThreadTrace(input: string, options: TraceOptions = {}): ThreadTrace {
  const { file = '<trace>', beside } = options;
  const isJson = input.trimStart().startsWith('{');
  const rows = isJson ? rowsOfJson(input, file) : rowsOfCsv(input, file);
  if (!rows.some(({ hits }) => hits > 0)) throw new TimingError(`${file}: no wave ran in this trace`);
  const addresses = new Set(rows.map(({ address }) => address));
  const text = `${rows.map((row, at) => lineOf(row, at, addresses)).join('\n')}\n`;
  const suggested = SUGGESTIONS.find(([, pattern]) => pattern.test(text))?.[0];
  const cpu = options.cpu ?? suggested;
  if (cpu === undefined) throw new TimingError(`${file}: a trace names no processor; give one, as with --mcpu gfx942`);
  const assembly = assemblyOf(rows, text, { ...options, file, cpu });

  const index = beside?.('filenames.json');
  const waves = index === undefined ? [] : wavesOf(index, `${file}: filenames.json`);
  const stepsIn = (some: readonly WaveEntry[]): (readonly Step[])[] =>
    some.flatMap(({ file: name }) => {
      const steps = beside?.(name);
      return steps === undefined ? [] : [stepsOf(steps, `${file}: ${name}`)];
    });
  const stride = Math.ceil(waves.length / MOST_WAVES_READ);
  if (rows[0].idle === undefined) addIdle(rows, stepsIn(waves.filter((_, at) => at % stride === 0)));
  const barriers = new Set(rows.filter((row) => /^s_barrier(_wait)?\b/.test(row.text)).map((row) => row.index));
  const neighbours = waves.length > 0 ? stepsIn(firstNeighbours(waves)) : [];
  const together = neighbours.length > 0 ? wavesOfOneGroup(neighbours, (at) => barriers.has(at)) : undefined;
  const warnings = [
    waves.length > 0 &&
      neighbours.length < firstNeighbours(waves).length &&
      'files of its waves are missing, so its workgroups may be larger than they seem; give --workgroup-size',
    options.cpu === undefined && `it names no processor, and is taken to be for ${cpu} by its instructions`,
    rows.every(({ idle }) => idle === undefined) &&
      'it leaves out idle time, so the measured clocks are too few; give its whole folder',
  ];
  return {
    file,
    text,
    assembly,
    counts: new Map(rows.map(({ hits, clocks, idle = 0 }, at) => [at + 1, { hits, clocks: clocks + idle, idle }])),
    waves: waves.length > 0 ? residentWaves(waves) : undefined,
    workgroupSize: together && together * SIMDS * assembly.functions[0].subtarget.wavefrontSize,
    warnings: warnings.flatMap((warning) => (warning ? `${file}: ${warning}` : [])),
  };
}

import { createReadStream } from 'node:fs';
import * as z from 'zod';
import { causeOf, InputError, rejectUtf16 } from '../errors.js';

export const RECORD_VERSION = 1;

/** Rises when a metric changes its meaning. compare/metrics.ts says which did. */
export const MEASURES = 2;

const shared = {
  version: z.literal(RECORD_VERSION),
  file: z.string(),
  strategy: z.string(),
  options: z.record(z.string(), z.unknown()).default({}),
  digests: z.object({ input: z.string().optional(), modules: z.string().optional() }).optional(),
  sweep: z.object({ metric: z.string().optional() }).optional(),
  ms: z.string().optional(),
  measures: z.int().optional(),
  llvm: z.string().optional(),
};

const measurementSchema = z.object({
  ...shared,
  function: z.string(),
  functions: z.int().positive().default(1),
  cpu: z.string().default(''),
  metrics: z.record(z.string(), z.number().nonnegative()),
  picks: z.record(z.string(), z.number().nonnegative()).optional(),
});

const failureSchema = z.object({ ...shared, error: z.string() });

/** One function under one strategy. `functions` is how many the file has, and so how many records belong together. */
export type Measurement = z.infer<typeof measurementSchema>;

/** One line of a run: a measurement, or why a file has none under a strategy. */
export type BatchRecord = Measurement | z.infer<typeof failureSchema>;

/** `where` is the file and line, for messages. */
export function parseRecord(line: string, where: string): BatchRecord {
  let value: { version?: unknown; error?: unknown } | null;
  try {
    value = JSON.parse(line);
  } catch {
    rejectUtf16(where, line);
    const remedy = line.startsWith('{"version"') ? "; if the run was killed, finish it with 'ms batch --resume'" : '';
    throw new InputError(`${where}: not a line of JSON as 'ms batch' writes them${remedy}`);
  }
  if (typeof value?.version === 'number' && value.version > RECORD_VERSION) {
    throw new InputError(`${where}: this record has version ${value.version}, and needs a newer ms`);
  }
  const { data, error } = (value?.error === undefined ? measurementSchema : failureSchema).safeParse(value);
  if (data) return data;
  const [{ path, message }] = error.issues;
  throw new InputError(`${where}: not a batch record: ${path.length > 0 ? `${path.join('.')}: ` : ''}${message}`);
}

export interface Line {
  /** Without white space, or a byte-order mark, at either end; empty for a comment. */
  readonly text: string;
  readonly where: string;
  /** Its length in the file, with its line end. */
  readonly bytes: number;
  /** False for a last line that has no line end. */
  readonly isWhole: boolean;
}

/** The lines of a run, or of standard input for `-`. Resuming needs their exact lengths, which readline hides. */
export async function* readLines(path: string): AsyncGenerator<Line> {
  let number = 0;
  const lineOf = (raw: string, isWhole: boolean): Line => ({
    text: /^\s*(#|\/\/)/.test(raw) ? '' : raw.trim(),
    where: `${path}:${++number}`,
    bytes: Buffer.byteLength(raw) + Number(isWhole),
    isWhole,
  });
  let rest = '';
  try {
    for await (const chunk of (path === '-' ? process.stdin : createReadStream(path)).setEncoding('utf8')) {
      const lines: string[] = chunk.split('\n');
      lines[0] = rest + lines[0];
      rest = lines.pop() ?? '';
      for (const line of lines) yield lineOf(line, true);
    }
  } catch (error) {
    throw new InputError(`cannot read ${path}: ${causeOf(error)}`);
  }
  if (rest) yield lineOf(rest, false);
}

export async function isRun(path: string): Promise<boolean> {
  for await (const { text } of readLines(path)) if (text) return text.startsWith('{"version":');
  return false;
}

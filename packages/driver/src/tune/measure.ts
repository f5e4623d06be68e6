// The user's own timing, as the clock of the search.
import { createHash } from 'node:crypto';
import { mkdirSync, mkdtempSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { execute } from '@ms/llvm/internal';
import { withTemporary } from '@ms/llvm/internal/files';
import type { Bench, Compile, Plan } from '@ms/search';
import type { Sketch } from '@ms/search/internal';
import type { Code } from '../build/build.js';
import { causeOf, InputError } from '../errors.js';
import type { Product } from './candidate.js';

/**
 * Times a candidate; lower is better. A shell command gets its file as `{}`, and prints one number or is timed itself. A
 * function gets a signal, which says when it is no longer waited for.
 */
export type Measure = string | ((code: Code, signal: AbortSignal) => number | Promise<number>);

/** What makes the candidates, of IR or of assembly. */
export interface Contender {
  readonly compile: Compile<Product>;
  readonly sketch?: (plan: Plan) => Promise<Sketch<Product>>;
  readonly plain: { readonly product: Product };
}

interface Measuring {
  readonly measure: Measure;
  readonly timeoutMs: number;
  /** The end of the budget, by `performance.now`. */
  readonly deadline: number | undefined;
  readonly jobs: number;
  readonly signal: AbortSignal | undefined;
}

/** Past the deadline, a command may still take so many times the longest that it has taken, and at least this long. */
const OVERTIME = { times: 3, leastMs: 2000 };

/**
 * A command that has once run to its end hangs after so many times its longest. It gets at least `leastMs` or, under a
 * budget, this share of what is left.
 */
const HANG = { times: 10, leastMs: 30_000, share: 0.25 };

function saveIn(folder: string, { assembly, object }: Code): string {
  const path = join(folder, object ? 'candidate.o' : 'candidate.s');
  writeFileSync(path, object ?? assembly);
  return path;
}

/** The number on the last line of the output or, from a command that prints nothing, the seconds that it took. */
function runCommand(command: string, code: Code, timeoutMs: number, signal: AbortSignal | undefined): Promise<number> {
  return withTemporary(tmpdir(), async (folder) => {
    mkdirSync(folder, { mode: 0o700 });
    const env = { MS_CANDIDATE: saveIn(folder, code) };
    const start = performance.now();
    const args = ['-c', command.replaceAll('{}', '"$MS_CANDIDATE"')];
    const { status, stdout, stderr } = await execute('/bin/sh', args, { env, timeoutMs, signal, startsOthers: true });
    if (status !== 0) {
      const cause = status === undefined ? 'it ran out of time' : stderr.trim() || `exit status ${status}`;
      throw new InputError(`the --measure command failed: ${cause}`);
    }
    const lastLine = stdout.toString().trim().split('\n').at(-1) ?? '';
    if (lastLine === '') return (performance.now() - start) / 1000;
    const numbers = lastLine.match(/(?<![\w.])-?\d*\.?\d+(?:e[-+]?\d+)?/gi) ?? [];
    if (numbers.length === 1) return Number(numbers[0]);
    throw new InputError(`the last line that the --measure command prints must hold one number, but is: ${lastLine}`);
  });
}

async function runFunction(
  measure: Exclude<Measure, string>,
  code: Code,
  timeoutMs: number,
  outer: AbortSignal | undefined,
): Promise<number> {
  const ended = new AbortController();
  const signal = AbortSignal.any([ended.signal, ...(outer ? [outer] : [])]);
  const late = (): Promise<never> => Promise.reject(new Error('it ran out of time'));
  try {
    return await Promise.race([measure(code, signal), setTimeout(timeoutMs, undefined, { signal }).then(late)]);
  } catch (error) {
    throw new InputError(`the measure failed: ${causeOf(error)}`, { cause: error });
  } finally {
    ended.abort();
  }
}

/** A candidate for which the measure fails is kept: it may be a miscompile, or show a race in the user's code. */
export function benchFor({ compile, sketch, plain }: Contender, measuring: Measuring): Bench<Product> {
  const { measure, deadline, signal } = measuring;
  let longestMs = 0;
  function limitMs(): number {
    const hangMs = longestMs > 0 ? HANG.times * longestMs : Infinity;
    if (deadline === undefined) return Math.min(measuring.timeoutMs, Math.max(hangMs, HANG.leastMs));
    const leftMs = deadline - performance.now();
    const inBudgetMs = Math.min(leftMs, Math.max(hangMs, HANG.share * leftMs));
    return Math.min(measuring.timeoutMs, Math.max(inBudgetMs, OVERTIME.leastMs, OVERTIME.times * longestMs));
  }
  async function time(product: Product): Promise<number> {
    const start = performance.now();
    try {
      const value = await (typeof measure === 'string'
        ? runCommand(measure, product, limitMs(), signal)
        : runFunction(measure, product, limitMs(), signal));
      if (!Number.isFinite(value)) throw new InputError(`the measure gave ${value}, which is no number`);
      longestMs = Math.max(longestMs, performance.now() - start);
      return value;
    } catch (error) {
      if (signal?.aborted || product === plain.product) throw error;
      throw new InputError(
        `${saveIn(mkdtempSync(join(tmpdir(), 'ms-failed-')), product)} is kept, as ${causeOf(error)}`,
      );
    }
  }
  const digestOf = ({ assembly, object }: Product): string =>
    createHash('sha256')
      .update(object ?? assembly)
      .digest('hex');
  return {
    compile,
    quick: sketch && { sketch, digestOf },
    measure: time,
    now: () => performance.now() / 1000,
    width: measuring.jobs,
  };
}

// The last phase of tuning from IR: the winner's assembly is tuned as any assembly is. That can rotate a loop and move
// work across `s_setprio`, which no schedule can. A baseline from the same compile gets the same, and competes.
import { assemble } from '@ms/llvm/internal';
import { gcnSubtarget } from '@ms/machine-model';
import { compareFigures } from '@ms/search/internal';
import { hedged } from '@ms/timing/internal';
import { causeOf } from '../errors.js';
import { timingOf } from '../options.js';
import type { Pool } from '../pool.js';
import { warn } from '../warnings.js';
import type { Baseline } from './baseline.js';
import type { Product } from './candidate.js';
import type { Verdict } from './judges.js';
import type { TuneOptions } from './options.js';
import { type Ranked, rankedOf } from './result.js';
import type { Subject } from './subject.js';

/** Code with the figures of each function, in the order of the verdict's. */
interface Entrant {
  readonly product: Product;
  readonly functions: readonly Ranked[];
}

export interface LastPhase extends Entrant {
  /** A baseline that cannot be delivered is still faster. */
  readonly baselineWins: boolean;
}

const costOf = ({ functions }: Entrant): number =>
  functions.reduce((sum, { cycles, longRun = [cycles] }) => sum + hedged(longRun), 0);

/** Undefined if it gains nothing. */
export async function lastPhase(
  { request }: Subject,
  verdict: Verdict,
  baseline: Baseline | undefined,
  pool: Pool,
  { effort = 1, seed = 0, ignoreHints, object, signal }: TuneOptions,
): Promise<LastPhase | undefined> {
  const { cpu = '', features, triple } = request.ir;
  const file = `${request.file} (as assembly)`;
  const names = verdict.functions.map(({ name }) => name);
  const ours = { product: verdict.product, functions: verdict.functions.map(({ best }) => rankedOf(best)) };
  const hasLoops = ours.functions.some(({ loops = [] }) => loops.length > 0);
  if (!hasLoops || !gcnSubtarget(cpu, features, triple).hasUnifiedRegisterFile || signal?.aborted) return undefined;
  const theirs = names.flatMap((name) => baseline?.figures.get(name) ?? []);
  const rival =
    baseline?.isSameCompile && theirs.length === names.length
      ? { product: baseline.product, functions: theirs.map((figures) => ({ scheduler: 'baseline', ...figures })) }
      : undefined;

  async function reorder({ product, functions }: Entrant, turn: number): Promise<Entrant | undefined> {
    // Inline assembly that could not be read.
    if (product.unjudged.some((it) => it.function === undefined)) return undefined;
    const tripsByFunction = new Map(names.map((name, at) => [name, functions[at].loops]));
    const options = { ...timingOf(request), tripsByLine: undefined, tripsByFunction, file, cpu, features };
    const { text, functions: made } = await pool.run(
      'reorder',
      {
        input: product.assembly,
        wishes: new Map(names.map((name) => [name, { change: 'search' }])),
        options: { ...options, effort, seed: seed + turn, keepsHints: !ignoreHints, keepsInlineAssembly: true },
      },
      { signal },
    );
    if (text === product.assembly) return undefined;
    const reordered = functions.map((before, at) => {
      const { version, figures } = made.find(({ timing }) => timing.name === names[at]) ?? {};
      if (!version || !figures) return before;
      const { vgprs = 0, cycles, longRun, loops } = figures;
      return { ...before, vgprs: Math.max(vgprs, before.vgprs ?? 0), cycles, longRun, loops, isReordered: true };
    });
    return { product: { ...product, assembly: text }, functions: reordered };
  }

  /** As tuning ranks each function: negative if the entrant is the better. */
  const against = (others: readonly Ranked[] | typeof theirs, { functions }: Entrant): number[] =>
    others.map((other, at) => {
      const bar = rival ? theirs[at] : undefined;
      return compareFigures('speed', verdict.functions[at].plain, functions[at], other, bar);
    });
  try {
    const second = rival ?? (effort >= 1 ? ours : undefined);
    const results = await Promise.all([ours, second].map((entrant, turn) => entrant && reorder(entrant, turn)));
    const delivered = (verdict.baselineWins && rival ? rival : ours).functions;
    const [best] = results
      .flatMap((entrant) => (entrant && against(delivered, entrant).every((order) => order <= 0) ? entrant : []))
      .sort((a, b) => costOf(a) - costOf(b));
    if (best === undefined) return undefined;
    const assembled = object ? await assemble(request.llvm, best.product.assembly, request.ir, file) : undefined;
    const isBehind = theirs.length !== names.length || against(theirs, best).some((order) => order > 0);
    return { ...best, product: { ...best.product, object: assembled }, baselineWins: verdict.baselineWins && isBehind };
  } catch (error) {
    if (!signal?.aborted) warn(`the final assembly is not tuned, as ${causeOf(error)}`);
    return undefined;
  }
}

/** For code that must be what a saved schedule gives. */
export function forgoneNotes(name: string, { cycles }: Ranked, reordered: Ranked): string[] | undefined {
  if (reordered.cycles >= cycles) return undefined;
  const gain = `${reordered.cycles} clocks (-${(100 * (1 - reordered.cycles / cycles)).toFixed(1)}%)`;
  return [`A saved schedule cannot hold what tuning the assembly does. Without --save, ${name} would take ${gain}.`];
}

// Tunes each function of a file of assembly, within a budget of work.
import { AssemblyError, readAssembly, repairAssembly } from '@ms/assembly';
import { type FunctionTiming, timeAssembly } from '@ms/timing';
import { addressTakenIn } from './draft.js';
import { FunctionSearch, rewritingCost } from './function.js';
import { optionsFor, type TuneAssemblyOptions } from './options.js';
import { sharedCountWarnings } from './rewrite.js';

/** One function before and after. */
export interface TunedKernel {
  readonly name: string;
  readonly before: FunctionTiming;
  readonly after: FunctionTiming;
  /** The loops that are rotated, by their place among `loops`. Each has one trip fewer in `after`. */
  readonly rotated?: readonly number[];
  /** Why it is as it was, if it is. */
  readonly kept?: string;
}

/** Assembly that `proveAssembly` has proved to do what the input does. */
export interface TunedAssembly {
  /** The very text that was given, if nothing was gained and nothing was unsafe. */
  readonly text: string;
  readonly cpu: string;
  readonly functions: readonly TunedKernel[];
  readonly warnings: readonly string[];
}

/** What all steps on a file may cost at the usual effort, in instructions. A step costs about as much as its loop has. */
const WORK = 600_000;
/** A small loop has few orders, so the steps on a function get no more than this for each instruction in its loops. */
const MOST_STEPS = 4000;
/** Against a kernel's. A function beside kernels is mostly a copy of what they have inlined, and never runs. */
const CALLED_SHARE = 0.1;

/**
 * Reorders and rotates the innermost loops of assembly for gfx90a, gfx942 or gfx950, renames their registers and derives their
 * waits anew. The same input and options give the same result. Throws an `AssemblyError` or a `TimingError`, with the
 * file and line, for text that it cannot read.
 */
export function tuneAssembly(input: string, options: TuneAssemblyOptions = {}): TunedAssembly {
  const { file = '<assembly>', effort = 1 } = options;
  const safe = repairAssembly(input, options);
  const [given, start] = [input, safe.text].map((text) => readAssembly(text, options));
  const before = timeAssembly(start, optionsFor(start, given, options));
  const taken = addressTakenIn(safe.text, options);
  const sizes = before.functions.map(({ loops }) => loops.reduce((sum, loop) => sum + loop.instructions, 0));
  const kernels = new Set(start.functions.flatMap(({ name, isKernel }) => (isKernel ? name : [])));
  const shares = before.functions.map(({ name }, at) => Math.sign(sizes[at]) * (kernels.has(name) ? 1 : CALLED_SHARE));
  let [left, waiting] = [WORK * effort, shares.reduce((sum, share) => sum + share, 0)];
  let { text } = safe;
  const lines = text.split('\n').length;
  function tuneFunction(at: number): TunedKernel {
    const timing = before.functions[at];
    const unchanged = (kept: string): TunedKernel => ({ name: timing.name, before: timing, after: timing, kept });
    if (timing.loops.length === 0) return unchanged('it has no loop');
    if (taken !== undefined) return unchanged(`the address on line ${taken} depends on where the code lies`);
    // Where the work does not reach for all, the first functions get enough.
    const rewriting = rewritingCost(lines, timing);
    const least = 2 * rewriting + 4 * sizes[at];
    // Writing a rotation and the result costs by the length of the file, however small the loop is.
    const most = 4 * rewriting + MOST_STEPS * effort * sizes[at];
    const fair = (left * shares[at]) / waiting;
    waiting -= shares[at];
    const work = Math.min(left, Math.max(least, Math.min(fair, most)));
    if (work < least) return unchanged('the effort is too low for so much code');
    left -= work;
    try {
      const search = new FunctionSearch(text, given, { ...options, function: timing.name });
      const kept = search.run(work);
      if (!search.hasWorked) left += work;
      text = search.text;
      return kept
        ? unchanged(kept)
        : { name: timing.name, before: timing, after: search.timing, rotated: search.rotated };
    } catch (error) {
      // A wait may be needed where none can go.
      if (!(error instanceof AssemblyError)) throw error;
      return unchanged(error.message);
    }
  }
  const functions: TunedKernel[] = [];
  for (const at of [...shares.keys()].sort((a, b) => shares[b] - shares[a])) functions[at] = tuneFunction(at);
  const [unsafe] = safe.repaired;
  return {
    text,
    cpu: before.cpu,
    functions,
    warnings: [
      ...(unsafe ? [`${file}:${unsafe.line}: the input is unsafe, so it was repaired first: ${unsafe.message}`] : []),
      ...before.warnings,
      ...sharedCountWarnings(input, file),
    ],
  };
}

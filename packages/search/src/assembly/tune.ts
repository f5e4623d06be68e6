// Tunes the innermost loops of assembly by hill climbing. A step renames a block's registers, orders it anew, or both,
// and is kept if the timing model gains by it and the proof holds.
import {
  type Assembly,
  AssemblyError,
  proveAssembly,
  type ReadOptions,
  readAssembly,
  repairAssembly,
} from '@ms/assembly';
import { type AssemblyOptions, type AssemblyTiming, type FunctionTiming, timeAssembly } from '@ms/timing';
import { findLoops } from '@ms/timing/internal';
import { Random } from '../random.js';
import type { Body } from './body.js';
import { Draft, type Orders } from './draft.js';
import { graphOf } from './graph.js';
import { KNOBS, type Knobs, listOrder } from './order.js';
import { poolOf } from './rewrite.js';

/** Options of {@link tuneAssembly}. */
export interface TuneAssemblyOptions extends Omit<AssemblyOptions, 'expansion' | 'isSafe'> {
  /** The work that the search may do, as a multiple of the usual. */
  readonly effort?: number;
  readonly seed?: number;
}

/** One function before and after. */
export interface TunedKernel {
  readonly name: string;
  readonly before: FunctionTiming;
  readonly after: FunctionTiming;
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

/** The instructions of all candidates of a file at the usual effort. A candidate costs about as much as it has. */
const WORK = 160_000;
const MOST_STEPS = 160;
/** An estimate of what an instruction of another function costs, which is only read. */
const READING_SHARE = 0.25;
/** A smaller gain is within what the model's rounding gives. */
const LEAST_GAIN = 0.001;

const FIRST_KNOBS: Knobs = {
  ldsLatency: 128,
  memoryLatency: 600,
  ldsGap: 4,
  memoryGap: 32,
  barrier: 16,
  prefetch: 2000,
  inertia: 0,
  patience: 0,
  noise: 0,
  seed: 0,
};

function varied(knobs: Knobs, random: Random): Knobs {
  const share = random.fraction() < 0.3 ? 1 : 0.25;
  const entries = Object.entries(KNOBS)
    .filter(() => random.fraction() < share)
    .map(([name, [least, most]]) => [name, least + (most - least) * random.fraction() ** 2]);
  return { ...knobs, ...Object.fromEntries(entries), seed: random.below(2 ** 30) };
}

/** The blocks of innermost loops, each as often as its share of the steps. */
function hotBodies(draft: Draft): Body[] {
  const { fn } = draft.subject;
  const { innermost, loops } = findLoops(fn);
  const outer = new Set(loops.map(({ parent }) => parent));
  const bodies = fn.blocks.flatMap(
    (_, block) => (innermost[block] && !outer.has(innermost[block]) && draft.body(block)) || [],
  );
  return bodies.flatMap((body) => body.items.map(() => body));
}

const isBetter = (next: FunctionTiming, best: FunctionTiming, first: FunctionTiming): boolean =>
  next.clocks < best.clocks &&
  next.waves >= first.waves &&
  next.loops.every((loop, at) => loop.clocks <= first.loops[at].clocks);

/** What stands in the way of any change to a function. */
function obstacleIn({ subject: { fn, unjudged } }: Draft): string | undefined {
  if (!fn.subtarget.hasUnifiedRegisterFile)
    return `assembly is tuned for gfx90a, gfx942 and gfx950, not ${fn.subtarget.cpu}`;
  if (fn.isBareLoop) return 'it has no end and no branch back';
  return unjudged.length > 0 ? `on line ${unjudged[0].line}, ${unjudged[0].message}` : undefined;
}

/** Trip counts are given by the lines of the input, and follow their loops as those move. */
function timed(text: string, input: Assembly, options: TuneAssemblyOptions): AssemblyTiming {
  const assembly = readAssembly(text, options);
  const trips = assembly.functions.flatMap(({ name, blocks }) =>
    (input.functions.find((fn) => fn.name === name)?.blocks ?? []).flatMap(({ line }, at) => {
      const count = options.tripsByLine?.get(line);
      return count === undefined ? [] : [[blocks[at].line, count] as const];
    }),
  );
  return timeAssembly(assembly, {
    ...options,
    tripsByLine: trips.length > 0 ? new Map(trips) : undefined,
    isSafe: true,
    ranges: false,
  });
}

/** Gives the new text, or why there is none. */
function tuneFunction(
  text: string,
  input: Assembly,
  options: TuneAssemblyOptions,
  steps: number,
): { text: string; kept?: string } {
  const draft = new Draft(text, options);
  const obstacle = obstacleIn(draft);
  const bodies = obstacle ? [] : hotBodies(draft);
  if (bodies.length === 0) return { text, kept: obstacle ?? 'it has no loop whose instructions can be moved' };
  const time = (candidate: string): FunctionTiming => timed(candidate, input, options).functions[0];
  const first = time(text);
  // Without the launch, the waves are a guess, and only those that the registers allow are sure to be enough.
  const pool = poolOf(draft.subject, options.lds === undefined ? Infinity : first.residency.waves);
  const random = new Random(options.seed ?? 0);
  const knobs = new Map<Body, Knobs>();
  let best = { text, timing: first, orders: new Map() as Orders };
  let refusal: string | undefined;
  let mayRename = true;
  for (let step = 0; step < steps; step++) {
    const body = bodies[random.below(bodies.length)];
    const own = knobs.has(body) ? varied(knobs.get(body) as Knobs, random) : FIRST_KNOBS;
    if (!knobs.has(body)) knobs.set(body, own);
    let order = (random.fraction() < 0.85 && best.orders.get(body)) || body.items;
    const rounds = mayRename ? random.below(4) : 0;
    for (let round = 0; round < Math.max(1, rounds); round++) {
      if (rounds > 0) order = draft.rename(body, order, pool, random);
      order = listOrder(order, graphOf(order, body), own);
    }
    const orders = new Map(best.orders).set(body, order);
    const candidate = draft.write(orders);
    const timing = time(candidate);
    if (!isBetter(timing, best.timing, first)) continue;
    const [difference] = proveAssembly({ ...options, text }, { ...options, text: candidate }).differences;
    if (difference === undefined) {
      best = { text: candidate, timing, orders };
      knobs.set(body, own);
      continue;
    }
    refusal = `a faster order could not be proved: ${difference.message}`;
    if (difference.kind === 'unfollowed') break;
    if (rounds > 0 && difference.kind !== 'memory-order') mayRename = false;
  }
  const gains = best.timing.clocks < first.clocks * (1 - LEAST_GAIN);
  return gains ? { text: best.text } : { text, kept: refusal ?? 'no faster order was found' };
}

/** Code that adds a number to its own address may reach across any function, so none may change its length. */
function addressTakenIn(text: string, reading: ReadOptions): number | undefined {
  const blocks = readAssembly(text, { ...reading, function: undefined }).functions.flatMap((fn) => fn.blocks);
  return blocks.flatMap(({ statements }) =>
    statements.filter(
      ({ mnemonic }, at) => mnemonic.startsWith('s_getpc') && !/@|\.L/.test(statements[at + 1]?.operands ?? ''),
    ),
  )[0]?.line;
}

/**
 * Reorders the innermost loops of assembly for gfx90a, gfx942 or gfx950, renames their registers and derives their
 * waits anew. The same input and options give the same result. Throws an `AssemblyError` or a `TimingError`, with the
 * file and line, for text that it cannot read.
 */
export function tuneAssembly(input: string, options: TuneAssemblyOptions = {}): TunedAssembly {
  const { file = '<assembly>', effort = 1 } = options;
  const safe = repairAssembly(input, options);
  const given = readAssembly(input, options);
  const before = timed(safe.text, given, options);
  const taken = addressTakenIn(safe.text, options);
  const work = (WORK * effort) / Math.max(1, before.functions.filter(({ loops }) => loops.length > 0).length);
  const sizes = new Map(
    given.functions.map(({ name, blocks }) => [name, blocks.flatMap((it) => it.statements).length]),
  );
  const total = [...sizes.values()].reduce((sum, size) => sum + size, 0);
  const stepsFor = (name: string): number => {
    const size = sizes.get(name) ?? total;
    return Math.floor(Math.min(MOST_STEPS * effort, work / (size + (total - size) * READING_SHARE)));
  };
  const reasons = new Map<string, string | undefined>();
  let { text } = safe;
  for (const { name, loops } of before.functions) {
    if (loops.length === 0) reasons.set(name, 'it has no loop');
    else if (taken !== undefined) reasons.set(name, `the address on line ${taken} depends on where the code lies`);
    else if (stepsFor(name) < 1) reasons.set(name, 'the effort is too low for so much code');
    if (reasons.has(name)) continue;
    try {
      const tuned = tuneFunction(text, given, { ...options, function: name }, stepsFor(name));
      text = tuned.text;
      reasons.set(name, tuned.kept);
    } catch (error) {
      // A wait may be needed where none can go.
      if (!(error instanceof AssemblyError)) throw error;
      reasons.set(name, error.message);
    }
  }
  const after = text === safe.text ? before : timed(text, given, options);
  const [unsafe] = safe.repaired;
  return {
    text,
    cpu: before.cpu,
    functions: before.functions.map((timing, at) => ({
      name: timing.name,
      before: timing,
      after: after.functions[at],
      kept: reasons.get(timing.name),
    })),
    warnings: [
      ...(unsafe ? [`${file}:${unsafe.line}: the input is unsafe, so it was repaired first: ${unsafe.message}`] : []),
      ...before.warnings,
    ],
  };
}

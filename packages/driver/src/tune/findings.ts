// What is said of the winner beside its figures: how near a CPU's loops are to their bounds, and which hints it does not meet.
import { estimateLoops, lower } from '@ms/llvm/internal';
import { iglp } from '@ms/mutations';
import { schedule } from '@ms/scheduler';
import { type LoopBounds, loopBounds } from '@ms/scheduler/internal';
import { type Outcome, replay, type TunedFunction } from '@ms/search';
import { builtinStrategy } from '@ms/strategies';
import { bindFunction } from '@ms/targets';
import { build } from '../build/build.js';
import { nameOf } from '../build/edited.js';
import { type Recipe, VGPR_FORM } from '../build/plan.js';
import { parseSource } from '../input/mir.js';
import { targetOf } from '../input/target.js';
import type { Subject } from './subject.js';

/** An innermost loop of a CPU function, in cycles for each iteration. One of several blocks has no bounds. */
export interface CpuLoop extends Partial<LoopBounds> {
  readonly label: string;
  readonly cycles: number;
}

export interface Findings {
  /** On a CPU: the innermost loops of the plain compile and of the result. */
  readonly loops?: Readonly<Record<'llc' | 'ms', readonly CpuLoop[]>>;
  /** If it has scheduling hints: a sentence for each that the result does not meet. */
  readonly unmetHints?: readonly string[];
}

/** Enough for the cycles to be those of the steady state, to a tenth. */
const ITERATIONS = 200;

/** A pass that every target runs last, after which nothing changes the code. */
const LAST_PASS = 'stack-frame-layout';

const round = (cycles: number): number => Math.round(10 * cycles) / 10;

/** By function: the bounds of each loop of one block, in the order of the final code. */
async function boundsOf(
  { request }: Subject,
  recipes: ReadonlyMap<string, Recipe>,
): Promise<Map<string, LoopBounds[]>> {
  const ir = { ...request.ir, flags: [...(request.ir.flags ?? []), `-stop-before=${LAST_PASS}`] };
  const plan = { functions: new Map([...recipes].map(([name, recipe]) => [name, [recipe]])), otherwise: {} };
  const { assembly: text } = await build({ request: { ...request, ir }, plan, figures: 'none' });
  const bounds = new Map<string, LoopBounds[]>();
  for (const fn of parseSource({ file: `${request.file} (as final MIR)`, text }).functions) {
    const code = bindFunction(fn, await targetOf(fn, request));
    const loops = code.blocks.filter((block) => block.successors.includes(block.index));
    const all = loops.map(({ instrs }) => loopBounds(code, instrs));
    bounds.set(
      nameOf(fn),
      all.map(({ resource, recurrence }) => ({ resource: round(resource), recurrence: round(recurrence) })),
    );
  }
  return bounds;
}

/** Hints are judged by the order before allocation. */
async function unmetHintsOf({ request }: Subject, name: string, { recipe }: Outcome): Promise<string[]> {
  const [{ recordSchedule }, { hintOutcomes }] = await Promise.all([
    import('@ms/report'),
    import('@ms/report/internal'),
  ]);
  const { steps, llvmScheduler = 'default', aids }: Recipe = recipe;
  if (aids?.dropHints) return ['all hints were dropped'];
  const flags = [...(request.ir.flags ?? []), ...(aids?.accumulators === 'vgprs' ? [VGPR_FORM] : [])];
  const text = await lower(request.llvm, { ...request.ir, flags });
  const fn = parseSource({ file: `${request.file} (as MIR)`, text }).functions.find((it) => nameOf(it) === name);
  if (fn === undefined) return [];
  const target = await targetOf(fn, request);
  const step = steps?.['pre-ra'];
  const strategy =
    step && 'recorded' in step
      ? { ...replay(step.recorded), mutations: [iglp()] }
      : builtinStrategy(llvmScheduler, { fn, target });
  const trace = recordSchedule((options) => schedule(fn, target, strategy, options));
  return (trace ? hintOutcomes(trace) : []).flatMap(({ hint, asked, got, stoppedBy }) =>
    stoppedBy === undefined ? [] : `${hint} asks for ${asked} and gets ${got}`,
  );
}

/** For each function, in the order of the assembly. */
export async function findingsOf(
  subject: Subject,
  functions: readonly TunedFunction[],
  plain: string,
  tuned: string,
): Promise<Findings[]> {
  const { request, cpuModel } = subject;
  if (cpuModel === undefined) {
    return Promise.all(
      functions.map(async ({ name, best }) =>
        subject.functions.get(name)?.hasHints ? { unmetHints: await unmetHintsOf(subject, name, best) } : {},
      ),
    );
  }
  const innermostOf = async (assembly: string) =>
    (await estimateLoops(request.llvm, assembly, { ...request.ir, ...cpuModel }, ITERATIONS)).map((loops) =>
      loops.filter(({ isInnermost }) => isInnermost),
    );
  if (!tuned.includes('Inner Loop Header')) return [];
  const recipes = new Map(functions.map(({ name, best }) => [name, best.recipe]));
  const [before, after, bounds] = await Promise.all([
    innermostOf(plain),
    innermostOf(tuned),
    boundsOf(subject, recipes),
  ]);
  const describe = (loops: (typeof before)[number], ownBounds: LoopBounds[] = []): CpuLoop[] => {
    const simple = loops.filter(({ blocks }) => blocks === 1);
    const boundsOfLoop = (loop: (typeof loops)[number]) =>
      simple.length === ownBounds.length ? ownBounds[simple.indexOf(loop)] : undefined;
    return loops.map((loop) => ({ label: loop.header, cycles: round(loop.cycles), ...boundsOfLoop(loop) }));
  };
  return functions.map(({ name }, at) => ({
    loops: { llc: describe(before[at]), ms: describe(after[at], bounds.get(name)) },
  }));
}

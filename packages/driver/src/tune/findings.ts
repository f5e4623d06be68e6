// What is said of the winner beside its figures: how near a CPU's loops are to their bounds, and which hints it does not meet.
import { estimateLoops, lower } from '@ms/llvm/internal';
import { iglp } from '@ms/mutations';
import { type RegionGraph, type Run, type Strategy, schedule } from '@ms/scheduler';
import { type LoopBounds, loopBounds } from '@ms/scheduler/internal';
import { type Outcome, type RecordedSchedule, replay } from '@ms/search';
import type { TunedFunction } from '@ms/search/internal';
import { builtinStrategy } from '@ms/strategies';
import { bindFunction, type Code } from '@ms/targets';
import { findLoops, type Loop } from '@ms/timing/internal';
import { build } from '../build/build.js';
import { nameOf } from '../build/edited.js';
import { type Recipe, VGPR_FORM } from '../build/plan.js';
import { parseSource } from '../input/mir.js';
import { targetOf } from '../input/target.js';
import type { Subject } from './subject.js';

/** An innermost loop of a CPU function, in cycles for each iteration. One with more than one way round has no bounds. */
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

function boundsOfLoop(code: Code, { header, blocks }: Loop): Partial<LoopBounds> {
  const nextOf = (block: number): number[] => code.blocks[block].successors.filter((it) => blocks.includes(it));
  if (blocks.some((block) => nextOf(block).length > 1)) return {};
  const path = [header];
  while (path.length < blocks.length) path.push(...nextOf(path[path.length - 1]));
  const { resource, recurrence } = loopBounds(
    code,
    path.flatMap((block) => code.blocks[block].instrs),
  );
  return { resource: round(resource), recurrence: round(recurrence) };
}

/** By function: the bounds of each innermost loop, in the order of the final code. */
async function boundsOf(
  { request }: Subject,
  recipes: ReadonlyMap<string, Recipe>,
): Promise<Map<string, Partial<LoopBounds>[]>> {
  const ir = { ...request.ir, flags: [...(request.ir.flags ?? []), `-stop-before=${LAST_PASS}`] };
  const plan = { functions: new Map([...recipes].map(([name, recipe]) => [name, [recipe]])), otherwise: {} };
  const { assembly: text } = await build({ request: { ...request, ir }, plan, figures: 'none' });
  const bounds = new Map<string, Partial<LoopBounds>[]>();
  for (const fn of parseSource({ file: `${request.file} (as final MIR)`, text }).functions) {
    const code = bindFunction(fn, await targetOf(fn, request));
    const loops = findLoops(code).loops.filter((loop, _, all) => !all.some(({ parent }) => parent === loop));
    const inOrder = loops.toSorted((a, b) => Math.min(...a.blocks) - Math.min(...b.blocks));
    bounds.set(
      nameOf(fn),
      inOrder.map((loop) => boundsOfLoop(code, loop)),
    );
  }
  return bounds;
}

/** The order may break the hints, so they give it their notes and none of their edges. */
function replayWithNotes(recorded: RecordedSchedule): Strategy {
  const hints = iglp();
  const { stages = [], ...strategy } = replay(recorded);
  let current: Run;
  const apply = (graph: RegionGraph): void =>
    void graph.notes.set('iglp', current.graph(graph.region, { mutations: [hints] }).notes.get('iglp'));
  const start = (run: Run): undefined => {
    current = run;
  };
  return { ...strategy, mutations: [{ ...hints, apply }], stages: [{ name: 'hints', start }, ...stages] };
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
    step && 'recorded' in step ? replayWithNotes(step.recorded) : builtinStrategy(llvmScheduler, { fn, target });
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
  const describe = (loops: (typeof before)[number], own: Partial<LoopBounds>[] = []): CpuLoop[] =>
    loops.map(({ header, cycles }, at) => ({
      label: header,
      cycles: round(cycles),
      ...(own.length === loops.length && own[at]),
    }));
  return functions.map(({ name }, at) => ({
    loops: { llc: describe(before[at]), ms: describe(after[at], bounds.get(name)) },
  }));
}

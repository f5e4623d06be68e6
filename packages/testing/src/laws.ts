import { architectureOf } from '@ms/machine-model/internal';
import { type MachineFunction, type Phase, parseMir, printMir } from '@ms/mir';
import {
  checkSchedule,
  type Mutation,
  type Observer,
  type RegionGraph,
  type Setting,
  type Strategy,
  schedule,
} from '@ms/scheduler';
import { loadTarget, type Target, type TargetOptions } from '@ms/targets';
import type { Direction } from '@ms/targets/internal';
import fc from 'fast-check';
import { mirFunctions } from './generate/mir-functions.js';
import { interpret } from './interpret.js';

/** What is put to the test. A function makes the strategy for each generated case. */
export type LawSubject =
  Strategy | Mutation | ((context: { fn: MachineFunction; target: Target; phase: Phase }) => Strategy);

/** Options of {@link assertLaws}. */
export interface LawOptions {
  /** Processors to generate code for: gfx900 and later, or a CPU. By default a GPU of each generation. */
  readonly cpus?: readonly string[];
  /** As for `loadTarget`. */
  readonly features?: string;
  readonly llvm?: TargetOptions['llvm'];
  /** The only phase to test. By default the strategy's own, or else both. */
  readonly phase?: Phase;
  /** How many functions to try; 200 by default. */
  readonly runs?: number;
  /** The same seed gives the same functions; 0 by default. */
  readonly seed?: number;
  /** About the most instructions in a function; 40 by default. */
  readonly size?: number;
  /** Each case adds some of these, in some order, to the strategy's own. */
  readonly mutations?: readonly Mutation[];
  /** False reports the first function that fails, without the time that it takes to find a smaller one. */
  readonly shrinks?: boolean;
  readonly settings?: Readonly<Record<string, Setting>>;
  /** Watches one run of each case. If it throws, the case fails and is shrunk, so it can hold laws of your own. */
  readonly observer?: Observer;
}

interface Case {
  readonly target: Target;
  readonly phase: Phase;
  readonly text: string;
  readonly direction: Direction | undefined;
  readonly seed: number;
  readonly mutations: readonly Mutation[];
}

const TRIPLES = {
  amdgcn: 'amdgcn-amd-amdhsa',
  aarch64: 'aarch64-linux-gnu',
  x86_64: 'x86_64-linux-gnu',
  riscv64: 'riscv64-linux-gnu',
} as const;
const GPUS = ['gfx900', 'gfx90a', 'gfx942', 'gfx950', 'gfx1100', 'gfx1201'];
const INPUTS = 32;
const FILE = 'case.mir';
const DEBUG_LINE = /^ *DBG_.*\n/gm;

/** Pulls against the input order, so that an edge which a mutation wrongly removes is soon missed. */
const CONTRARY: Pick<Strategy, 'heuristics'> = {
  heuristics: [{ name: 'reverse-order', compare: (a, b) => (a.zone.isTop ? a.node - b.node : b.node - a.node) }],
};

function load(cpu: string, { features, llvm }: LawOptions): Promise<Target> {
  return loadTarget({ triple: TRIPLES[architectureOf(cpu) ?? 'amdgcn'], cpu, features, llvm });
}

function strategyOf(subject: LawSubject, fn: MachineFunction, { target, phase, mutations }: Case): Strategy {
  const given = typeof subject === 'function' ? subject({ fn, target, phase }) : subject;
  const strategy: Strategy =
    'apply' in given ? { apiVersion: 1, name: 'contrary', ...CONTRARY, mutations: [given] } : given;
  return { ...strategy, mutations: [...(strategy.mutations ?? []), ...mutations] };
}

/** Peels off the nodes without predecessors, and trusts none of the graph's own bookkeeping. */
function assertAcyclic({ dag }: RegionGraph): void {
  const waiting = Array.from({ length: dag.size }, (_, node) => dag.preds(node).length);
  const peeled = waiting.flatMap((count, node) => (count === 0 ? [node] : []));
  for (const node of peeled)
    for (const edge of dag.succs(node)) if (--waiting[dag.to(edge)] === 0) peeled.push(dag.to(edge));
  if (peeled.length < dag.size) throw new Error('the graph has a cycle');
}

function checkCase(subject: LawSubject, testCase: Case, { settings, observer }: LawOptions): void {
  const { target, phase, text, direction, seed } = testCase;
  const run = (input: string, watcher?: Observer): string => {
    const module = parseMir(input, { file: FILE });
    const [fn] = module.functions;
    schedule(fn, target, strategyOf(subject, fn, testCase), { phase, direction, seed, settings, observer: watcher });
    return printMir(module);
  };
  const scheduled = run(text, {
    ...observer,
    graph(graph) {
      assertAcyclic(graph);
      observer?.graph?.(graph);
    },
  });
  const fail = (law: string, ...others: string[]): never => {
    throw new Error([law, `It was scheduled as:\n${bodyOf(scheduled)}`, ...others].join('\n\n'));
  };

  const [before, after] = [text, scheduled].map((mir) => parseMir(mir, { file: FILE }).functions[0]);
  const [problem] = checkSchedule(before, after, target);
  const differs = (input: number): boolean =>
    JSON.stringify(interpret(before, target, input)) !== JSON.stringify(interpret(after, target, input));
  // A wrong result says more than a broken rule, so where there is one of those, more inputs are tried.
  if (Array.from({ length: problem ? INPUTS : 1 }, (_, at) => seed + at).some(differs)) {
    fail(
      `the schedule changes what the function computes${problem ? `: line ${problem.line}: ${problem.message}` : ''}`,
    );
  }
  if (problem) fail(`the schedule is illegal at line ${problem.line}: ${problem.message}`);
  const again = run(text);
  if (again !== scheduled) fail('the schedule is not deterministic', `And then as:\n${bodyOf(again)}`);
  // An observer of picks makes the loop compare pair by pair.
  const duelled = run(text, { pick() {} });
  if (duelled !== scheduled) {
    fail("a heuristic's scores disagree with its compare function", `And by comparing as:\n${bodyOf(duelled)}`);
  }
  const bare = text.replace(DEBUG_LINE, '');
  if (bare === text) return;
  const blind = run(bare);
  if (blind !== scheduled.replace(DEBUG_LINE, '')) {
    fail('debug instructions change the schedule', `And without them as:\n${bodyOf(blind)}`);
  }
}

function bodyOf(mir: string): string {
  return mir.slice(mir.indexOf('  bb.0'), mir.lastIndexOf('\n...'));
}

function describeFailure({ target, phase, text, direction, seed, mutations }: Case, error: unknown): string {
  const flags = [
    `--mcpu ${target.cpu} --seed ${seed}`,
    ...(phase === 'post-ra' ? ['--post-ra'] : []),
    ...(direction ? [`--direction ${direction}`] : []),
    ...mutations.map(({ name }) => `--mutation ${name}`),
  ];
  const reason = error instanceof Error ? error.message : String(error);
  return `@ms/testing: ${reason}\n\nThe smallest ${FILE} found, with ${flags.join(' ')}:\n${text}`;
}

/**
 * Schedules generated functions in every direction, and rejects with the smallest one it can find that breaks a law:
 * the graph has no cycle; every instruction and dependence is kept, by `checkSchedule` and by {@link interpret}; a
 * second run gives the same text, and so does comparing candidates in pairs rather than sieving them by scores; and debug
 * instructions change nothing. A subject that throws breaks them too.
 */
export async function assertLaws(subject: LawSubject, options: LawOptions = {}): Promise<void> {
  const { cpus = GPUS, runs = 200, seed = 0, size, mutations = [] } = options;
  const only = options.phase ?? (typeof subject === 'object' && 'phase' in subject ? subject.phase : undefined);
  const phases: Phase[] = only ? [only] : ['pre-ra', 'post-ra'];
  const targets = await Promise.all(cpus.map((cpu) => load(cpu, options)));
  const casesOn = (target: Target, phase: Phase): fc.Arbitrary<Case> =>
    fc.record({
      target: fc.constant(target),
      phase: fc.constant(phase),
      text: mirFunctions(target, { phase, size }),
      direction: fc.constantFrom(undefined, 'topdown', 'bottomup', 'bidirectional'),
      seed: fc.nat(1000),
      mutations: fc.shuffledSubarray([...mutations]),
    });
  const cases = fc.oneof(...targets.flatMap((target) => phases.map((phase) => casesOn(target, phase))));
  const law = fc.property(cases, (testCase) => checkCase(subject, testCase, options));
  const { counterexample, errorInstance } = fc.check(law, {
    numRuns: runs,
    seed,
    endOnFailure: options.shrinks === false,
  });
  if (counterexample) throw new Error(describeFailure(counterexample[0], errorInstance), { cause: errorInstance });
}

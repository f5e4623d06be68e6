import { type Edge, EdgeKind, type SUnit } from '@ms/dag';
import { printInstr } from '@ms/mir';
import { countNames, vectorRegisters } from '@ms/regpressure/internal';
import type { RegionGraph } from '@ms/scheduler';
import { QUEUE_LIMIT } from '@ms/scheduler/internal';
import type { Code, GcnFunction, Instr } from '@ms/targets';
import { count } from '../text/words.js';
import type { Cause, Decision, StageAttempt, Trace } from '../trace/record.js';
import { budgetCauses, choiceCauses, type Need } from './attributes.js';
import { OrderPressure } from './pressure.js';

type Finding = Pick<Cause, 'input' | 'effect'>;

/** What the clustering mutations of `@ms/mutations` leave in a graph's notes. */
interface ClusterNotes {
  readonly isExact: boolean;
  readonly refused: readonly SUnit[];
}

/** Whether an edge is there only because the graph builder gave up comparing accesses in pairs. */
export function isShortcut({ dag }: RegionGraph, edge: Edge): boolean {
  if (dag.kind(edge) !== EdgeKind.barrier || dag.origin(edge) !== undefined) return false;
  return [dag.from(edge), dag.to(edge)].every((node) => dag.items[node]?.isMemoryBarrier === false);
}

/** LLVM's caps on the work that a large region may take. */
function* effortCaps({ graph, picks }: Decision): Generator<Finding> {
  if (graph.instrs.some((_, node) => graph.dag.succs(node).some((edge) => isShortcut(graph, edge)))) {
    yield {
      input: `dag-maps-huge-region=${graph.settings['dag-maps-huge-region'] ?? graph.code.target.llvmRules.hugeRegion.accesses}`,
      effect: 'ordered memory accesses that were never compared',
    };
  }
  if (picks.some(({ isQueueFull }) => isQueueFull)) {
    yield { input: `The cap of ${QUEUE_LIMIT} ready instructions`, effect: 'kept others out of some picks' };
  }
}

function* clusterCaps({ code, instrs, notes }: RegionGraph): Generator<Finding> {
  for (const kind of ['load', 'store']) {
    const { isExact = true, refused = [] } = (notes.get(`${kind}-cluster`) ?? {}) as Partial<ClusterNotes>;
    if (!isExact)
      yield { input: 'The size of the region', effect: `left ${kind}s to LLVM's quicker, rougher clustering` };
    // A pair that would do if it were tiny was refused for its size.
    const isTooLarge = (node: SUnit, i: number): boolean =>
      i % 2 === 0 && code.target.shouldCluster(code, instrs[node], instrs[refused[i + 1]], 1, 1);
    if (code.gcn && refused.some(isTooLarge)) {
      yield {
        input: `maxMemoryClusterDWords: ${code.gcn.maxMemoryClusterDwords}`,
        effect: `cut clusters of ${kind}s short`,
      };
    }
  }
}

/** On a CPU, LLVM does not look at the pressure of a short region, even if that overflows. */
function* untracked(code: Code, { graph, picks, attempt }: Decision): Generator<Finding> {
  const { pressure } = attempt.after;
  if (picks.length === 0 || pressure === undefined) return;
  if (code.target.regionPolicy(code, graph.instrs.length).tracksPressure) return;
  if (countNames(code).some((name, set) => pressure[name] > code.pressureLimit(set))) {
    yield { input: 'The small size of the region', effect: 'kept LLVM from tracking pressure' };
  }
}

/** The instruction that a statement of inline assembly starts with, such as `aese`. */
const mnemonicOf = ({ opcode, mir }: Instr): string | undefined =>
  opcode === 'INLINEASM' ? /[a-z][\w.]*/i.exec(printInstr(mir).split('&')[1] ?? '')?.[0] : undefined;

/** Fusion goes by opcodes, and LLVM does not read inline assembly. */
function* hiddenPairs({ graph: { code, dag, instrs, settings } }: Decision): Generator<Finding> {
  if (!('fusion-weak' in settings) || code.gcn) return;
  for (const [node, instr] of instrs.entries()) {
    const first = mnemonicOf(instr);
    for (const edge of first ? dag.succs(node) : []) {
      const reader = dag.kind(edge) === EdgeKind.data ? instrs[dag.to(edge)] : undefined;
      if (!reader || !mnemonicOf(reader)) continue;
      yield {
        input: 'Inline assembly',
        effect: `hid ${first} and the ${mnemonicOf(reader)} that reads it from macro-fusion, which keeps a pair together only if it sees both opcodes`,
      };
      return;
    }
  }
}

function* overcounts(
  { subtarget, dynamicVgprBlockSize }: GcnFunction,
  attempts: readonly StageAttempt[],
): Generator<Finding> {
  const waves = (registers: number): number => subtarget.wavesWithVgprs(registers, dynamicVgprBlockSize);
  const { vgprs, judgedVgprs } =
    attempts
      .flatMap(({ before, after }) => [before, after])
      .find(({ vgprs = 0, judgedVgprs = vgprs }) => waves(judgedVgprs) < waves(vgprs)) ?? {};
  if (vgprs === undefined || judgedVgprs === undefined) return;
  yield {
    input: `LLVM's count of ${judgedVgprs} vector registers`,
    effect: `put an order at ${count(waves(judgedVgprs), 'wave')}, though only ${vgprs} are live at once and allow ${waves(vgprs)}`,
  };
}

function needOf({ code, input, result }: Trace, { subtarget }: GcnFunction): Need {
  const counts = [input, result].map((snapshot) => new OrderPressure(code, snapshot).counts());
  const most = (of: (each: Record<string, number>) => number): number => Math.max(...counts.map(of));
  return {
    vectors: most(({ vgprs, agprs }) => vectorRegisters(subtarget, vgprs, agprs)),
    vgprs: most(({ vgprs }) => vgprs),
    agprs: most(({ agprs }) => agprs),
    sgprs: most(({ sgprs }) => sgprs),
  };
}

/** Joins the causes that differ only in their regions. */
function merged(causes: readonly Cause[]): Cause[] {
  const known = new Map<string, { cause: Cause; regions: Set<number> }>();
  for (const cause of causes) {
    const key = JSON.stringify([cause.input, cause.effect, cause.stage]);
    const entry = known.get(key) ?? { cause, regions: new Set() };
    known.set(key, entry);
    for (const region of cause.regions ?? []) entry.regions.add(region);
  }
  return [...known.values()].map(({ cause, regions }) => (cause.regions ? { ...cause, regions: [...regions] } : cause));
}

/** The inputs that bore on a function's order: its attributes, what its stages cited, and the caps that regions met. */
export function causesOf(trace: Trace): Cause[] {
  const { code, phase, histories, cited } = trace;
  const gcn = phase === 'pre-ra' ? code.gcn : undefined;
  const ofRegions = histories.flatMap(({ kept, attempts }, region) =>
    [
      // Only LLVM's GCN stages go by that count.
      ...(gcn && /^gcn-max-/.test(trace.strategy) ? overcounts(gcn, attempts) : []),
      ...(kept
        ? [...untracked(code, kept), ...clusterCaps(kept.graph), ...effortCaps(kept), ...hiddenPairs(kept)]
        : []),
    ].map((finding) => ({ ...finding, regions: [region] })),
  );
  return merged([
    ...choiceCauses(trace),
    ...(gcn ? budgetCauses(code, gcn, needOf(trace, gcn)) : []),
    ...cited,
    ...ofRegions,
  ]);
}

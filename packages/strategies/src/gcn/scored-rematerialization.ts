// LLVM 23's way to rematerialize. Values move in rounds, the best first, and the pressure is measured between rounds.
// For a wave it is all or nothing: if one region falls short, every order and every value goes back.
import { type GcnPressure, registersCovered } from '@ms/regpressure';
import type { Attempt, Region, Run, StageHooks } from '@ms/scheduler';
import type { Instr, Lanes, VirtualReg } from '@ms/targets';
import { blockFrequencies } from './block-frequencies.js';
import { gcnStageHooks } from './checked-stage.js';
import { gcnOf, progressOf, wavesInWords, workgroupWaves } from './progress.js';
import { RegisterCeiling } from './register-ceiling.js';

interface Candidate {
  readonly instr: Instr;
  readonly reg: VirtualReg;
  readonly lanes: Lanes;
  /** The regions that it enters or leaves. In those that it only passes through, moving it surely frees its register. */
  readonly spans: readonly { readonly region: Region; readonly isSure: boolean }[];
  /** How much less often it would run. Mostly below zero. */
  readonly runsSaved: number;
}

/** The only writer and the only reader of a register, if the writer is cheap. */
function cheapPair({ code, useDef }: Run, reg: number): [writer: Instr, reader: Instr] | undefined {
  const [writers, readers] = [useDef.writers(reg), useDef.readers(reg)];
  const isCheap = writers.length === 1 && readers.length === 1 && code.target.isRematerializable(code, writers[0]);
  return isCheap ? [writers[0], readers[0]] : undefined;
}

const inputsOf = ({ operands }: Instr): number[] =>
  operands.slice(1).flatMap(({ virtualReg }) => (virtualReg < 0 ? [] : virtualReg));

/** By number, but each after the registers that it is cheaply computed from. Ties go to the earlier. */
function registerOrder({ code, useDef }: Run): number[] {
  const order: number[] = [];
  const seen = new Set<number>();
  const byName = (a: number, b: number): number =>
    Number(code.fn.virtualRegisters[a].name) - Number(code.fn.virtualRegisters[b].name) || a - b;
  const work = [...code.fn.virtualRegisters.keys()].sort(byName).reverse();
  for (let reg = work.pop(); reg !== undefined; reg = work.pop()) {
    if (reg < 0) order.push(~reg);
    if (reg < 0 || seen.has(reg)) continue;
    seen.add(reg);
    const [writer, another] = useDef.writers(reg);
    if (writer && !another && code.target.isRematerializable(code, writer))
      work.push(~reg, ...inputsOf(writer).reverse());
  }
  return order;
}

/** Whether a value that is read in its own region could be computed just there, without extending its inputs. */
function isLocalCandidate(run: Run, instr: Instr, user: Instr, region: Region): boolean {
  const later = (): readonly Instr[] => region.instrs.slice(region.instrs.indexOf(user));
  return inputsOf(instr).every(
    (input) => run.liveOut(region).regs.includes(input) || later().some((it) => run.useDef.readers(input).includes(it)),
  );
}

function findCandidates(run: Run, frequencyOf: (region: Region) => number): Candidate[] {
  const ended = new Map(run.regions.map((region) => [region.boundary, region]));
  const taken = new Set<number>();
  const candidates: Candidate[] = [];
  for (const result of registerOrder(run)) {
    const [instr, user] = cheapPair(run, result) ?? [];
    // LLVM quirk: it means to pass over a value whose user may move too, but takes any first operand for a result.
    if (instr === undefined || user === undefined || taken.has(user.operands[0].virtualReg)) continue;
    const [home, goal] = [run.regionOf(instr), run.regionOf(user) ?? ended.get(user)];
    if (home === undefined || goal === undefined) continue;
    if (run.rematerializationPoint(instr) === undefined) {
      if (home === goal && isLocalCandidate(run, instr, user, home)) taken.add(result);
      continue;
    }
    taken.add(result);
    candidates.push({
      instr,
      reg: run.code.virtualRegs[result],
      lanes: instr.operands[0].lanes,
      spans: run.crossings(result).map(({ region, lanesIn, lanesOut }) => ({
        region,
        isSure: lanesIn !== 0 && lanesOut !== 0 && region !== goal,
      })),
      runsSaved: frequencyOf(home) - frequencyOf(goal),
    });
  }
  return candidates;
}

/** Moves values until no region is over the ceiling, or none would help. Gives those moved. */
function moveValues(run: Run, ceiling: RegisterCeiling, over: Set<Region>, isAgainstSpills: boolean): Candidate[] {
  const frequencies = blockFrequencies(run.code);
  const frequencyOf = ({ block }: Region): number => frequencies[block.index];
  /** Within a round, what the pressure would be if each value had been live at the peak. */
  const estimates = new Map<Region, GcnPressure>();
  const pressureOf = (region: Region): GcnPressure => estimates.get(region) ?? run.pressure(region);

  function score({ reg, lanes, spans }: Candidate): { relief: number; hottest: number } {
    let [relief, hottest] = [0, 0];
    for (const { region, isSure } of spans) {
      if (!over.has(region)) continue;
      const { inFile, inBoth } = ceiling.excess(pressureOf(region), reg.file);
      const freed = Math.min(registersCovered(reg, lanes), inFile + inBoth);
      relief += isSure ? 2 * freed : freed;
      if (isAgainstSpills && freed > 0) hottest = Math.max(hottest, frequencyOf(region) / (isSure ? 1 : 2));
    }
    return { relief, hottest };
  }

  const candidates = findCandidates(run, frequencyOf);
  const moved = new Set<Candidate>();
  while (over.size > 0) {
    const ranked = candidates
      .flatMap((candidate) => (moved.has(candidate) ? [] : { candidate, ...score(candidate) }))
      .filter(({ relief }) => relief > 0)
      .sort((a, b) => b.hottest - a.hottest || b.candidate.runsSaved - a.candidate.runsSaved || b.relief - a.relief);
    if (ranked.length === 0) break;
    const round: Instr[] = [];
    for (const { candidate } of ranked) {
      // The scores are out of date once one of them has fallen to nothing.
      if (score(candidate).relief === 0) break;
      moved.add(candidate);
      round.push(candidate.instr);
      for (const { region } of candidate.spans) {
        const estimate = pressureOf(region).copy();
        estimate.change(candidate.reg, candidate.lanes, 0);
        estimates.set(region, estimate);
        if (!ceiling.isExceededBy(estimate)) over.delete(region);
      }
    }
    run.rematerialize(round);
    for (const region of estimates.keys()) if (ceiling.isExceededBy(run.pressure(region))) over.add(region);
    estimates.clear();
  }
  return [...moved];
}

function aimAt(run: Run, waves: number): void {
  const gcn = gcnOf(run);
  progressOf(run).minOccupancy = waves;
  run.occupancy = run.occupancy < waves ? Math.min(waves, gcn.wavesPerEu[1], workgroupWaves(gcn)) : waves;
}

/** Puts each value back where it stood in the orders given. */
function moveBack(run: Run, moved: readonly Instr[], orders: readonly (readonly Instr[])[]): void {
  run.undoRematerialization(moved);
  for (const region of run.regions) {
    const before = orders[region.index];
    if (before.every((instr, at) => instr === region.instrs[at])) continue;
    run.schedule(region, { mutations: [], order: (graph) => before.map(graph.nodeOf, graph) });
  }
}

export function rematerializeByScore(run: Run): StageHooks | undefined {
  const gcn = gcnOf(run);
  const progress = progressOf(run);
  const available = RegisterCeiling.available(gcn);
  const spillsVectors = (region: Region): boolean =>
    (['vgpr', 'agpr'] as const).some((file) => {
      const { inFile, inBoth } = available.excess(run.pressure(region), file);
      return inFile + inBoth > 0;
    });
  const isAgainstSpills = progress.minOccupancy >= gcn.wavesPerEu[1] || run.regions.some(spillsVectors);
  const goal = isAgainstSpills ? gcn.wavesPerEu[0] : progress.minOccupancy + 1;
  const ceiling = isAgainstSpills ? available : RegisterCeiling.forWaves(gcn, goal);
  const over = run.regions.filter((region) => [available, ceiling].some((it) => it.isExceededBy(run.pressure(region))));
  const orders = run.regions.map(({ instrs }) => instrs);
  const moves = over.length > 0 ? moveValues(run, ceiling, new Set(over), isAgainstSpills) : [];
  if (moves.length === 0) return undefined;

  const affected = new Set(moves.flatMap(({ spans }) => spans.map(({ region }) => region)));
  const achieved = run.regions.reduce((waves, it) => Math.min(waves, run.pressure(it).waves(gcn)), gcn.wavesPerEu[1]);
  aimAt(run, goal);
  if (isAgainstSpills)
    return gcnStageHooks(run, { visits: (it) => affected.has(it), revertRule: ({ maySpill }) => maySpill });

  const attempts: Attempt[] = [];
  const hooks = gcnStageHooks(run, {
    visits: (region) => affected.has(region) && progress.minOccupancy >= goal,
    revertRule: () => undefined,
  });
  return {
    ...hooks,
    finishRegion(attempt) {
      attempts.push(attempt);
      return hooks.finishRegion?.(attempt);
    },
    finish() {
      if (progress.minOccupancy >= goal) return;
      const rule = `region ${attempts.at(-1)?.region.index} falls short of ${wavesInWords(goal)}, and all orders are kept or none`;
      for (const attempt of attempts) run.revert(attempt, rule);
      aimAt(run, Math.max(achieved, goal - 1));
      if (achieved < goal)
        moveBack(
          run,
          moves.map(({ instr }) => instr),
          orders,
        );
    },
  };
}

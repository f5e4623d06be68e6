import type { GcnPressure } from '@ms/regpressure';
import type { Region, Run, Stage, StageHooks } from '@ms/scheduler';
import type { Block, Instr, Lanes } from '@ms/targets';
import { gcnStageHooks } from './checked-stage.js';
import { gcnOf, progressOf, raiseOccupancy, wavesInWords } from './progress.js';
import { RegisterCeiling } from './register-ceiling.js';
import { rematerializeByScore } from './scored-rematerialization.js';

interface Move {
  readonly instr: Instr;
  readonly user: Instr;
  readonly home: Region;
  /** The regions that its result entered. */
  readonly crossed: readonly Region[];
  /**
   * LLVM quirk: once the goal is in reach it stops noting those, and goes on counting these lanes of the last result in
   * the remaining regions that it passed through.
   */
  readonly overlooked: ReadonlyMap<Region, Lanes>;
}

function regionsOver(run: Run, ceiling: RegisterCeiling): Map<Region, GcnPressure> {
  const over = run.regions.filter((region) => ceiling.isExceededBy(run.pressure(region)));
  return new Map(over.map((region) => [region, run.pressure(region).copy()]));
}

/**
 * Takes the first moves that help, until every region in `over` would be within the ceiling, and empties `over` as they
 * come within it. It assumes that each value is live at a region's peak.
 */
function chooseMoves(run: Run, ceiling: RegisterCeiling, over: Map<Region, GcnPressure>): Move[] {
  const moves: Move[] = [];
  const moved = new Set<Instr>();
  const results = new Set<number>();
  const relieve = (region: Region, virtualReg: number, lanes: Lanes): boolean => {
    const pressure = over.get(region);
    const reg = run.code.virtualRegs[virtualReg];
    if (pressure === undefined || !ceiling.needsRelief(pressure, reg.file)) return false;
    pressure.change(reg, lanes, 0);
    if (!ceiling.isExceededBy(pressure)) over.delete(region);
    return true;
  };
  for (const home of run.regions) {
    for (const instr of home.instrs) {
      const user = run.rematerializationPoint(instr);
      if (user === undefined || moved.has(user) || instr.operands.some(({ virtualReg }) => results.has(virtualReg)))
        continue;
      const result = instr.operands[0].virtualReg;
      const crossings = run.crossings(result);
      const leaving = user === home.boundary ? 0 : (crossings.find(({ region }) => region === home)?.lanesOut ?? 0);
      let helps = relieve(home, result, leaving);
      const crossed: Region[] = [];
      const overlooked = new Map<Region, Lanes>();
      for (const { region, lanesIn, lanesOut } of crossings) {
        if (lanesIn === 0) continue;
        if (over.size > 0) crossed.push(region);
        else if (lanesOut !== 0) overlooked.set(region, lanesIn);
        if (relieve(region, result, lanesIn)) helps = true;
      }
      if (!helps) continue;
      moves.push({ instr, user, home, crossed, overlooked });
      if (over.size === 0) return moves;
      moved.add(instr);
      results.add(result);
    }
  }
  return moves;
}

/** The moves that end spilling or lessen it; failing any spills, those that gain a wave, which is then the goal. */
function plan(run: Run): { moves: Move[]; goal: number | undefined } {
  const gcn = gcnOf(run);
  const { minOccupancy } = progressOf(run);
  const available = RegisterCeiling.available(gcn);
  const spilling = regionsOver(run, available);
  if (spilling.size > 0) return { moves: chooseMoves(run, available, spilling), goal: undefined };
  const goal = minOccupancy + 1;
  if (goal > gcn.wavesPerEu[1]) return { moves: [], goal };
  const ceiling = RegisterCeiling.forWaves(gcn, goal);
  const over = regionsOver(run, ceiling);
  const moves = over.size > 0 ? chooseMoves(run, ceiling, over) : [];
  return { moves: over.size === 0 ? moves : [], goal };
}

function rematerializeFirstFound(run: Run): StageHooks | undefined {
  const { moves, goal } = plan(run);
  if (moves.length === 0) return undefined;
  const gcn = gcnOf(run);
  const progress = progressOf(run);
  const moved = moves.map(({ instr }) => instr);
  run.rematerialize(moved);
  const last = moves[moves.length - 1];
  const judgedPressure = (region: Region, pressure: GcnPressure): GcnPressure => {
    const judged = pressure.copy();
    judged.change(run.code.virtualRegs[last.instr.operands[0].virtualReg], 0, last.overlooked.get(region) ?? 0);
    return judged;
  };
  const affected = new Set(moves.flatMap(({ home, crossed }) => [home, ...crossed]));
  // LLVM quirk: the regions that a value merely passed through don't count toward the waves achieved.
  const blockOf = new Map<Instr, Block>();
  for (const block of run.code.blocks) for (const instr of block.instrs) blockOf.set(instr, block);
  const measured = moves.flatMap(({ home, crossed, user }) => [
    home,
    ...crossed.filter(({ block }) => block === blockOf.get(user)),
  ]);
  const achieved = measured.reduce(
    (waves, region) => Math.min(waves, judgedPressure(region, run.pressure(region)).waves(gcn)),
    gcn.wavesPerEu[1],
  );
  if (achieved > progress.minOccupancy) raiseOccupancy(run, achieved);
  return gcnStageHooks(run, {
    visits: (region) => affected.has(region),
    judgedPressure,
    revertRule: ({ losesWaves, maySpill, wavesAfter }) =>
      losesWaves ??
      maySpill ??
      (wavesAfter < (goal ?? 0) ? `it allows ${wavesInWords(wavesAfter)}, and the goal is ${goal}` : undefined),
    finish() {
      if (Math.max(achieved, progress.minOccupancy) < (goal ?? 0)) run.undoRematerialization(moved);
    },
  });
}

const METHODS = { 'first-found': rematerializeFirstFound, scored: rematerializeByScore };

export const rematerializationStage: Stage = {
  name: 'rematerialization',
  mustBeLast: true,
  start(run) {
    if (run.settings['rematerialization-stage'] === false || run.regions.length < 2) return undefined;
    return METHODS[run.code.target.llvmRules.rematerialization](run);
  },
};

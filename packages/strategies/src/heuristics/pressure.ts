import type { Candidate, Heuristic, PressureChange } from '@ms/scheduler';

// A score packs a set above a number of units, which fits in 16 bits as it does in LLVM.
const SET_STEP = 2 ** 16;
const NO_SET = 2 ** 12;
const RELIEF = 2 ** 29;

/** Any relief beats any load. Lower sets are smaller: it is better to load a larger set, and to relieve a smaller. */
function scoreOf({ set, units }: PressureChange): number {
  return (units < 0 ? RELIEF - set * SET_STEP : (set < 0 ? NO_SET : set) * SET_STEP) - units;
}

function pressureHeuristic(
  limit: 'excess' | 'critical' | 'peak',
  changeOf: (candidate: Candidate) => PressureChange,
  score: (candidate: Candidate) => number,
): Heuristic {
  // The two ends of a region hold different values, so between them only the fact of relief compares.
  const compare = (challenger: Candidate, best: Candidate): number =>
    challenger.zone === best.zone
      ? score(challenger) - score(best)
      : Number(changeOf(challenger).units < 0) - Number(changeOf(best).units < 0);
  return {
    name: `${limit}-pressure`,
    acrossZones: true,
    isActive: (zone) => zone.mayReach(limit),
    compare: Object.assign(compare, { scores: [score] }),
    value(candidate) {
      const { set, units } = changeOf(candidate);
      if (set < 0) return 'within the limit';
      return `${candidate.zone.graph.code.target.registers.pressureSets[set].name} ${units < 0 ? units : `+${units}`}`;
    },
  };
}

// Each score is a function of its own, so that the engine can inline all of it.
export const excessPressure = pressureHeuristic(
  'excess',
  ({ excess }) => excess,
  ({ excess }) => scoreOf(excess),
);
export const criticalPressure = pressureHeuristic(
  'critical',
  ({ critical }) => critical,
  ({ critical }) => scoreOf(critical),
);
export const peakPressure = pressureHeuristic(
  'peak',
  ({ peak }) => peak,
  ({ peak }) => scoreOf(peak),
);

import type { Candidate, Heuristic, PressureChange, Zone } from '@ms/scheduler';

const NO_SET_RANK = 2 ** 30;

function compareChanges(challenger: PressureChange, best: PressureChange, isSameZone: boolean): number {
  const relieves = challenger.units < 0;
  if (relieves !== best.units < 0) return relieves ? 1 : -1;
  // The two ends of a region hold different values, so their amounts don't compare.
  if (!isSameZone) return 0;
  if (challenger.set === best.set) return best.units - challenger.units;
  // Lower sets are smaller: load the larger set, and relieve the smaller.
  const rank = (challenger.set < 0 ? NO_SET_RANK : challenger.set) - (best.set < 0 ? NO_SET_RANK : best.set);
  return relieves ? -rank : rank;
}

function describe({ zone }: Candidate, { set, units }: PressureChange): string {
  if (set < 0) return 'within the limit';
  return `${zone.graph.code.target.registers.pressureSets[set].name} ${units < 0 ? units : `+${units}`}`;
}

const seesPressure = (zone: Zone): boolean => zone.seesPressure;

export const excessPressure: Heuristic = {
  name: 'excess-pressure',
  acrossZones: true,
  isActive: seesPressure,
  compare: (challenger, best) => compareChanges(challenger.excess, best.excess, challenger.zone === best.zone),
  value: (candidate) => describe(candidate, candidate.excess),
};

export const criticalPressure: Heuristic = {
  name: 'critical-pressure',
  acrossZones: true,
  isActive: seesPressure,
  compare: (challenger, best) => compareChanges(challenger.critical, best.critical, challenger.zone === best.zone),
  value: (candidate) => describe(candidate, candidate.critical),
};

export const peakPressure: Heuristic = {
  name: 'peak-pressure',
  acrossZones: true,
  isActive: seesPressure,
  compare: (challenger, best) => compareChanges(challenger.peak, best.peak, challenger.zone === best.zone),
  value: (candidate) => describe(candidate, candidate.peak),
};

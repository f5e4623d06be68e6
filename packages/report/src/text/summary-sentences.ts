import type { CycleFacts, StallCause } from '../facts/cycles.js';
import type { OccupancyFacts, Peak } from '../facts/occupancy.js';
import type { Cause, StageAttempt } from '../trace/record.js';
import { describeResidency, nextWaveSentences } from './clocks.js';
import { placeOfPeak } from './registers.js';
import { count, type Lister, someOf } from './words.js';

export function limiterSentence(facts: OccupancyFacts): string {
  const { limiter, limits, waves, launchWaves, ldsBytes, workgroupSize } = facts;
  const byRegisters = Math.min(limits.vgprs, limits.sgprs);
  const blame = (what: string, detail: string): string =>
    byRegisters > waves
      ? `${what}, not registers, limits occupancy: ${detail}. Registers would allow ${byRegisters}.`
      : `${what} limits occupancy: ${detail}. Fewer registers alone would not help, though they allow no more either.`;
  if (limiter === 'hardware') return 'That is the most that the processor holds.';
  if (limiter === 'lds') return blame('LDS', `${ldsBytes} bytes for each workgroup of ${workgroupSize}`);
  if (limiter === 'workgroup-size') return blame('The workgroup size', `${workgroupSize} work-items`);
  if (limiter === 'waves-per-eu') return blame('An attribute', `amdgpu-waves-per-eu allows ${waves}`);
  const others = Object.entries(limits).flatMap(([name, allowed]) => (name === limiter ? [] : allowed));
  const allowed = Math.min(...others, launchWaves);
  return `${limiter === 'vgprs' ? 'VGPRs' : 'SGPRs'} limit occupancy.${allowed > waves ? ` All else would allow ${allowed}.` : ''}`;
}

function spillSentences({ peak, vectorRegisters, sgprs, maxVgprs, maxSgprs }: OccupancyFacts): string[] {
  if (peak === undefined) return [];
  const passed = [
    ...(vectorRegisters > maxVgprs ? [count(maxVgprs, 'vector register')] : []),
    ...(sgprs > maxSgprs ? [count(maxSgprs, 'SGPR')] : []),
  ];
  return passed.length > 0 ? [`The function may use only ${passed.join(' and ')}, so expect spills.`] : [];
}

export const adviceSentences = ({ residency, agprs }: OccupancyFacts): string[] =>
  nextWaveSentences(residency, agprs > 0 ? 'vector register' : 'VGPR');

/** The limiter, the price of the next wave, and the registers. */
export function occupancySentences(facts: OccupancyFacts): string[] {
  const { residency, waves } = facts;
  return [
    limiterSentence(facts),
    ...(residency.waves === waves ? [] : [`That is LLVM's figure. The launch has ${describeResidency(residency)}.`]),
    ...adviceSentences(facts),
    ...registerSentences(facts),
  ];
}

export function registerSentences(facts: OccupancyFacts): string[] {
  const { vgprs, agprs, sgprs, vectorRegisters, peak } = facts;
  const used = [count(vgprs, 'VGPR'), ...(agprs > 0 ? [count(agprs, 'AGPR')] : []), count(sgprs, 'SGPR')].join(', ');
  return [
    peak ? `Live at most: ${used}.` : `In use: ${used}.`,
    ...(peak?.file === 'vgprs' && peak.registers < vectorRegisters
      ? [`VGPRs and AGPRs peak in different places, and occupancy counts both peaks: ${vectorRegisters}.`]
      : []),
    ...spillSentences(facts),
  ];
}

export function peakSentence(peak: Peak): string {
  const { registers, file } = peak;
  const what = count(registers, file === 'sgprs' ? 'SGPR' : 'vector register');
  return `The peak of ${what} is at ${placeOfPeak(peak)}.`;
}

export const stallText = ({ cause, on }: Pick<StallCause, 'cause' | 'on'>): string =>
  cause === 'resource' ? `${on} busy` : `latency of ${on}`;

export function cycleSentences(
  { cycles, lowerBound, boundBy, criticalPath, resources, stalls }: CycleFacts,
  list: Lister = someOf,
): string[] {
  const bounds = {
    'critical-path': 'the critical path',
    resource: resources[0]?.name,
    'issue-width': 'the issue width',
  };
  const gap = cycles === lowerBound ? 'That is' : `That is ${cycles - lowerBound} above`;
  const held = resources[0]?.cycles;
  // A region ends when its last instruction issues, so a resource's whole time is no bound.
  const overhang = held > lowerBound ? `, but the last ${held - lowerBound} can fall after the region's end` : '';
  const busiest = resources[0]
    ? ` The busiest resource is ${resources[0].name}, for ${count(held, 'cycle')}${overhang}.`
    : '';
  const idle = stalls.reduce((sum, stall) => sum + stall.cycles, 0);
  const causes = stalls.map((stall) => `${stallText(stall)} (${stall.cycles})`);
  return [
    `${gap} the lower bound of ${lowerBound}, which ${bounds[boundBy]} sets.`,
    `The critical path takes ${count(criticalPath.cycles, 'cycle')}.${busiest}`,
    idle > 0 ? `Stalls take ${idle}: ${list(causes, 3)}.` : 'Nothing stalls.',
  ];
}

export function causeSentence({ input, effect, stage, regions = [] }: Cause, list: Lister = someOf): string {
  const places = [
    ...(stage === undefined ? [] : [`stage ${stage}`]),
    ...(regions.length === 0 ? [] : [`${regions.length === 1 ? 'region' : 'regions'} ${list(regions, 4)}`]),
  ];
  return `${input} ${effect}${places.length > 0 ? ` (${places.join(', ')})` : ''}.`;
}

export const change = (before: number | undefined, after: number | undefined): string =>
  before === undefined ? '' : `${before} -> ${after}`;

export const outcomeOf = ({ reverted }: StageAttempt): string => (reverted ? `reverted: ${reverted}` : 'kept');

/** The options of LLVM's strategies, each with llc's flag for it. A flag that says `disable` takes the opposite value. */
export const LLC_FLAGS: ReadonlyMap<string, string> = new Map([
  ['unclustered-stage', 'amdgpu-disable-unclustered-high-rp-reschedule'],
  ['clustered-stage', 'amdgpu-disable-clustered-low-occupancy-reschedule'],
  ['metric-bias', 'amdgpu-schedule-metric-bias'],
  ['relaxed-occupancy', 'amdgpu-schedule-relaxed-occupancy'],
  ['dag-maps-huge-region', 'dag-maps-huge-region'],
  ['gcn-trackers', 'amdgpu-use-amdgpu-trackers'],
]);

/** The value of a flag as that of its option, or the other way round. A name alone turns either on. */
export function translatedValue(flag: string, value: string): string {
  if (/bias|region/.test(flag)) return value;
  return String(/^(0|false)$/i.test(value) === flag.includes('disable'));
}

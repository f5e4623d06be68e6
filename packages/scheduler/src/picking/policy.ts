import type { ZoneState } from './zone.js';

export function hasPolicy(zone: ZoneState): boolean {
  return zone.reducesLatency || zone.reducedResource !== 0 || zone.demandedResource !== 0;
}

/** Decides whether a zone that shares a region with another should chase latency, or spare or demand a resource. */
export function balancePolicy(zone: ZoneState, criticalPath: number): void {
  const { total, ticksPerCycle } = zone.workload;
  const { bottleneck, executed } = zone;
  const latency = zone.remainingLatency();
  const isRestResourceLimited = total[bottleneck] - executed[bottleneck] > (latency + 1) * ticksPerCycle;
  const isBehind = zone.graph.phase === 'post-ra' || (zone.cycle > 0 && zone.cycle + latency > criticalPath);
  const isShared = zone.busiest === bottleneck;
  zone.setPolicy(
    isBehind && !isRestResourceLimited,
    zone.isResourceLimited && !isShared ? zone.busiest : 0,
    isRestResourceLimited && !isShared ? bottleneck : 0,
  );
}

/** The policy of a zone that schedules a region alone. Before allocation LLVM gives it none. */
export function solitaryPolicy(zone: ZoneState): void {
  if (zone.graph.phase === 'post-ra') zone.setPolicy(true, zone.isResourceLimited ? zone.busiest : 0, 0);
}

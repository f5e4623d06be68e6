import type { Candidate, Heuristic, Zone } from '@ms/scheduler';

function latencyBehind({ zone, node }: Candidate): number {
  return zone.isTop ? zone.graph.dag.depth(node) : zone.graph.dag.height(node);
}

function latencyAhead({ zone, node }: Candidate): number {
  return zone.isTop ? zone.graph.dag.height(node) : zone.graph.dag.depth(node);
}

/** Latency behind a node matters only beyond what the zone has already covered; then the longer path ahead wins. */
function compareLatency(challenger: Candidate, best: Candidate): number {
  const covered = best.zone.scheduledLatency;
  return (
    Math.max(covered, latencyBehind(best)) - Math.max(covered, latencyBehind(challenger)) ||
    latencyAhead(challenger) - latencyAhead(best)
  );
}

function latencyHeuristic(name: string, isActive: (zone: Zone) => boolean): Heuristic {
  const value = ({ zone, node }: Candidate): string =>
    `depth ${zone.graph.dag.depth(node)}, height ${zone.graph.dag.height(node)}`;
  return { name, isActive, compare: compareLatency, value };
}

export const latency = latencyHeuristic(
  'latency',
  (zone) => zone.reducesLatency && !zone.ignoresLatency && !zone.isLoopLatencyLimited,
);

export const loopLatency = latencyHeuristic('loop-latency', (zone) => zone.isLoopLatencyLimited && zone.issued === 0);

export const criticalPath = latencyHeuristic('critical-path', () => true);

export const stall: Heuristic = {
  name: 'stall',
  compare: (challenger, best) => best.zone.stall(best.node) - best.zone.stall(challenger.node),
  value: ({ zone, node }) => zone.stall(node),
};

function stallFromTop({ zone, node }: Candidate): number {
  return (zone.isTop ? zone : zone.opposite).stall(node);
}

export const topStall: Heuristic = {
  name: 'top-stall',
  acrossZones: true,
  compare: (challenger, best) => stallFromTop(best) - stallFromTop(challenger),
  value: stallFromTop,
};

/** A load counts as long when it takes more than this many times its rival's latency. */
const LONG_LOAD_RATIO = 10;

function isLongLoad({ instr }: Candidate, rival: Candidate): number {
  return Number(instr.mayLoad && instr.latency > LONG_LOAD_RATIO * rival.instr.latency);
}

export const longLoad: Heuristic = {
  name: 'long-load',
  compare: (challenger, best) =>
    (isLongLoad(challenger, best) - isLongLoad(best, challenger)) * (best.zone.isTop ? 1 : -1),
  value: ({ instr }) => instr.latency,
};

function cyclesOn({ instr }: Candidate, resource: number): number {
  const uses = instr.schedClass?.resources;
  let cycles = 0;
  for (let i = 0; uses !== undefined && i < uses.length; i++)
    if (uses[i].resource === resource) cycles += uses[i].releaseAt;
  return cycles;
}

export const spareResource: Heuristic = {
  name: 'spare-resource',
  isActive: (zone) => zone.reducedResource !== 0,
  compare: (challenger, best) =>
    cyclesOn(best, best.zone.reducedResource) - cyclesOn(challenger, best.zone.reducedResource),
  value: (candidate) => cyclesOn(candidate, candidate.zone.reducedResource),
};

export const demandResource: Heuristic = {
  name: 'demand-resource',
  isActive: (zone) => zone.demandedResource !== 0,
  compare: (challenger, best) =>
    cyclesOn(challenger, best.zone.demandedResource) - cyclesOn(best, best.zone.demandedResource),
  value: (candidate) => cyclesOn(candidate, candidate.zone.demandedResource),
};

import type { Candidate, Heuristic } from '@ms/scheduler';

/** 1 to place the node now, -1 to put it off, and 0 if it touches no physical register as a copy or a constant. */
function physicalBias({ instr, zone, node }: Candidate): number {
  const { operands, desc } = instr;
  if (instr.isCopy) {
    const [placedSide, openSide] = zone.isTop ? [operands[1], operands[0]] : [operands[0], operands[1]];
    if (placedSide.physReg !== 0) return 1;
    // With nothing left to wait for it, the copy belongs at the far end of the region.
    if (openSide.physReg !== 0) return zone.opposite.edgesLeft(node) === 0 ? -1 : 1;
  }
  if (!desc.isMoveImmediate) return 0;
  for (let i = 0; i < desc.numDefs; i++) if (operands[i].physReg === 0) return 0;
  return zone.isTop ? -1 : 1;
}

export const physicalRegister: Heuristic = {
  name: 'physical-register',
  acrossZones: true,
  compare: (challenger, best) => physicalBias(challenger) - physicalBias(best),
  value: physicalBias,
};

function continuesCluster({ zone: { graph, previous }, node }: Candidate): number {
  const group = graph.clusterOf(node);
  return Number(group >= 0 && group === graph.clusterOf(previous));
}

export const cluster: Heuristic = {
  name: 'cluster',
  acrossZones: true,
  isActive: ({ graph, previous }) => graph.clusterOf(previous) >= 0,
  compare: (challenger, best) => continuesCluster(challenger) - continuesCluster(best),
  value: continuesCluster,
};

export const weakEdges: Heuristic = {
  name: 'weak-edges',
  compare: (challenger, best) => best.zone.weakEdgesLeft(best.node) - best.zone.weakEdgesLeft(challenger.node),
  value: ({ zone, node }) => zone.weakEdgesLeft(node),
};

export const nodeOrder: Heuristic = {
  name: 'node-order',
  compare: (challenger, best) => (best.zone.isTop ? best.node - challenger.node : challenger.node - best.node),
  value: ({ node }) => node,
};

export const firstNode: Heuristic = {
  name: 'first-node',
  acrossZones: true,
  compare: (challenger, best) => best.node - challenger.node,
  value: ({ node }) => node,
};

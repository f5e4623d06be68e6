import { Pipe, Port, Role } from './cost.js';
import type { Machine } from './machine.js';
import type { Op } from './program.js';

/**
 * What can set a floor. `memory` is the compute unit's path for vector accesses, and `bandwidth` its share of L2 and
 * memory. `issue` is the slots of the waves themselves, each of which issues one instruction at a time.
 */
export type Unit = 'matrix' | 'vector' | 'transcendental' | 'scalar' | 'lds' | 'memory' | 'bandwidth' | 'issue';

/** The clocks for which each unit is busy, for one wave. */
export type Work = Record<Unit, number>;

export const noWork = (): Work => ({
  matrix: 0,
  vector: 0,
  transcendental: 0,
  scalar: 0,
  lds: 0,
  memory: 0,
  bandwidth: 0,
  issue: 0,
});

/** Waits and wait states are left out, as another order may do without them. */
export function addWork(work: Work, ops: readonly Op[], machine: Machine): Work {
  for (const { cost } of ops) {
    if (cost.role === Role.free || cost.role === Role.wait || cost.role === Role.nop) continue;
    work.issue += machine.issueClocks / machine.waves;
    if (cost.port === Port.vector) work.vector += cost.hold;
    if (cost.port >= Port.lds) work.vector += machine.operandClocks;
    if (cost.port === Port.scalar) work.scalar += cost.hold;
    work.bandwidth += cost.traffic;
    if (cost.pipe !== Pipe.none) work[Pipe[cost.pipe] as Unit] += cost.service;
  }
  return work;
}

export function busiestUnit(work: Work): Unit {
  return (Object.keys(work) as Unit[]).reduce((busiest, unit) => (work[unit] > work[busiest] ? unit : busiest));
}

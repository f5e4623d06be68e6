// Finds the latencies and bank conflicts under which a loop stalls as it was measured to.
//
// A trace shows only the waits that were not hidden, so an access that never held its wave up says nothing of itself.
// Accesses of one kind from one line of source therefore share their figures. First each kind is moved until the waits
// for it are as long as measured. What is then left is mostly waves waiting at barriers for the unluckiest among them,
// and one factor for all the loads stands for that.
import { ACCESS_COUNTERS } from '@ms/assembly/internal';
import type { Body } from '../bodies.js';
import { Role } from '../cost.js';
import type { AccessFigures, Machine } from '../machine.js';
import type { Op } from '../program.js';
import type { MeasuredLoop } from './stalls.js';

/** Accesses that share their figures. */
export interface Kind {
  readonly ops: Op[];
  readonly isLds: boolean;
  latency: number;
  conflicts: number;
}

const ROUNDS = 6;
const HALVINGS = 9;
/** The common factor lies within this of 1. */
const MOST_FACTOR = 8;
export const MOST_CONFLICTS = 16;
const MOST_LATENCY = 20_000;

export const isLdsAccess = ({ cost }: Op): boolean => cost.role === Role.ldsLoad || cost.role === Role.ldsStore;
export const isFitted = (op: Op): boolean =>
  isLdsAccess(op) || op.cost.role === Role.load || op.cost.role === Role.store;

/** For each wait of a loop, the accesses that it is the first to wait for. */
function awaitedIn(ops: readonly Op[]): Map<Op, Op[]> {
  const pending = Array.from({ length: ACCESS_COUNTERS }, (): Op[] => []);
  const awaited = new Map<Op, Op[]>();
  for (const op of [...ops, ...ops, ...ops]) {
    if (op.limits)
      awaited.set(
        op,
        pending.flatMap((queue, at) => queue.splice(0, queue.length - (op.limits?.[at] ?? Infinity))),
      );
    for (let counter = 0; counter < ACCESS_COUNTERS; counter++)
      if ((op.cost.counters >> counter) & 1) pending[counter].push(op);
  }
  return awaited;
}

/** `simulate` times the loop under some figures, quickly; `keyOf` is equal for accesses of one kind. */
export function fitLoop(
  measured: MeasuredLoop,
  keyOf: (op: Op) => string,
  simulate: (accesses: ReadonlyMap<number, AccessFigures>) => Body,
  machine: Machine,
): Map<number, AccessFigures> {
  const kinds = new Map<string, Kind>();
  for (const { op } of measured.stalls.values()) {
    if (!isFitted(op) || kinds.get(keyOf(op))?.ops.push(op)) continue;
    kinds.set(keyOf(op), { ops: [op], isLds: isLdsAccess(op), latency: op.cost.latency, conflicts: 1 });
  }
  const first = simulate(new Map());
  // The loop got at least the bandwidth that it used.
  const traffic = Math.min(1, (0.9 * measured.clocks) / (first.work.bandwidth || 1));
  const figures = (ofMemory = 1, ofLds = 1): Map<number, AccessFigures> =>
    new Map(
      [...kinds.values()].flatMap(({ ops, isLds, latency, conflicts }) => {
        const own: AccessFigures = isLds
          ? { conflicts: Math.max(1, conflicts * ofLds) }
          : {
              latency: Math.round(Math.min(MOST_LATENCY, Math.max(machine.l1Latency, latency * ofMemory))),
              traffic: traffic * Math.min(1, ofMemory),
            };
        return ops.map(({ line }) => [line, own] as const);
      }),
    );

  const awaited = awaitedIn(first.own);
  for (let round = 0; round < ROUNDS; round++) {
    const estimated = new Map(simulate(figures()).waits.map(({ line, clocks }) => [line, clocks]));
    const missing = ({ line }: Op): number =>
      machine.waves * ((measured.stalls.get(line)?.clocks ?? 0) - (estimated.get(line) ?? 0));
    const stalls = ({ line }: Op): boolean =>
      Math.max(measured.stalls.get(line)?.clocks ?? 0, estimated.get(line) ?? 0) > machine.issueClocks;
    const shortfalls = new Map<Kind, number>([...kinds.values()].map((kind) => [kind, 0]));
    const blame = (op: Op, clocks: number): void => {
      const kind = kinds.get(keyOf(op)) as Kind;
      shortfalls.set(kind, (shortfalls.get(kind) ?? 0) + clocks);
    };
    for (const [wait, all] of awaited) {
      const slow = all.filter((op) => isFitted(op) && !isLdsAccess(op));
      const blamed = slow.length > 0 ? slow : all.filter(isLdsAccess);
      for (const op of blamed) blame(op, missing(wait) / blamed.length);
    }
    for (const op of first.own.filter(isLdsAccess)) blame(op, missing(op));
    for (const [kind, clocks] of shortfalls) {
      const service = kind.ops.reduce((sum, { cost }) => sum + cost.service, 0);
      // Each wait that stalls for a kind lasts longer by all that its latency gains.
      const waits = [...awaited].filter(
        ([wait, ops]) => stalls(wait) && ops.some((op) => kind.ops.includes(op)),
      ).length;
      if (kind.isLds) kind.conflicts = Math.min(MOST_CONFLICTS, Math.max(1, kind.conflicts + clocks / service / 2));
      else kind.latency = Math.min(MOST_LATENCY, Math.max(machine.l1Latency, kind.latency + clocks / (waits || 1)));
    }
  }

  /** The factor at which the loop takes as long as measured, or the nearer end of its span. */
  const solve = (figuresAt: (factor: number) => Map<number, AccessFigures>): number => {
    let [low, high] = [1 / MOST_FACTOR, MOST_FACTOR];
    const error = (factor: number): number => simulate(figuresAt(factor)).clocks / measured.clocks - 1;
    let best = { factor: 1, error: error(1) };
    for (let step = 0, at = best; step < HALVINGS && Math.abs(best.error) > 0.005; step++) {
      if (at.error < 0) low = at.factor;
      else high = at.factor;
      const factor = Math.sqrt(low * high);
      at = { factor, error: error(factor) };
      if (Math.abs(at.error) < Math.abs(best.error) - 0.002) best = at;
    }
    return best.factor;
  };
  const ofMemory = solve((factor) => figures(factor));
  return figures(
    ofMemory,
    solve((factor) => figures(ofMemory, factor)),
  );
}

import { EdgeKind } from '@ms/dag';
import type { Mutation } from '@ms/scheduler';
import { fenceScope } from '@ms/targets';
import { settable } from './settable.js';

/** Options of {@link barrierLatency}, in cycles. */
export interface BarrierLatencyOptions {
  /** Added from a load to a later fence; by default 2000 under LLVM 22's rules, and the load's latency under 23's. */
  readonly fence?: number;
  /** Added from a barrier's signal to its wait; 16 by default. */
  readonly signalToWait?: number;
}

const BARRIER_START = /^S_BARRIER(?:_SIGNAL(?:_ISFIRST)?_(?:M0|IMM))?$/;

/** AMDGPU: lengthens the edges into fences and barrier waits, so that independent work is placed before them. */
export function barrierLatency(options: BarrierLatencyOptions = {}): Mutation {
  const toFence = settable<number>('fence-latency', options.fence, {
    description: 'Cycles added from a load to a later fence; -1 leaves it to the release of LLVM',
    default: -1,
    min: -1,
  });
  const toWait = settable<number>('barrier-signal-wait-latency', options.signalToWait, {
    description: "Cycles added from a barrier's signal to its wait",
    default: 16,
    min: 0,
  });
  return {
    apiVersion: 1,
    name: 'barrier-latency',
    options: { ...toFence.spec, ...toWait.spec },
    apply(graph) {
      const { code, dag, instrs } = graph;
      const added = toFence.in(graph) < 0 ? code.target.llvmRules.fenceLatency : toFence.in(graph);
      for (let node = 0; node < instrs.length; node++) {
        const instr = instrs[node];
        if (instr.opcode === 'ATOMIC_FENCE' && fenceScope(code, instr) !== undefined) {
          for (let edge = dag.firstPred(node); edge >= 0; edge = dag.nextPred(edge)) {
            const { mayLoad, mayStore, latency } = instrs[dag.from(edge)];
            if (dag.kind(edge) === EdgeKind.barrier && mayLoad && !mayStore)
              dag.setLatency(edge, dag.latency(edge) + (added === 'of-the-load' ? latency : added));
          }
        } else if (instr.opcode === 'S_BARRIER_WAIT') {
          for (let edge = dag.firstPred(node); edge >= 0; edge = dag.nextPred(edge)) {
            if (BARRIER_START.test(instrs[dag.from(edge)].opcode))
              dag.setLatency(edge, dag.latency(edge) + toWait.in(graph));
          }
        }
      }
    },
  };
}

import { EdgeKind } from '@ms/dag';
import type { Mutation } from '@ms/scheduler';
import type { Code, Instr } from '@ms/targets';

/** Options of {@link barrierLatency}, in cycles. */
export interface BarrierLatencyOptions {
  /** Added from a load to a later fence; 2000 by default. */
  readonly fence?: number;
  /** Added from a barrier's signal to its wait; 16 by default. */
  readonly signalToWait?: number;
}

/** A fence within one wave waits for nothing. In this order LLVM numbers those that the module does not mention. */
const WAVE_SCOPES = ['singlethread', 'wavefront', 'wavefront-one-as', 'singlethread-one-as'];

const BARRIER_START = /^S_BARRIER(?:_SIGNAL(?:_ISFIRST)?_(?:M0|IMM))?$/;

function waitsForMemory({ fn }: Code, fence: Instr): boolean {
  const scopes = [...new Set([...fn.syncScopes, ...WAVE_SCOPES])];
  return !WAVE_SCOPES.includes(scopes[fence.operands[1]?.value]);
}

/** AMDGPU: lengthens the edges into fences and barrier waits, so that independent work is placed before them. */
export function barrierLatency({ fence = 2000, signalToWait = 16 }: BarrierLatencyOptions = {}): Mutation {
  return {
    apiVersion: 1,
    name: 'barrier-latency',
    apply({ code, dag, instrs }) {
      for (let node = 0; node < instrs.length; node++) {
        const instr = instrs[node];
        if (instr.opcode === 'ATOMIC_FENCE' && waitsForMemory(code, instr)) {
          for (let edge = dag.firstPred(node); edge >= 0; edge = dag.nextPred(edge)) {
            const { mayLoad, mayStore } = instrs[dag.from(edge)];
            if (dag.kind(edge) === EdgeKind.barrier && mayLoad && !mayStore)
              dag.setLatency(edge, dag.latency(edge) + fence);
          }
        } else if (instr.opcode === 'S_BARRIER_WAIT') {
          for (let edge = dag.firstPred(node); edge >= 0; edge = dag.nextPred(edge)) {
            if (BARRIER_START.test(instrs[dag.from(edge)].opcode))
              dag.setLatency(edge, dag.latency(edge) + signalToWait);
          }
        }
      }
    },
  };
}

// Which counters an instruction raises, and with which others it ends in order. From LLVM's SIInsertWaitcnts, with its
// pull requests 179305 (a load into LDS raises only `vmcnt`), 178316 (`buffer_wbl2`) and 220694 (`buffer_inv`).
import type { GcnSubtarget } from '@ms/machine-model';
import { ACCESS_COUNTERS, Counter } from './counters.js';
import type { Opcode } from './opcode.js';

/** Accesses in one queue of one counter end in the order of their issue. Those in `any` keep no order. */
export enum Queue {
  none,
  any,
  main,
  gds,
  color,
  position,
  parameter,
}

/** By access counter. */
export type Queues = readonly Queue[];

const MESSAGES = /^s_(sendmsg|get_barrier_state|barrier_signal_isfirst)/;
const SAMPLES = /^image_(sample|gather|msaa|get_lod)/;

export const isWriteBack = ({ name }: Opcode): boolean => /^(buffer_wbl2|global_wb(inv)?)$/.test(name);

/** The path by which a result comes back from memory. Each writes its registers in order, at best. */
export const returnPathOf = ({ name }: Opcode): Counter =>
  name.startsWith('image_bvh') ? Counter.bvh : SAMPLES.test(name) ? Counter.sample : Counter.load;

function memoryCounter(opcode: Opcode, { generation, features }: GcnSubtarget): Counter | undefined {
  const { name, is, results } = opcode;
  const stores = generation >= 10 ? Counter.store : Counter.load;
  if (isWriteBack(opcode)) return stores;
  if (name === 'global_inv' || (name === 'buffer_inv' && features.has('gfx940-insts'))) return Counter.load;
  if (results === 0 && !is.stores) return undefined;
  if (results === 0 && !is.direct) return stores;
  return generation >= 12 ? returnPathOf(opcode) : Counter.load;
}

/** `target` is the first operand of an export. Undefined for an instruction that raises no counter. */
export function queuesOf(opcode: Opcode, subtarget: GcnSubtarget, target = ''): Queues | undefined {
  const { name, unit, is } = opcode;
  const { generation, features } = subtarget;
  const queues: Queue[] = new Array(ACCESS_COUNTERS).fill(Queue.none);
  const counter = is.vmem || is.direct ? memoryCounter(opcode, subtarget) : undefined;
  if (is.entry) {
    // A caller leaves anything under way, but for stores, which have no result.
    const all = generation >= 12 ? [Counter.scalar, Counter.sample, Counter.bvh] : [];
    for (const each of [Counter.load, Counter.lds, Counter.export, ...all]) queues[each] = Queue.any;
  } else if (counter !== undefined) {
    // Before gfx10, the counter that a flat access turns out not to need goes down early.
    const isEither = unit === 'flat' && !features.has('tgsplit');
    queues[counter] = isEither && generation < 10 ? Queue.any : Queue.main;
    if (isEither) queues[Counter.lds] = queues[counter];
  } else if (unit === 'lds' && name !== 'ds_nop') {
    queues[Counter.lds] = is.gds ? Queue.gds : Queue.main;
    if (is.gds) queues[Counter.export] = Queue.gds;
  } else if ((unit === 'smem' && !name.includes('prefetch')) || MESSAGES.test(name)) {
    queues[generation >= 12 ? Counter.scalar : Counter.lds] = Queue.any;
  } else if (unit === 'parameter') queues[Counter.export] = Queue.main;
  else if (unit === 'export') {
    queues[Counter.export] = /^pos/.test(target)
      ? Queue.position
      : /^param/.test(target)
        ? Queue.parameter
        : Queue.color;
  } else return undefined;
  return queues;
}

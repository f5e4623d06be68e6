// The rules of the access counters. A wait for N returns when at most N accesses are under way. So an access has surely
// ended if N or more that end after it were issued since. That number is a hazard's progress.
import type { GcnSubtarget } from '@ms/machine-model';
import { isWriteBack, Queue, returnPathOf } from '../isa/accesses.js';
import { ACCESS_COUNTERS, Counter, capacityOf } from '../isa/counters.js';
import { type Instruction, isWait, reads, writes } from '../isa/decode.js';
import type { Opcode } from '../isa/opcode.js';
import { EXEC, File, isVector, NO_REGISTERS, overlap, type Span } from '../isa/registers.js';
import { CLOSED, type Hazard, limitOn, NONE, type Rule, Source, TRACKING } from './rule.js';

export const WHOLE: readonly Span[] = [NO_REGISTERS];

type Meeting = (hazard: Hazard, instruction: Instruction, open: readonly Hazard[]) => boolean;

/** A rule for what must not happen while an access on one counter is under way. */
export interface WaitRow extends Pick<Rule, 'name' | 'reason' | 'source' | 'isReportedOnce' | 'isCuredAtBarrier'> {
  readonly counter: Counter;
  /** Asked only of instructions that raise the counter. */
  readonly opens: (access: Instruction) => readonly Span[];
  readonly meets: Meeting;
}

/** `callsDrain`: what is called keeps LLVM's convention, and waits for all but stores. */
export function waitRule(row: WaitRow, subtarget: GcnSubtarget, callsDrain: boolean): Rule {
  const { name, reason, source, isReportedOnce, isCuredAtBarrier, counter } = row;
  const capacity = capacityOf(counter, subtarget);
  const endsAtCalls = callsDrain && counter !== Counter.store;
  return {
    name,
    kind: 'wait',
    reason,
    source,
    isReportedOnce,
    isCuredAtBarrier,
    opens: (instruction) => (instruction.queues?.[counter] ? row.opens(instruction) : NONE),
    step({ first, progress }, instruction) {
      const { limits, queues, opcode } = instruction;
      if (limits !== undefined && limits[counter] <= progress) return CLOSED;
      if (queues === undefined) return endsAtCalls && opcode.is.call ? CLOSED : progress;
      const queue = queues[counter];
      if (queue <= Queue.any || queue !== first.queues?.[counter]) return progress;
      return progress + 1 < capacity ? progress + 1 : CLOSED;
    },
    meets: (hazard, instruction, open) =>
      row.meets(hazard, instruction, open) && limitOn(instruction, counter) > hazard.progress
        ? { counter, limit: hazard.progress }
        : undefined,
  };
}

/** 1 for the low half of its data, 2 for the high half, 3 for both. */
function halvesOf({ name, is }: Opcode): number {
  if (is.half && /format_(d16_)?xy/.test(name)) return 3;
  if (name.includes('d16_hi')) return 2;
  return is.half || (!is.loads && /_(b8|b16|byte|short)$/.test(name)) ? 1 : 3;
}

/** The operand whose data a store of 8 or 16 bits takes. */
const dataOf = ({ opcode, sources }: Instruction): Span | undefined =>
  sources.find(({ at }) => at === (opcode.unit === 'buffer' ? 0 : 1));

/** Whether two accesses write a register in the order of their issue. */
function writeInOrder(first: Opcode, second: Opcode, counter: Counter, { features }: GcnSubtarget): boolean {
  if (first.unit === 'lds') return second.unit === 'lds' && first.is.gds === second.is.gds;
  // What a flat access fetches from memory comes in order. What it fetches from LDS is on the other counter.
  if (!first.is.vmem || !second.is.vmem || counter === Counter.lds || second.unit === 'flat') return false;
  const path = returnPathOf(first);
  // There a sample may take the path of plain loads, which only the hardware knows.
  const isUncertain = path === Counter.sample && features.has('point-sample-accel');
  return path === returnPathOf(second) && features.has('vmem-write-vgpr-in-order') && !isUncertain;
}

/** A function returns by `s[30:31]`, with no result under way. */
const returns = ({ opcode, sources }: Instruction): boolean => opcode.is.jump && sources[0]?.first === File.s + 30;

function usesResult({ first, span }: Hazard, second: Instruction, counter: Counter, subtarget: GcnSubtarget): boolean {
  const { opcode } = second;
  const isRead = reads(second, span);
  if (!isRead && !writes(second, span)) return returns(second);
  if (second.queues === undefined) return true;
  const areApart = first.opcode.is.half && (halvesOf(first.opcode) & halvesOf(opcode)) === 0;
  if (!isRead) {
    const sharesPath = first.opcode.unit === 'lds' ? opcode.unit === 'lds' : opcode.is.vmem;
    return !writeInOrder(first.opcode, opcode, counter, subtarget) && !(areApart && sharesPath);
  }
  return !areApart || opcode.is.loads || second.sources.some((it) => it !== dataOf(second) && overlap(it, span));
}

const writesLds = ({ opcode: { unit, is } }: Instruction): boolean =>
  is.entry || is.call || (is.stores && (unit === 'lds' || unit === 'flat'));
const isLoadIntoLds = ({ opcode }: Instruction): boolean => opcode.is.direct && !opcode.name.includes('store');

/** The most accesses that `vmcnt` holds. */
const MOST_LOADS = 63;

/** The oldest load into LDS on any path. Its progress counts down, so that the oldest is what a join keeps. */
const OLDEST_LOAD: Rule = {
  ...TRACKING,
  opens: (instruction) => (isLoadIntoLds(instruction) ? [{ ...NO_REGISTERS, progress: MOST_LOADS }] : NONE),
  step: ({ progress }, { queues }) => Math.max(0, progress - (queues?.[Counter.load] ? 1 : 0)),
};

/** Open once anything can have been put in LDS. */
const LDS_FILLED: Rule = {
  ...TRACKING,
  opens(instruction, open) {
    if (writesLds(instruction)) return WHOLE;
    if (instruction.limits === undefined && instruction.queues === undefined) return NONE;
    const limit = Math.min(limitOn(instruction, Counter.load), MOST_LOADS);
    return open.some(({ rule, progress }) => rule === OLDEST_LOAD && limit <= MOST_LOADS - progress) ? WHOLE : NONE;
  },
  step: () => 0,
};

/**
 * A later trip of a loop may have filled LDS, but not for the first. Progress is 1 from a kernel's first load into LDS until
 * a wait for loads or a branch, which may be what keeps the first trip from reading.
 */
const FIRST_LOADS: Rule = {
  ...TRACKING,
  isOpenAtStart: true,
  opens: () => NONE,
  step({ progress }, instruction) {
    const isGuarded = limitOn(instruction, Counter.load) < MOST_LOADS || (progress > 0 && instruction.opcode.is.branch);
    return isGuarded || writesLds(instruction) ? CLOSED : Math.max(progress, Number(isLoadIntoLds(instruction)));
  },
};

const when =
  (holds: (opcode: Opcode) => boolean) =>
  ({ opcode }: Instruction): readonly Span[] =>
    holds(opcode) ? WHOLE : NONE;

/** The rows of one processor. */
export function waitRows(subtarget: GcnSubtarget, mayReplay: boolean): WaitRow[] {
  const { generation, features } = subtarget;
  const counters = Array.from({ length: ACCESS_COUNTERS }, (_, counter): Counter => counter).filter(
    (it) => generation >= 12 || it === Counter.load || it === Counter.lds || it === Counter.export,
  );
  const rows: (WaitRow | false)[] = [
    ...counters.map(
      (counter): WaitRow => ({
        name: 'result',
        reason: 'may still be under way',
        source: Source.waits,
        counter,
        opens: ({ opcode, results }) => (counter === Counter.export && opcode.is.gds ? NONE : results),
        meets: (hazard, second) => usesResult(hazard, second, counter, subtarget),
      }),
    ),
    {
      name: 'export-source',
      reason: 'may not have read it yet',
      source: Source.waits,
      counter: Counter.export,
      opens: ({ opcode, sources }) =>
        opcode.unit === 'export' || opcode.is.gds ? [...sources.filter(isVector), EXEC] : NONE,
      meets: ({ span }, second) => writes(second, span) || returns(second),
    },
    {
      name: 'write-back',
      reason: 'may not have written the cache back yet',
      source: Source.pull(178316),
      counter: generation >= 10 ? Counter.store : Counter.load,
      opens: when(isWriteBack),
      meets: (_, { opcode: { is } }) => (is.vmem && is.stores && !is.direct) || is.barrier,
    },
    {
      name: 'invalidate',
      reason: 'may still fill the cache with old data',
      source: Source.waits,
      counter: Counter.load,
      opens: when(({ is, results }) => is.vmem && results > 0),
      meets: (_, { opcode }) => /^buffer_(wbinvl1|gl[01]_inv)/.test(opcode.name),
    },
    generation < 11 && {
      name: 'geometry-done',
      reason: 'must have ended when a geometry shader says that it is done',
      source: Source.waits,
      counter: Counter.load,
      opens: () => WHOLE,
      meets: (_, { opcode, operands }) => opcode.name.startsWith('s_sendmsg') && operands.includes('msg_gs_done'),
    },
    {
      name: 'ordered-gds',
      reason: 'must end before anything else starts',
      source: Source.waits,
      counter: Counter.lds,
      opens: when(({ name }) => /^ds_(gws_|ordered_count|\w+_gs_reg)/.test(name)),
      meets: (_, second) => !isWait(second),
    },
    {
      name: 'lds-data',
      reason: 'may still be under way, and nothing else can have filled LDS',
      source: Source.waits,
      isReportedOnce: true,
      isCuredAtBarrier: true,
      counter: Counter.load,
      opens: (access) => (isLoadIntoLds(access) ? WHOLE : NONE),
      meets: (_, { opcode }, open) =>
        opcode.unit === 'lds' &&
        opcode.is.loads &&
        (!open.some(({ rule }) => rule === LDS_FILLED) ||
          open.some(({ rule, progress }) => rule === FIRST_LOADS && progress > 0)),
    },
    ...(mayReplay && generation < 10 && !features.has('back-off-barrier') ? counters : []).map(
      (counter): WaitRow => ({
        name: 'barrier',
        reason: 'may still fault, and with XNACK on this processor cannot leave a barrier to retry it',
        source: Source.waits,
        counter,
        opens: () => WHOLE,
        meets: (_, { opcode }) => opcode.is.barrier,
      }),
    ),
  ];
  return rows.filter((row) => row !== false);
}

export function waitRules(subtarget: GcnSubtarget, mayReplay: boolean, callsDrain: boolean): Rule[] {
  return [
    ...waitRows(subtarget, mayReplay).map((row) => waitRule(row, subtarget, callsDrain)),
    OLDEST_LOAD,
    LDS_FILLED,
    FIRST_LOADS,
  ];
}

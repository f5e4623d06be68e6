// A block of assembly as it is reordered: its instructions without waits and wait states, and what those waits ended.
import {
  Counter,
  capacityOf,
  type Effectful,
  effectsOf,
  type Instruction,
  mayRelyOn,
  Queue,
  type Span,
  type Subject,
} from '@ms/assembly/internal';

/** The counters of gfx9 that a block without exports raises. */
export const COUNTERS = [Counter.load, Counter.lds] as const;

/** What must have ended on one counter before an instruction runs. */
export interface Need {
  readonly counter: Counter;
  /** Accesses of the block, by index. */
  readonly accesses: readonly number[];
  /** How many of those from before the block may be left; `Infinity` for any. */
  readonly earlier: number;
  /** Some of them end in no order, so that only a wait for 0 will do. */
  readonly drains: boolean;
}

export interface Item extends Effectful {
  /** Its place among the items of the block as it was written. */
  readonly index: number;
  /** With the registers that it was written with. Those of `instruction` are its present ones, but its text is this one's. */
  readonly written: Instruction;
  readonly reads: readonly Span[];
  readonly needs: readonly Need[];
}

export interface Body {
  readonly block: number;
  readonly items: readonly Item[];
  /** What had ended at the end of the block. Other blocks' waits count on it. */
  readonly atEnd: readonly Need[];
}

export const queueOf = ({ instruction }: Effectful, counter: Counter): Queue =>
  instruction.queues?.[counter] ?? Queue.none;

/** What may be under way on one counter at the start of a block, on any path. */
interface Entering {
  /** How many accesses that end in order. */
  readonly ordered: number;
  readonly hasUnordered: boolean;
}

function enteringOf({ flow, fn }: Subject, counter: Counter): Entering[] {
  const capacity = capacityOf(counter, fn.subtarget);
  const all: Entering[] = [{ ordered: 0, hasUnordered: flow.entry !== undefined }];
  const work = new Set([0]);
  for (const block of work) {
    work.delete(block);
    let { ordered, hasUnordered } = all[block];
    for (const { limits, queues } of flow.blocks[block]) {
      ordered = Math.min(capacity, limits?.[counter] ?? capacity, ordered + Number(queues?.[counter] === Queue.main));
      hasUnordered = limits?.[counter] !== 0 && (hasUnordered || queues?.[counter] === Queue.any);
    }
    for (const next of flow.successors[block]) {
      const known: Entering | undefined = all[next];
      if (known && known.ordered >= ordered && (known.hasUnordered || !hasUnordered)) continue;
      all[next] = {
        ordered: Math.max(ordered, known?.ordered ?? 0),
        hasUnordered: hasUnordered || !!known?.hasUnordered,
      };
      work.add(next);
    }
  }
  return all;
}

const withEffects = (instruction: Instruction): Effectful => ({ instruction, effects: effectsOf(instruction) });

/** What the blocks of a function share, for one counter. */
interface Counted {
  readonly counter: Counter;
  readonly capacity: number;
  /** By block. */
  readonly entering: readonly Entering[];
  /** One access of each kind that the function has. Any may be under way at the start of a block. */
  readonly kinds: readonly Effectful[];
}

const counted = new WeakMap<Subject, Counted[]>();

function countedIn(subject: Subject): Counted[] {
  const keyOf = ({ instruction, effects }: Effectful): string => `${instruction.opcode.id} ${effects.synchronizes}`;
  const all =
    counted.get(subject) ??
    COUNTERS.map((counter) => {
      const accesses = subject.flow.blocks.flat().filter(({ queues }) => queues?.[counter]);
      const kinds = [...new Map(accesses.map(withEffects).map((it) => [keyOf(it), it])).values()];
      const capacity = capacityOf(counter, subject.fn.subtarget);
      return { counter, capacity, entering: enteringOf(subject, counter), kinds };
    });
  counted.set(subject, all);
  return all;
}

/** Follows one counter through the block as it was written. */
class Ledger {
  private readonly pending: Item[] = [];
  private readonly ended: Item[] = [];
  private issued = 0;
  private earlier = Infinity;
  private hasDrained = false;

  constructor(
    private readonly counted: Counted,
    private readonly block: number,
  ) {}

  wait(limit: number): void {
    this.earlier = Math.min(this.earlier, Math.max(0, limit - this.issued));
    this.hasDrained ||= limit === 0;
    const ordered = this.pending.filter((it) => queueOf(it, this.counted.counter) === Queue.main);
    for (const item of limit === 0 ? [...this.pending] : ordered.slice(0, Math.max(0, ordered.length - limit)))
      this.ended.push(...this.pending.splice(this.pending.indexOf(item), 1));
  }

  issue(item: Item): void {
    const queue = queueOf(item, this.counted.counter);
    if (queue !== Queue.none) this.pending.push(item);
    if (queue !== Queue.main) return;
    this.issued++;
    this.wait(this.counted.capacity);
  }

  /** For an instruction, or else for the end of the block. */
  need(later?: Effectful): Need[] {
    const { counter, entering } = this.counted;
    const { ordered, hasUnordered } = entering[this.block];
    const matters = (access: Effectful): boolean => later === undefined || mayRelyOn(later, access);
    const accesses = this.ended.filter(matters);
    const isUnordered = (access: Effectful): boolean => queueOf(access, counter) === Queue.any;
    const kinds = this.counted.kinds.filter(matters);
    const earlier = this.earlier < ordered && kinds.some((it) => !isUnordered(it)) ? this.earlier : Infinity;
    const drains = accesses.some(isUnordered) || (this.hasDrained && hasUnordered && kinds.some(isUnordered));
    const isEmpty = accesses.length === 0 && earlier === Infinity && !drains;
    return isEmpty ? [] : [{ counter, accesses: accesses.map(({ index }) => index), earlier, drains }];
  }
}

/** Undefined if the block holds something that nothing may cross, but for its last. */
export function bodyOf(subject: Subject, block: number): Body | undefined {
  const ledgers = countedIn(subject).map((each) => new Ledger(each, block));
  const items: Item[] = [];
  for (const each of subject.flow.blocks[block].map(withEffects)) {
    const { instruction, effects } = each;
    if (effects.role === 'fixed' && !instruction.opcode.is.branch && !instruction.opcode.is.end) return undefined;
    if (effects.role === 'padding') {
      for (const [at, counter] of COUNTERS.entries()) ledgers[at].wait(instruction.limits?.[counter] ?? Infinity);
      continue;
    }
    const { sources, results } = instruction;
    const item: Item = {
      ...each,
      index: items.length,
      reads: [...sources, ...effects.hidden, ...(effects.keepsResult ? results : [])],
      written: instruction,
      needs: ledgers.flatMap((ledger) => ledger.need(each)),
    };
    items.push(item);
    for (const ledger of ledgers) ledger.issue(item);
  }
  return { block, items, atEnd: ledgers.flatMap((ledger) => ledger.need()) };
}

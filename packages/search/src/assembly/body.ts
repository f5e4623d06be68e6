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

const withEffects = (instruction: Instruction): Effectful => ({ instruction, effects: effectsOf(instruction) });

/** What may be under way on one counter at the start of a block, on any path. */
interface Entering {
  /** How many accesses that end in order. */
  readonly ordered: number;
  /** One access of each kind. */
  readonly kinds: ReadonlyMap<string, Effectful>;
}

/** By block. */
function enteringOf({ flow, fn }: Subject, counter: Counter): Entering[] {
  const capacity = capacityOf(counter, fn.subtarget);
  const all: Entering[] = [{ ordered: 0, kinds: new Map(flow.entry && [['caller', withEffects(flow.entry)]]) }];
  const accesses = flow.blocks.map((block) =>
    block.filter(({ limits, queues }) => limits || queues?.[counter]).map(withEffects),
  );
  const work = new Set([0]);
  for (const block of work) {
    work.delete(block);
    let { ordered } = all[block];
    const kinds = new Map(all[block].kinds);
    for (const each of accesses[block]) {
      const { limits, opcode } = each.instruction;
      ordered = Math.min(
        capacity,
        limits?.[counter] ?? capacity,
        ordered + Number(queueOf(each, counter) === Queue.main),
      );
      if (limits?.[counter] === 0) kinds.clear();
      if (queueOf(each, counter) !== Queue.none) kinds.set(`${opcode.id} ${each.effects.synchronizes}`, each);
    }
    for (const next of flow.successors[block]) {
      const known: Entering | undefined = all[next];
      const joined = {
        ordered: Math.max(ordered, known?.ordered ?? 0),
        kinds: new Map([...(known?.kinds ?? []), ...kinds]),
      };
      if (joined.ordered === known?.ordered && joined.kinds.size === known.kinds.size) continue;
      all[next] = joined;
      work.add(next);
    }
  }
  return all;
}

/** By counter, and then by block. */
const enterings = new WeakMap<Subject, Entering[][]>();

/** Follows one counter through the block as it was written. */
class Ledger {
  private readonly pending: Item[] = [];
  private readonly ended: Item[] = [];
  private issued = 0;
  private earlier = Infinity;
  private hasDrained = false;

  constructor(
    private readonly counter: Counter,
    private readonly capacity: number,
    private readonly entering: Entering,
  ) {}

  wait(limit: number): void {
    this.earlier = Math.min(this.earlier, Math.max(0, limit - this.issued));
    this.hasDrained ||= limit === 0;
    const ordered = this.pending.filter((it) => queueOf(it, this.counter) === Queue.main);
    for (const item of limit === 0 ? [...this.pending] : ordered.slice(0, Math.max(0, ordered.length - limit)))
      this.ended.push(...this.pending.splice(this.pending.indexOf(item), 1));
  }

  issue(item: Item): void {
    const queue = queueOf(item, this.counter);
    if (queue !== Queue.none) this.pending.push(item);
    if (queue !== Queue.main) return;
    this.issued++;
    this.wait(this.capacity);
  }

  /** For an instruction, or else for the end of the block. */
  need(later?: Effectful): Need[] {
    const { counter, entering } = this;
    const matters = (access: Effectful): boolean => later === undefined || mayRelyOn(later, access);
    const accesses = this.ended.filter(matters);
    const isUnordered = (access: Effectful): boolean => queueOf(access, counter) === Queue.any;
    const kinds = [...entering.kinds.values()].filter(matters);
    const earlier = this.earlier < entering.ordered && kinds.some((it) => !isUnordered(it)) ? this.earlier : Infinity;
    const drains = accesses.some(isUnordered) || (this.hasDrained && kinds.some(isUnordered));
    const isEmpty = accesses.length === 0 && earlier === Infinity && !drains;
    return isEmpty ? [] : [{ counter, accesses: accesses.map(({ index }) => index), earlier, drains }];
  }
}

/** Undefined if the block holds something that nothing may cross, but for its last. */
export function bodyOf(subject: Subject, block: number): Body | undefined {
  const entering = enterings.get(subject) ?? COUNTERS.map((counter) => enteringOf(subject, counter));
  enterings.set(subject, entering);
  const ledgers = COUNTERS.map(
    (counter, at) => new Ledger(counter, capacityOf(counter, subject.fn.subtarget), entering[at][block]),
  );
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

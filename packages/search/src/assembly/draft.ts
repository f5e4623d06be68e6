// One function whose blocks are being reordered, and the text that a choice of orders gives.
import { type ReadOptions, readAssembly, repairAssembly } from '@ms/assembly';
import { type Subject, subjectsOf } from '@ms/assembly/internal';
import type { Random } from '../random.js';
import { type Body, bodyOf, type Item } from './body.js';
import { liveAfter } from './liveness.js';
import { type Pool, renamed } from './rename.js';
import { declareRegisters, isRewritable, ownRegisters, registersUsed, rewriteBlock } from './rewrite.js';
import { withWaits } from './waits.js';

/** The blocks that are not as they were written. */
export type Orders = ReadonlyMap<Body, readonly Item[]>;

/** The graph of a longer block takes too long. */
const LONGEST_BLOCK = 4000;

export class Draft {
  readonly subject: Subject;
  private readonly lines: readonly string[];
  private readonly live: readonly (ReadonlySet<number> | undefined)[];
  private readonly bodies = new Map<number, Body | undefined>();

  /** `reading` names one function. */
  constructor(
    private readonly text: string,
    private readonly reading: ReadOptions,
  ) {
    [this.subject] = subjectsOf(readAssembly(text, reading).functions, reading.file ?? '<assembly>');
    this.lines = text.split(/\r\n?|\n/);
    this.live = liveAfter(this.subject);
  }

  /** Undefined for a block that must stay as it is. */
  body(block: number): Body | undefined {
    if (this.bodies.has(block)) return this.bodies.get(block);
    const own = this.subject.fn.blocks[block];
    const body = own.statements.length <= LONGEST_BLOCK && isRewritable(this.lines, own) && bodyOf(this.subject, block);
    return this.bodies.set(block, body && body.items.length > 2 ? body : undefined).get(block);
  }

  rename({ block }: Body, order: readonly Item[], pool: Pool, random: Random): readonly Item[] {
    // Whatever calls a function or surrounds a snippet may hold a value in any register.
    const live = this.subject.fn.descriptor && this.live[block];
    return live ? renamed(order, live, pool, random) : order;
  }

  /** The whole file, with safe waits. */
  write(orders: Orders): string {
    const { fn } = this.subject;
    const lines: (string | undefined)[] = [...this.lines];
    for (const [body, order] of orders) rewriteBlock(lines, fn.blocks[body.block], withWaits(order, body, fn));
    const own = ownRegisters(this.subject);
    const { vgprs } = registersUsed([...orders.values()].flat().flatMap(({ writes }) => writes));
    if (vgprs > own.vgprs) declareRegisters(lines, fn, { ...own, vgprs });
    const text = lines.filter((line) => line !== undefined).join('\n');
    return repairAssembly(this.text.includes('\r\n') ? text.replaceAll('\n', '\r\n') : text, this.reading).text;
  }
}

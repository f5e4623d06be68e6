// One function whose blocks are being reordered, and the text that a choice of orders gives.
import { type Assembly, type ReadOptions, readAssembly, repairAssembly } from '@ms/assembly';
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

/** A file as it was read, which the drafts of its functions share. */
interface Read {
  readonly assembly: Assembly;
  readonly lines: readonly string[];
  readonly subjects: readonly Subject[];
}

function read(text: string, reading: ReadOptions): Read {
  const assembly = readAssembly(text, reading);
  const subjects = subjectsOf(assembly.functions, reading.file ?? '<assembly>');
  return { assembly, lines: text.split(/\r\n?|\n/), subjects };
}

export class Draft {
  readonly assembly: Assembly;
  readonly lines: readonly string[];
  readonly subject: Subject;
  private live: readonly (ReadonlySet<number> | undefined)[] | undefined;
  private readonly bodies = new Map<number, Body | undefined>();

  /** Of the first function that `reading` leaves. */
  constructor(
    readonly text: string,
    readonly reading: ReadOptions,
    { assembly, lines, subjects }: Read = read(text, reading),
  ) {
    [this.assembly, this.lines, this.subject] = [assembly, lines, subjects[0]];
  }

  /** One for each function. */
  static all(text: string, reading: ReadOptions): Draft[] {
    const file = read(text, reading);
    return file.subjects.map((subject) => new Draft(text, reading, { ...file, subjects: [subject] }));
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
    this.live ??= liveAfter(this.subject);
    const live = this.subject.fn.descriptor && this.live[block];
    return live ? renamed(order, live, pool, random) : order;
  }

  /** The whole file, with safe waits. */
  write(orders: Orders): string {
    const lines = [...this.lines];
    this.edit(lines, orders);
    return this.repaired(lines);
  }

  /** Changes the lines of the file in place, and keeps their number. */
  edit(lines: (string | undefined)[], orders: Orders): void {
    const { fn } = this.subject;
    for (const [body, order] of orders) rewriteBlock(lines, fn.blocks[body.block], withWaits(order, body, fn));
    const own = ownRegisters(this.subject);
    const { vgprs } = registersUsed([...orders.values()].flat().flatMap(({ instruction }) => instruction.results));
    if (vgprs > own.vgprs) declareRegisters(lines, fn, { ...own, vgprs });
  }

  /** The file that changed lines make. */
  repaired(lines: readonly (string | undefined)[]): string {
    const text = lines.filter((line) => line !== undefined).join('\n');
    return repairAssembly(this.text.includes('\r\n') ? text.replaceAll('\n', '\r\n') : text, this.reading).text;
  }
}

/** What stands in the way of any change to a function. */
export function obstacleIn({ subject: { fn, flow, unjudged } }: Draft): string | undefined {
  if (!fn.subtarget.hasUnifiedRegisterFile)
    return `assembly is reordered for gfx90a, gfx942 and gfx950, not ${fn.subtarget.cpu}`;
  if (fn.isBareLoop) return 'it has no end and no branch back';
  if (unjudged.length > 0) return `on line ${unjudged[0].line}, ${unjudged[0].message}`;
  const call = flow.blocks.flat().find(({ opcode }) => opcode.is.call);
  return call && `what it calls on line ${call.statement.line} may use any register`;
}

/** Code that adds a number to its own address may reach across any function, so none may change its length. */
export function addressTakenIn(text: string, reading: ReadOptions): number | undefined {
  const blocks = readAssembly(text, { ...reading, function: undefined }).functions.flatMap((fn) => fn.blocks);
  return blocks.flatMap(({ statements }) =>
    statements.filter(
      ({ mnemonic }, at) => mnemonic.startsWith('s_getpc') && !/@|\.L/.test(statements[at + 1]?.operands ?? ''),
    ),
  )[0]?.line;
}

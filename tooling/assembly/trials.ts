// Seeded changes to the first function of a file: legal ones, which the proof must pass, and faults, which it must find.
import { proveAssembly, readAssembly, repairAssembly } from '@ms/assembly';
import { type Instruction, isVector, nameOf, reads, replaceRegisters } from '@ms/assembly/internal';
import { Draft, graphOf, headsOf, isRotatable, poolOf, Random, rotated } from '@ms/search/internal';
import { oracleFor } from './oracle.js';

/** A shorter block may have no other order. */
const SHORTEST = 12;
const HEADS = 3;
const LABEL = '.Lrotated';

/** Gives one or two blocks any order that their graphs allow, with other registers before and after. */
export function rescheduled(draft: Draft, seed: number): string {
  const random = new Random(seed);
  const { blocks } = draft.subject.flow;
  const pool = poolOf(draft.subject, 1);
  // Where arguments are preloaded, the first block must stay.
  const first = Number(Boolean(draft.subject.fn.descriptor?.get('user_sgpr_kernarg_preload_length')));
  // The trips before and after a rotated loop must keep their registers, and stay apart from the code around them.
  const loop = blocks.findIndex(([{ statement }]) => statement.labels.some(({ name }) => name === LABEL));
  const isFree = (at: number): boolean => at >= first && (loop < 0 || at === loop);
  const all = blocks.flatMap((block, at) => (isFree(at) && block.length >= SHORTEST && draft.body(at)) || []);
  const bodies = [...new Set([0, 1].map(() => all[random.below(all.length)]))];
  const orders = bodies.map((body) => {
    const items = draft.rename(body, body.items, pool, random);
    const ranks = items.map((_, place) => place + random.below(1 << random.below(10)));
    graphOf(items, body, random.below(3)).forEach((edges, from) => {
      for (const to of edges.keys()) ranks[to] = Math.max(ranks[to], ranks[from] + 1);
    });
    const order = [...items.keys()].sort((a, b) => ranks[a] - ranks[b]).map((place) => items[place]);
    return [body, draft.rename(body, order, pool, random)] as const;
  });
  return draft.write(new Map(orders));
}

/** The text as it is, and with its first loop that can be rotated cut at each of a few places. */
export function rotations(text: string): Draft[] {
  const reading = { function: readAssembly(text).functions[0].name };
  const draft = new Draft(text, reading);
  const body = draft.subject.flow.blocks.flatMap((_, at) => draft.body(at) ?? []).find((it) => isRotatable(draft, it));
  const texts = body ? headsOf(body.items, body, HEADS).map((it) => rotated(draft, body, body.items, it, LABEL)) : [];
  return [draft, ...texts.map((each) => new Draft(each, reading))];
}

/** Why the proof refused each of the legal changes that it did. */
export function refusals(text: string, count: number): string[] {
  const drafts = rotations(text);
  return Array.from({ length: count }, (_, seed) =>
    proveAssembly(text, rescheduled(seed % 2 ? drafts[0] : drafts[(seed / 2) % drafts.length], seed))
      .differences.slice(0, 1)
      .map(({ message }) => `seed ${seed}: ${message}`),
  ).flat();
}

type Plant = (lines: string[], block: readonly Instruction[], at: number, random: Random) => unknown;

const moveBefore = (lines: string[], moved: Instruction, other: Instruction): unknown =>
  lines.splice(other.statement.line - 1, 0, ...lines.splice(moved.statement.line - 1, 1));

/** Each is tried at an instruction, and says whether it found something to break there. */
const FAULTS: Readonly<Record<string, Plant>> = {
  dependence(lines, block, at) {
    const writer = block.slice(0, at).findLast(({ results }) => results.some((span) => reads(block[at], span)));
    return writer && !block[at].opcode.is.branch && moveBefore(lines, block[at], writer);
  },
  register(lines, block, at, random) {
    const { line, mnemonic, operands } = block[at].statement;
    let countdown = random.below(3);
    const changed = replaceRegisters(operands, (span) =>
      nameOf(isVector(span) && countdown-- === 0 ? { ...span, first: span.first ^ (2 << random.below(3)) } : span),
    );
    return changed !== operands && lines.splice(line - 1, 1, `\t${mnemonic} ${changed}`);
  },
  order(lines, block, at) {
    const store = block.slice(0, at).findLast(({ opcode: { is } }) => is.stores || is.barrier);
    return store && (block[at].opcode.is.loads || block[at].opcode.is.stores) && moveBefore(lines, block[at], store);
  },
  wait(lines, block, at, random) {
    const wait = block[at].opcode.is.barrier && block.slice(0, at).findLast(({ limits }) => limits);
    if (!wait) return false;
    const weaker = wait.operands.replace(/\d+/g, (limit) => `${Math.min(15, Number(limit) + 1 + random.below(3))}`);
    return lines.splice(wait.statement.line - 1, 1, `\ts_waitcnt ${weaker}`);
  },
};

export interface Planted {
  readonly kind: string;
  readonly seed: number;
  /** By the oracle. */
  readonly changes: boolean;
  readonly isFound: boolean;
}

const TRIES = 5000;

/** Each fault is repaired first, so that the check of waits alone cannot be what finds it. */
export function plantFaults(text: string, count: number): Planted[] {
  // A fault in a rotated loop is held against the text before its rotation.
  const hosts = rotations(text).map((draft) => ({
    draft,
    places: draft.subject.flow.blocks.flatMap((block) => block.map((_, at) => [block, at] as const)),
    differs: oracleFor(draft.text),
  }));
  const kinds = Object.keys(FAULTS);
  return Array.from({ length: count }, (_, seed): Planted[] => {
    const { draft, places, differs } = hosts[Math.floor(seed / kinds.length) % hosts.length];
    const [random, kind, lines] = [new Random(seed), kinds[seed % kinds.length], [...draft.lines]];
    for (let tries = 0; !FAULTS[kind](lines, ...places[random.below(places.length)], random); tries++)
      if (tries === TRIES) return [];
    const faulty = repairAssembly(lines.join('\n')).text;
    return [{ kind, seed, changes: differs(faulty), isFound: proveAssembly(text, faulty).differences.length > 0 }];
  }).flat();
}

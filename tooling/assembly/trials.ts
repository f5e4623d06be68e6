// Seeded changes to the first function of a file: legal ones, which the proof must pass, and faults, which it must find.
import { proveAssembly, readAssembly, repairAssembly } from '@ms/assembly';
import { type Instruction, isVector, nameOf, reads, replaceRegisters, subjectsOf } from '@ms/assembly/internal';
import { Draft, graphOf, poolOf, Random } from '@ms/search/internal';
import { oracleFor } from './oracle.js';

/** A shorter block may have no other order. */
const SHORTEST = 12;

/** Gives one or two blocks any order that their graphs allow, with other registers before and after. */
export function rescheduled(draft: Draft, seed: number): string {
  const random = new Random(seed);
  const { blocks } = draft.subject.flow;
  const pool = poolOf(draft.subject, 1);
  // Where arguments are preloaded, the first block must stay.
  const first = Number(Boolean(draft.subject.fn.descriptor?.get('user_sgpr_kernarg_preload_length')));
  const all = blocks.flatMap((block, at) => (at >= first && block.length >= SHORTEST && draft.body(at)) || []);
  const bodies = [...new Set([0, 1].map(() => all[random.below(all.length)]))];
  const orders = bodies.map((body) => {
    const items = draft.rename(body, body.items, pool, random);
    const ranks = items.map((_, place) => place + random.below(1 << random.below(10)));
    graphOf(items, body).forEach((edges, from) => {
      for (const to of edges.keys()) ranks[to] = Math.max(ranks[to], ranks[from] + 1);
    });
    const order = [...items.keys()].sort((a, b) => ranks[a] - ranks[b]).map((place) => items[place]);
    return [body, draft.rename(body, order, pool, random)] as const;
  });
  return draft.write(new Map(orders));
}

/** Why the proof refused each of the legal changes that it did. */
export function refusals(text: string, count: number): string[] {
  const draft = new Draft(text, { function: readAssembly(text).functions[0].name });
  return Array.from({ length: count }, (_, seed) =>
    proveAssembly(text, rescheduled(draft, seed))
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
  const [{ flow }] = subjectsOf(readAssembly(text).functions, '');
  const places = flow.blocks.flatMap((block) => block.map((_, at) => [block, at] as const));
  const differs = oracleFor(text);
  const kinds = Object.keys(FAULTS);
  return Array.from({ length: count }, (_, seed): Planted[] => {
    const [random, kind, lines] = [new Random(seed), kinds[seed % kinds.length], text.split('\n')];
    for (let tries = 0; !FAULTS[kind](lines, ...places[random.below(places.length)], random); tries++)
      if (tries === TRIES) return [];
    const faulty = repairAssembly(lines.join('\n')).text;
    return [{ kind, seed, changes: differs(faulty), isFound: proveAssembly(text, faulty).differences.length > 0 }];
  }).flat();
}

// Tells whether two versions of a function differ by running both on digests, along a few random paths. It is slow and
// sees only those paths, but has none of the proof's reasoning, and of its tables only the operands and the counters.
import { createHash } from 'node:crypto';
import { readAssembly } from '@ms/assembly';
import { Counter, type Instruction, Queue, replaceRegisters, type Span, subjectsOf } from '@ms/assembly/internal';
import { Random } from '@ms/search/internal';

const PATHS = 4;
const VISITS = 3;
/** A full counter lets no more start. */
const CAPACITIES = new Map([
  [Counter.load, 63],
  [Counter.lds, 15],
]);

const digest = (text: string): string => createHash('md5').update(text).digest('base64');
const registersOf = (spans: readonly Span[]): number[] =>
  spans.flatMap(({ first, count }) => Array.from({ length: count }, (_, at) => first + at));

class Wave {
  /** What it computed, and what was under way at each barrier. */
  readonly events: string[] = [];
  readonly underWay = new Set<string>();
  private readonly registers = new Map<number, string>();
  private readonly memory = { lds: '', global: '' };
  private readonly queues = new Map([...CAPACITIES.keys()].map((counter) => [counter, [] as string[]]));

  run({ opcode: { name, unit, is }, operands, sources, results, limits, queues }: Instruction): void {
    for (const [counter, queue] of this.queues) queue.splice(0, queue.length - (limits?.[counter] ?? Infinity));
    if (limits || name === 's_nop') return;
    const { memory } = this;
    const space = unit === 'lds' ? 'lds' : 'global';
    const values = registersOf(sources).map((register) => this.registers.get(register) ?? register);
    const seen = is.barrier ? memory.lds + memory.global : is.loads || is.stores ? memory[space] : '';
    const value = digest(
      `${name} ${replaceRegisters(operands, () => '')} ${values} ${seen} ${is.direct ? memory.lds : ''}`,
    );
    this.events.push(value);
    for (const [at, register] of registersOf(results).entries()) this.registers.set(register, `${value}${at}`);
    if (is.stores) memory[is.direct ? 'lds' : space] = value;
    if (is.barrier) {
      [memory.lds, memory.global] = [value, value];
      for (const access of [...this.queues.values()].flat()) if (access) this.underWay.add(`${value} ${access}`);
    }
    for (const [counter, queue] of this.queues) {
      if (queues?.[counter] === Queue.main) queue.push(is.loads || is.stores ? value : '');
      queue.splice(0, queue.length - Number(CAPACITIES.get(counter)));
    }
  }
}

function walk(text: string): Wave[] {
  const [{ flow }] = subjectsOf(readAssembly(text).functions, '');
  return Array.from({ length: PATHS }, (_, seed) => {
    const [wave, random] = [new Wave(), new Random(seed)];
    const visits = flow.blocks.map(() => 0);
    for (let block: number | undefined = 0; block !== undefined; ) {
      visits[block]++;
      for (const instruction of flow.blocks[block]) wave.run(instruction);
      const open: number[] = flow.successors[block].filter((next) => visits[next] < VISITS);
      // The first path stays in each loop for as long as it may.
      const back: number | undefined = open.find((next) => next <= Number(block));
      block = seed === 0 ? (back ?? open[0]) : open[random.below(open.length)];
    }
    return wave;
  });
}

/** A test of whether a version computes something else than `before`, or has more under way at a barrier. */
export function oracleFor(before: string): (after: string) => boolean {
  const expected = walk(before).map(({ events, underWay }) => ({ events: events.sort().join(), underWay }));
  return (after) =>
    walk(after).some(
      ({ events, underWay }, path) =>
        events.sort().join() !== expected[path].events || [...underWay].some((it) => !expected[path].underWay.has(it)),
    );
}

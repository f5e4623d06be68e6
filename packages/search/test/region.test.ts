import { fitsWithin, largerOf, registers, UNLIMITED } from '@ms/regpressure/internal';
import { Need, Pipe, SoloClock, Trait } from '@ms/timing/internal';
import { describe, expect, test } from 'vitest';
import { Network } from '../src/function/min-cut.js';
import { Random } from '../src/random.js';
import { Annealer } from '../src/region/anneal.js';
import { lengthBound, marginsOf } from '../src/region/bounds.js';
import { gpuTimeModel } from '../src/region/clock.js';
import { solveExactly } from '../src/region/exact.js';
import { Profile } from '../src/region/profile.js';
import { Sequence } from '../src/region/sequence.js';
import { legalOrders, pressures, problemOf, randomNodes } from './problems.js';

const seeds = (count) => [...Array(count).keys()];
const inputOrder = (nodes) => Int32Array.from(nodes.keys());
const lengthOf = (problem, order) => new Annealer(problem, gpuTimeModel(problem), new Random(0)).evaluate(order).length;
const isLegal = (nodes, order) =>
  new Set(order).size === nodes.length &&
  nodes.every(({ after, reads }, node) =>
    [...after, ...reads].every((pred) => order.indexOf(pred) < order.indexOf(node)),
  );

describe('timing, by hand', () => {
  const load = { latency: 80, posts: Need.memory };
  const lds = { latency: 5, posts: Need.local };
  const scalar = { ...lds, traits: Trait.unordered };
  const pairable = { traits: Trait.mayPair };
  const matrix = { hold: 1, pipe: Pipe.matrix, service: 8, lead: 7 };
  const queued = { ...lds, pipe: Pipe.lds, service: 10, lead: 19 };
  test.each([
    ['a result is ready after its latency', [{ latency: 4 }, { reads: [0] }], 5],
    ['a wait takes a slot of its own', [load, { reads: [0] }], 82],
    ['each later access needs another wait', [load, load, { reads: [0] }, { reads: [1] }], 84],
    ['a wait covers the earlier accesses', [load, load, { reads: [1] }, { reads: [0] }], 84],
    ['with the loads long done, that saves a slot', [load, load, { issue: 90 }, { reads: [1] }, { reads: [0] }], 95],
    ['over waiting twice', [load, load, { issue: 90 }, { reads: [0] }, { reads: [1] }], 96],
    ['a scalar load is waited for with all the others', [scalar, { issue: 9 }, scalar, { reads: [0] }], 17],
    ['a fence waits for what nothing reads', [lds, { drains: Need.local }], 7],
    ['a dual-issue pair takes one slot', [pairable, pairable, {}], 2],
    ['and two when it is parted', [pairable, {}, pairable], 3],
    ['work hides behind a matrix instruction', [matrix, {}, {}, {}, matrix], 16],
    ['wait states count instructions, not stalls', [{ waitStates: 3 }, { issue: 50 }, { reads: [0] }], 54],
    ['a third access waits for room in a queue of two', [queued, queued, queued], 11],
    ['a value that arrives late', [{ release: 9 }, {}], 11],
    ['an access that is read after the region', [{}, { ...load, deadline: 30 }], 31],
    ['and one that is read in the next iteration', [{ issue: 9 }, {}, { ...load, deadline: 80, carriedTo: 1 }], 81],
  ])('%s', (_, nodes, clocks) => {
    expect(lengthOf(problemOf(nodes), inputOrder(nodes))).toBe(clocks);
  });
});

test('after any move, the order is legal and its running figures are those of a fresh count', () => {
  const cap = registers(8, 2);
  for (const seed of seeds(150)) {
    const nodes = randomNodes(seed, 50);
    const problem = problemOf(nodes);
    const random = new Random(seed);
    const sequence = new Sequence(problem);
    const clock = new SoloClock(problem.stepTable, problem.ends, sequence.order, sequence.position);
    const profile = new Profile(problem, sequence.order);
    sequence.load(inputOrder(nodes));
    clock.reset();
    profile.reset(cap);
    for (let tries = 0; tries < 150; tries++) {
      const [at, to] = [random.below(50), random.below(50)];
      const count = 1 + random.below(Math.min(3, Math.abs(to - at)));
      if (at === to || !sequence.move(at, count, to, Math.sign(to - at), random.below(6))) continue;
      const { first, last, previous, order } = sequence;
      expect(isLegal(nodes, order)).toBe(true);
      expect(clock.attempt(first, last, previous)).toBe(lengthOf(problem, order));
      profile.attempt(first, last, previous);
      if (random.below(3) === 0) {
        sequence.undo();
        continue;
      }
      clock.accept();
      profile.accept(first, last);
      sequence.accept();
    }
    expect(Array.from(nodes.keys(), (at) => profile.pressureAt(at))).toEqual(pressures(nodes, sequence.order));
    expect(profile.excess).toBe(new Annealer(problem, gpuTimeModel(problem), random).excess(sequence.order, cap));
  }
});

describe('against brute force', () => {
  const cases = seeds(120).map((seed) => {
    const nodes = randomNodes(seed, 4 + (seed % 4));
    const problem = problemOf(nodes);
    const all = Array.from(legalOrders(nodes), (order) => ({
      length: lengthOf(problem, order),
      peak: pressures(nodes, order).reduce(largerOf),
    }));
    const least = (cap) => Math.min(...all.filter(({ peak }) => fitsWithin(peak, cap)).map(({ length }) => length));
    return { nodes, problem, least, margins: marginsOf(problem, inputOrder(nodes)) };
  });
  const CAPS = [UNLIMITED, registers(6, 2), registers(4, 1), registers(3, 1)];

  test('branch and bound finds the shortest order within a cap, or proves that there is none', () => {
    let impossible = 0;
    for (const { nodes, problem, margins, least } of cases) {
      for (const cap of CAPS) {
        const { order, isComplete } = solveExactly(problem, margins, { cap, shorterThan: 1000, work: 1e7 });
        expect(isComplete).toBe(true);
        expect(order ? lengthOf(problem, order) : Infinity).toBe(least(cap));
        const any = solveExactly(problem, margins, { cap, shorterThan: Infinity, work: 1e7 }).order;
        expect(any && isLegal(nodes, any) && fitsWithin(pressures(nodes, any).reduce(largerOf), cap)).toBe(
          order && true,
        );
        if (!order) impossible++;
      }
    }
    expect(impossible).toBeGreaterThan(20);
  });

  test('it claims no proof when its work runs out', () => {
    const nodes = randomNodes(1, 25);
    const problem = problemOf(nodes);
    const query = { cap: UNLIMITED, shorterThan: 1000, work: 100 };
    expect(solveExactly(problem, marginsOf(problem, inputOrder(nodes)), query).isComplete).toBe(false);
  });

  test('no order is shorter than the bound', () => {
    for (const { problem, margins, least } of cases)
      expect(lengthBound(problem, margins)).toBeLessThanOrEqual(least(UNLIMITED));
  });

  test('annealing finds the shortest order of nearly every small region, and never a longer one than it was given', () => {
    const misses = cases.filter(({ nodes, problem, least }) => {
      const { length } = new Annealer(problem, gpuTimeModel(problem), new Random(0)).shorten(
        inputOrder(nodes),
        UNLIMITED,
        0,
        20_000,
      );
      expect(length).toBeLessThanOrEqual(lengthOf(problem, inputOrder(nodes)));
      return length > least(UNLIMITED);
    });
    expect(misses.length).toBeLessThan(cases.length / 20);
  });
});

test('a minimum cut is the cheapest of all cuts', () => {
  for (const seed of seeds(100)) {
    const random = new Random(seed);
    const arcs = seeds(16).map(() => [random.below(7), random.below(7), 1 + random.below(9)]);
    const network = new Network();
    for (const arc of arcs) network.connect(...arc);
    const cost = (has) => arcs.reduce((sum, [from, to, room]) => sum + (has(from) && !has(to) ? room : 0), 0);
    const side = network.sourceSide(5, 6);
    const cheapest = Math.min(...seeds(32).map((set) => cost((node) => ((set | 32) >> node) & 1)));
    expect(cost((node) => node === 5 || side.has(node))).toBe(cheapest);
  }
});

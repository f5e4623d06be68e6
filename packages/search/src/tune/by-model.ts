// Judges each function by the figures of its final code.
import { Random } from '../random.js';
import { Field, type Proposal, type TuneOptions } from './field.js';
import { PLACES_PER_LINE } from './gather.js';
import { type Judge, runLoop, type Tuned } from './loop.js';
import { GPU } from './profile.js';
import type { Compile } from './recipe.js';
import { variationOf } from './vary.js';

/** How many variations each round of the climb builds. */
const VARIATIONS = 4;
const FIRST_VARIATION = 100 * PLACES_PER_LINE;

function modelJudge<Product>(field: Field<Product>): Judge<Product> {
  const { effort = 1, seed = 0, profile = GPU } = field.options;
  const random = new Random(seed);
  const rounds = new Map(profile.rounds.map(([change, count]) => [change, Math.floor(count * effort)]));
  const all = [...field.standings.values()];
  const tuned = () => all.filter(({ best, plain }) => best !== plain);
  return {
    async vary(change) {
      const left = rounds.get(change) ?? 0;
      if (left === 0) return false;
      rounds.set(change, left - 1);
      const proposals = Array.from(
        { length: VARIATIONS },
        (_, at): Proposal =>
          ({ distinct }) => {
            const parent = distinct[change === 'leap' ? at % distinct.length : 0];
            return parent && variationOf(parent.recipe, change, profile, random);
          },
      );
      await field.attemptAll(FIRST_VARIATION + field.candidates, proposals);
      return true;
    },
    // A function that has no more candidates stays at its last.
    podium() {
      const ranks = new Map([...field.standings].map(([name, { distinct }]) => [name, distinct]));
      return Array.from({ length: Math.max(1, ...[...ranks.values()].map(({ length }) => length)) }, (_, rank) =>
        field.planFor(({ plain }, name) => (ranks.get(name)?.[rank] ?? ranks.get(name)?.at(-1) ?? plain).recipe),
      );
    },
    ready: () =>
      field.builds.find(
        ({ functions, product }) =>
          product !== undefined && [...field.standings].every(([name, { best }]) => functions.get(name) === best),
      ),
    accept: ({ functions }) =>
      field.progress().functions.map((fn, at) => {
        const figures = { ...fn.best.figures, ...functions.get(fn.name)?.figures };
        if (tuned().length > 0 && all[at].compare(figures, fn.plain) > 0)
          throw new Error(`${fn.name} is worse than a plain compile once the best schedules are combined`);
        return { ...fn, best: { ...fn.best, figures } };
      }),
    dropWinner() {
      const losers = tuned();
      for (const standings of losers) standings.dropBest();
      return losers.length > 0;
    },
  };
}

/**
 * Compiles candidates, learns from their final code, and builds the best of each function. LLVM's own schedulers are
 * among the candidates, so no function ends worse than a plain compile. A candidate that fails is counted and dropped.
 * `compile` is called for several plans at once, and limits its own parallelism; the result does not depend on it.
 */
export async function tune<Product>(compile: Compile<Product>, options: TuneOptions): Promise<Tuned<Product>> {
  const field = new Field(compile, options, await compile(new Map(), false));
  return runLoop(field, modelJudge(field));
}

// The one loop of tuning: gather, climb, deliver. The judge is the model or a stopwatch, and the profile a GPU's or a CPU's.
import type { Field, TunedFunction, TuneProgress } from './field.js';
import { gather } from './gather.js';
import { CHANGES, type Change } from './profile.js';
import type { Build, Plan } from './recipe.js';

/** The end of tuning. */
export interface Tuned<Product> extends TuneProgress {
  readonly product: Product;
  /** The next best whose code differs, as far as there are any. */
  readonly runnersUp?: readonly Required<Build<Product>>[];
}

/** What decides which candidate is better. */
export interface Judge<Product> {
  /** Called when the first candidates are there, and when the climb has ended. */
  open?(): Promise<void>;
  close?(): Promise<void>;
  /** Builds and weighs a few variations of the best. False if it has had enough of this change. */
  vary(change: Change): Promise<boolean>;
  /** The plan to deliver, and then the next best. */
  podium(): readonly Plan[];
  /** A build of the winner that needs no repeating. */
  ready?(): Build<Product> | undefined;
  /** The functions as the winner's final build has them. It throws if that must not be delivered. */
  accept(final: Build<Product>): readonly TunedFunction[];
  /** False if the winner was the plain compile, which nothing can replace. */
  dropWinner(): boolean;
}

/** A winner that does not hold up in its final build is dropped for the next, down to the plain compile. */
async function deliver<Product>(field: Field<Product>, judge: Judge<Product>): Promise<Tuned<Product>> {
  for (;;) {
    try {
      const final = judge.ready?.() ?? (await field.compile(judge.podium()[0], true));
      if (final.product === undefined) throw new Error('the final build has no product');
      return { ...field.progress(), functions: judge.accept(final), product: final.product };
    } catch (error) {
      if (!judge.dropWinner()) throw error;
      field.failures.push((error as Error).message);
    }
  }
}

export async function runLoop<Product>(
  field: Field<Product>,
  judge: Judge<Product>,
  signal = field.options.signal,
): Promise<Tuned<Product>> {
  await gather(field);
  await judge.open?.();
  for (const change of CHANGES) while (!signal?.aborted && (await judge.vary(change)));
  await judge.close?.();
  const tuned = await deliver(field, judge);
  const runnersUp: Required<Build<Product>>[] = [];
  for (const plan of judge.podium().slice(1)) {
    if (runnersUp.length >= (field.options.runnersUp ?? 0) || signal?.aborted) break;
    const { functions, product } = await field.compile(plan, true).catch((): Partial<Build<Product>> => ({}));
    if (functions !== undefined && product !== undefined) runnersUp.push({ functions, product });
  }
  return { ...tuned, runnersUp };
}

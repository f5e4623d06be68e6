/**
 * Runs `work` on at most `jobs` items at a time, and hands the results to `consume` in the items' order, so that output
 * does not depend on timing. No item starts more than `lead` places past one that is unconsumed, which bounds memory.
 */
export async function forEachInOrder<Item, Result>(
  items: readonly Item[],
  { jobs, lead }: { jobs: number; lead: number },
  work: (item: Item) => Promise<Result>,
  consume: (result: Result, item: Item) => void | Promise<void>,
): Promise<void> {
  const consumed = new Map<number, Promise<void>>();
  let last: Promise<void> = Promise.resolve();
  let next = 0;
  async function lane(): Promise<void> {
    while (next < items.length) {
      const index = next++;
      const result = (consumed.get(index - lead) ?? Promise.resolve()).then(() => work(items[index]));
      last = last.then(async () => {
        await consume(await result, items[index]);
        consumed.delete(index);
      });
      consumed.set(index, last);
      last.catch(() => {
        next = items.length;
      });
      await result;
    }
  }
  await Promise.all(Array.from({ length: Math.min(jobs, items.length) }, lane));
  await last;
}

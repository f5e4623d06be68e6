const INITIAL_BUCKETS = 64;
const HASH_FACTOR = 37;

type Buckets = (number | undefined)[];

function insert(buckets: Buckets, key: number): void {
  const mask = buckets.length - 1;
  let slot = Math.imul(key, HASH_FACTOR) & mask;
  for (let step = 1; buckets[slot] !== undefined; step++) slot = (slot + step) & mask;
  buckets[slot] = key;
}

const keysIn = (buckets: Buckets): number[] => buckets.filter((key) => key !== undefined);

/** The order in which LLVM's `DenseMap` lists distinct keys that were inserted in this order. */
export function hashOrder(keys: Iterable<number>): number[] {
  let buckets: Buckets = new Array(INITIAL_BUCKETS);
  let count = 0;
  for (const key of keys) {
    if (++count * 4 >= buckets.length * 3) {
      const earlier = keysIn(buckets);
      buckets = new Array(buckets.length * 2);
      for (const old of earlier) insert(buckets, old);
    }
    insert(buckets, key);
  }
  return keysIn(buckets);
}

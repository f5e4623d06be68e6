const INITIAL_BUCKETS = 64;
const EMPTY = -1;

function insert(buckets: Int32Array, key: number): void {
  const mask = buckets.length - 1;
  let slot = Math.imul(key, 37) & mask;
  for (let step = 1; buckets[slot] !== EMPTY; step++) slot = (slot + step) & mask;
  buckets[slot] = key;
}

/** The order in which LLVM's `DenseMap` lists distinct non-negative keys that were inserted in this order. */
export function hashOrder(keys: Iterable<number>): number[] {
  let buckets = new Int32Array(INITIAL_BUCKETS).fill(EMPTY);
  let count = 0;
  for (const key of keys) {
    if (++count * 4 >= buckets.length * 3) {
      const old = buckets;
      buckets = new Int32Array(old.length * 2).fill(EMPTY);
      for (const oldKey of old) if (oldKey !== EMPTY) insert(buckets, oldKey);
    }
    insert(buckets, key);
  }
  return Array.from(buckets).filter((key) => key !== EMPTY);
}

const FIRST_TABLE_SIZE = 64;
const HASH_FACTOR = 37;

function insert(table: (number | undefined)[], id: number): void {
  const mask = table.length - 1;
  let slot = Math.imul(id, HASH_FACTOR) & mask;
  for (let probe = 1; table[slot] !== undefined; probe++) slot = (slot + probe) & mask;
  table[slot] = id;
}

/**
 * The order in which pipelines are solved, given their sync ids as first met. Where two conflict, the first wins.
 * A quirk of LLVM: it walks a hash table of the ids backwards.
 */
export function solvingOrder(syncIds: readonly number[]): number[] {
  let table = new Array<number | undefined>(FIRST_TABLE_SIZE);
  const stored = (): number[] => table.filter((id) => id !== undefined);
  syncIds.forEach((id, count) => {
    if ((count + 1) * 4 >= table.length * 3) {
      const earlier = stored();
      table = new Array(table.length * 2);
      for (const old of earlier) insert(table, old);
    }
    insert(table, id);
  });
  return stored().reverse();
}

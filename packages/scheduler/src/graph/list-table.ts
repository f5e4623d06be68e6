const NONE: number[] = [];

/** A list of integers for each of many keys. Clearing costs only as much as was stored. */
export class ListTable {
  private readonly lists: number[][];
  private readonly filled: number[] = [];

  constructor(keyCount: number) {
    this.lists = new Array<number[]>(keyCount).fill(NONE);
  }

  /** Entries may be changed or dropped in place, but added only to the list from `open`. */
  get(key: number): number[] {
    return this.lists[key];
  }

  open(key: number): number[] {
    if (this.lists[key] === NONE) {
      this.lists[key] = [];
      this.filled.push(key);
    }
    return this.lists[key];
  }

  drop(key: number): void {
    this.lists[key] = NONE;
  }

  clear(): void {
    for (let i = 0; i < this.filled.length; i++) this.lists[this.filled[i]] = NONE;
    this.filled.length = 0;
  }
}

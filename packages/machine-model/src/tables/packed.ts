// The tables are strings, which cost a JavaScript engine almost nothing to load, and are decoded piece by piece on
// first use. Numbers are in base 36.

/** How many records share one string. */
export const RECORDS_PER_CHUNK = 32;

/** Reads numbers between commas, where `first:count:step` stands for an arithmetic run. */
export function unpackNumbers(text: string): number[] {
  const numbers: number[] = [];
  if (text === '') return numbers;
  for (const word of text.split(',')) {
    let value = Number.parseInt(word, 36);
    if (!word.includes(':')) {
      numbers.push(value);
      continue;
    }
    const run = word.split(':');
    const step = Number.parseInt(run[2], 36);
    for (let left = Number.parseInt(run[1], 36); left > 0; left--, value += step) numbers.push(value);
  }
  return numbers;
}

/** A long list of numbers that is mostly runs, and is never written out. */
export class Column {
  /** Each run's first index, and after the last run the length. */
  private readonly starts = [0];
  private readonly firsts: number[] = [];
  private readonly steps: number[] = [];

  constructor(text: string) {
    let length = 0;
    for (const word of text.split(',')) {
      const run = word.split(':');
      length += run.length > 1 ? Number.parseInt(run[1], 36) : 1;
      this.starts.push(length);
      this.firsts.push(Number.parseInt(run[0], 36));
      this.steps.push(run.length > 1 ? Number.parseInt(run[2], 36) : 0);
    }
  }

  at(index: number): number {
    let low = 0;
    for (let high = this.firsts.length - 1; low < high; ) {
      const middle = (low + high + 1) >> 1;
      if (this.starts[middle] <= index) low = middle;
      else high = middle - 1;
    }
    return this.firsts[low] + (index - this.starts[low]) * this.steps[low];
  }

  /** The first index that is `from` or more and holds `value`, or -1. */
  indexOf(value: number, from: number): number {
    for (let run = 0; run < this.firsts.length; run++) {
      const end = this.starts[run + 1];
      if (end <= from) continue;
      const start = this.starts[run];
      const distance = value - this.firsts[run];
      if (this.steps[run] === 0 && distance !== 0) continue;
      const index = this.steps[run] === 0 ? Math.max(start, from) : start + distance / this.steps[run];
      if (Number.isInteger(index) && index >= start && index >= from && index < end) return index;
    }
    return -1;
  }
}

/** Gives access by index to records between semicolons, decoding each once. */
export function unpackRecords<T>(
  chunks: readonly string[],
  decode: (record: string, index: number) => T,
): (index: number) => T {
  const records = new Array<string[] | undefined>(chunks.length);
  const decoded = new Map<number, T>();
  return (index) => {
    let value = decoded.get(index);
    if (value === undefined) {
      const chunk = Math.floor(index / RECORDS_PER_CHUNK);
      records[chunk] ??= chunks[chunk].split(';');
      value = decode(records[chunk][index % RECORDS_PER_CHUNK], index);
      decoded.set(index, value);
    }
    return value;
  };
}

// A dictionary is sorted names, each followed by a number, between spaces. A name starts with a digit that says how
// much of the one before it repeats.
const nextName = (previous: string, word: string): string =>
  previous.slice(0, Number.parseInt(word[0], 36)) + word.slice(1);

export function dictionaryNames(chunks: readonly string[]): string[] {
  const names: string[] = [];
  const words = chunks.join(' ').split(' ');
  for (let index = 0; index < words.length; index += 2) names.push(nextName(names.at(-1) ?? '', words[index]));
  return names;
}

/** Finds a name in a dictionary, decoding only the chunk that can hold it. */
export function lookUp(chunks: readonly string[], wanted: string): number | undefined {
  // A chunk starts with a whole name and a space, so it sorts before this exactly when that name is not too late.
  const probe = `0${wanted}!`;
  let low = 0;
  for (let high = chunks.length - 1; low < high; ) {
    const middle = (low + high + 1) >> 1;
    if (chunks[middle] < probe) low = middle;
    else high = middle - 1;
  }
  const words = chunks[low].split(' ');
  for (let index = 0, name = ''; index < words.length; index += 2) {
    name = nextName(name, words[index]);
    if (name === wanted) return Number.parseInt(words[index + 1], 36);
  }
  return undefined;
}

/** Computes a value on first use. */
export function once<T>(compute: () => T): () => T {
  let value: T | undefined;
  return () => (value ??= compute());
}

/** Remembers every result but undefined. */
export function cached<Key, Value>(compute: (key: Key) => Value): (key: Key) => Value {
  const values = new Map<Key, Value>();
  return (key) => {
    const known = values.get(key);
    if (known !== undefined) return known;
    const value = compute(key);
    values.set(key, value);
    return value;
  };
}

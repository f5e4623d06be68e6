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

/** Gives access by index to records between semicolons, decoding each once. */
export function unpackRecords<T>(
  chunks: readonly string[],
  decode: (record: string, index: number) => T,
): (index: number) => T {
  const decoded = new Map<number, T>();
  return (index) => {
    let value = decoded.get(index);
    if (value === undefined) {
      value = decode(chunks[Math.floor(index / RECORDS_PER_CHUNK)].split(';')[index % RECORDS_PER_CHUNK], index);
      decoded.set(index, value);
    }
    return value;
  };
}

/**
 * Reads one chunk of a dictionary: sorted names, each followed by a number. A name starts with a digit that says how
 * much of the one before it repeats.
 */
export function unpackEntries(chunk: string): Map<string, number> {
  const words = chunk.split(' ');
  const entries = new Map<string, number>();
  let name = '';
  for (let index = 0; index < words.length; index += 2) {
    name = name.slice(0, Number.parseInt(words[index][0], 36)) + words[index].slice(1);
    entries.set(name, Number.parseInt(words[index + 1], 36));
  }
  return entries;
}

/** Finds a name in a dictionary, decoding only the chunk that can hold it. */
export function lookUp(chunks: readonly string[], name: string): number | undefined {
  let low = 0;
  let high = chunks.length - 1;
  while (low < high) {
    const middle = (low + high + 1) >> 1;
    if (chunks[middle].slice(1, chunks[middle].indexOf(' ')) <= name) low = middle;
    else high = middle - 1;
  }
  return unpackEntries(chunks[low]).get(name);
}

/** Computes a value on first use. */
export function once<T>(compute: () => T): () => T {
  let value: T | undefined;
  return () => (value ??= compute());
}

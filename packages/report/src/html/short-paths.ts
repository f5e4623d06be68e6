/** A folder's name that is longer than this is cut, as the hashes in a cache's paths are. */
const FOLDER_WIDTH = 24;

const clipped = (folder: string): string =>
  folder.length > FOLDER_WIDTH ? `${folder.slice(0, FOLDER_WIDTH / 2)}…${folder.slice(-4)}` : folder;

/** For each path, its name with as few of its folders as tell it from the others. */
export function shortPaths(paths: Iterable<string>): Map<string, string> {
  const endings = [...new Set(paths)].map((path) => {
    const parts = path.split('/');
    const shown = parts.map((part, at) => (at < parts.length - 1 ? clipped(part) : part));
    return { path, shortestFirst: shown.map((_, at) => shown.slice(-1 - at).join('/')) };
  });
  const sharers = new Map<string, number>();
  for (const ending of endings.flatMap(({ shortestFirst }) => shortestFirst)) {
    sharers.set(ending, (sharers.get(ending) ?? 0) + 1);
  }
  return new Map(
    endings.map(({ path, shortestFirst }) => [path, shortestFirst.find((each) => sharers.get(each) === 1) ?? path]),
  );
}

const NAME_WIDTH = 64;

/** For each name, enough to tell it from the others: its start, and where it parts from the one most like it. */
export function shortNames(names: Iterable<string>): Map<string, string> {
  const sorted = [...new Set(names)].sort();
  const shared = (a: string, b = ''): number => {
    let length = 0;
    while (length < a.length && a[length] === b[length]) length++;
    return length;
  };
  const part = NAME_WIDTH / 4;
  const shorten = (name: string, at: number): string => {
    if (name.length <= NAME_WIDTH) return name;
    const partings = [shared(name, sorted[at - 1]), shared(name, sorted[at + 1])];
    const isKept = (i: number): boolean => i < 2 * part || partings.some((p) => Math.abs(i - p) < part / 2);
    return Array.from(name, (char, i) => (isKept(i) ? char : isKept(i - 1) ? '…' : '')).join('');
  };
  const short = sorted.map(shorten);
  const counts = new Map<string, number>();
  for (const each of short) counts.set(each, (counts.get(each) ?? 0) + 1);
  return new Map(sorted.map((name, at) => [name, counts.get(short[at]) === 1 ? short[at] : name]));
}

/** By the last parts of a path, the one file that ends so; undefined where several do. */
function byEnding(files: Iterable<string>, parts: number): Map<string, string | undefined> {
  const found = new Map<string, string | undefined>();
  for (const file of files) {
    const ending = file.split('/').slice(-parts).join('/');
    found.set(ending, found.has(ending) ? undefined : file);
  }
  return found;
}

/**
 * For two runs that share no path, as over `before/` and `after/`: each file of the later one, with its name in the first.
 * Two files match if they alone end alike, and the longest endings go first.
 */
export function matchFolders(first: readonly string[], later: readonly string[]): Map<string, string> {
  const [ours, theirs] = [new Set(first), new Set(later)];
  const names = new Map<string, string>();
  if ([...theirs].some((file) => ours.has(file))) return names;
  for (let parts = [...ours].reduce((most, file) => Math.max(most, file.split('/').length), 0); parts > 0; parts--) {
    const candidates = byEnding(ours, parts);
    for (const [ending, file] of byEnding(theirs, parts)) {
      const partner = candidates.get(ending);
      if (file === undefined || partner === undefined) continue;
      names.set(file, partner);
      ours.delete(partner);
      theirs.delete(file);
    }
  }
  return names;
}

// The names by which people know their kernels, and the patterns that pick them.
import type { Tools } from './tools.js';

const NAME_WIDTH = 72;
const TOO_LONG = new RegExp(`^(.{${NAME_WIDTH}}).+`);
const TOKEN = /\w+|::|\S/g;

/** By symbol. A name that is not mangled stays as it is. */
export async function demangled(symbols: readonly string[], tools: Tools): Promise<Map<string, string>> {
  const mangled = [...new Set(symbols)].filter((name) => /^_Z[\w.$]+$/.test(name));
  // Assembly is read without LLVM too.
  const plain = mangled.length > 0 ? await tools('llvm-cxxfilt', [], `${mangled.join('\n')}\n`).catch(() => '') : '';
  const lines = plain.split('\n');
  return new Map([
    ...symbols.map((name) => [name, name] as const),
    ...mangled.map((name, at) => [name, lines[at] || name] as const),
  ]);
}

/** Without its result, namespaces, template arguments and parameters. */
function bareName(name: string): string {
  let depth = 0;
  const outside = name.replace(/[<(]|[>)]|[^<>()]+/g, (part) => {
    depth += Number('<('.includes(part)) - Number('>)'.includes(part));
    return depth === 0 && !'>)'.includes(part) ? part : '';
  });
  return /[^\s:]+(?=(?: const)?\s*$)/.exec(outside)?.[0] ?? name;
}

/** For each list of words, those few that tell it from the others: the groups are split by their first difference. */
function differences(names: readonly (readonly string[])[]): string[][] {
  const found = names.map((): string[] => []);
  const work = [{ members: names.map((_, index) => index), at: 0 }];
  for (const { members, at: start } of work) {
    const longest = Math.max(...members.map((index) => names[index].length));
    let at = start;
    while (at < longest && members.every((index) => names[index][at] === names[members[0]][at])) at++;
    if (at >= longest) continue;
    const groups = new Map<string | undefined, number[]>();
    for (const index of members) groups.set(names[index][at], [...(groups.get(names[index][at]) ?? []), index]);
    for (const [word, group] of groups) {
      if (word !== undefined) for (const index of group) found[index].push(word);
      if (group.length > 1) work.push({ members: group, at: at + 1 });
    }
  }
  return found;
}

/** Short names that differ wherever these do: `gemm<…128…half>` for one instance of a template among others. */
export function shortNames(names: readonly string[]): Map<string, string> {
  const bare = (name: string): string => {
    const whole = bareName(name);
    return whole.length > NAME_WIDTH ? `${whole.slice(0, NAME_WIDTH / 3)}…` : whole;
  };
  const alone = (name: string): string => bareName(name).replace(TOO_LONG, '$1…');
  const groups = new Map<string, string[]>();
  for (const name of new Set(names)) if (!groups.get(bare(name))?.push(name)) groups.set(bare(name), [name]);
  const short = new Map<string, string>();
  for (const [stem, members] of groups) {
    // A generator joins its parameters with underscores.
    const isCut = stem.endsWith('…');
    const words = members.map((name) => (isCut ? name.split(/[\W_]+/) : (name.match(TOKEN) ?? [])));
    differences(words).forEach((own, at) => {
      const told = own.join(isCut ? '…' : ', ');
      short.set(members[at], own.length === 0 ? alone(members[at]) : isCut ? stem + told : `${stem}<${told}>`);
    });
  }
  return short;
}

/** A star, or where a short name leaves something out. It may be short beside the kernels of other files. */
const GAP = /\.?\*|…|, |(?<=<)|>$/;

/** Whether the parts between the gaps stand in a name, in their order. */
function matches(name: string, pattern: string): boolean {
  let from = 0;
  return pattern.split(GAP).every((part) => {
    const at = name.indexOf(part, from);
    from = at + part.length;
    return at >= 0;
  });
}

/** The symbols that a pattern names: those with just that name if there are any, else those that have it as a part. */
export function selectSymbols(plain: ReadonlyMap<string, string>, pattern: string): Set<string> {
  const short = shortNames([...plain.values()]);
  const where = (test: (name: string) => boolean): string[] =>
    [...plain].flatMap(([symbol, name]) =>
      [symbol, name, bareName(name), short.get(name) ?? name].some(test) ? symbol : [],
    );
  const exact = plain.has(pattern) ? [pattern] : where((name) => name === pattern);
  return new Set(exact.length > 0 ? exact : where((name) => matches(name, pattern)));
}

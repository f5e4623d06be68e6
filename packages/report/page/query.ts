// What a search finds.
import type { PageInstrs } from '../src/html/page-data.js';

/** A register of a numbered file, or a tuple: `v12`, `vgpr12`, `s[4:7]`. */
const NUMBERED = /(?<![\w%.])([vsa])(?:gpr)?(?:(\d+)|\[(\d+):(\d+)\])/g;
const NAMED = /[%$]\w+/g;

function rangeOf([, file, only, first = only, last = only]: readonly string[]): {
  file: string;
  first: number;
  last: number;
} {
  return { file, first: Number(first), last: Number(last) };
}

/** A register is found in each tuple that overlaps it, and `%1` is not found in `%10`. */
function wordTest(word: string): (text: string, source: string) => boolean {
  const [numbered] = word.matchAll(NUMBERED);
  if (numbered?.[0] === word.replace('$', '')) {
    const wanted = rangeOf(numbered);
    return (text) =>
      [...text.matchAll(NUMBERED)]
        .map(rangeOf)
        .some(({ file, first, last }) => file === wanted.file && first <= wanted.last && last >= wanted.first);
  }
  if (word.match(NAMED)?.[0] === word) return (text) => text.match(NAMED)?.includes(word) === true;
  if (/:\d+$/.test(word)) return (_, source) => source.endsWith(word);
  return (text) => text.includes(word);
}

/** The lines that a query finds: the one of that number, or those that have each of its words. */
export function find(instrs: PageInstrs, query: string): number[] {
  const number = /^\s*(?:line\s*)?(\d+)\s*$/i.exec(query)?.[1];
  if (number) return Number(number) in instrs ? [Number(number)] : [];
  const words = query.toLowerCase().replace(/([vsa]gpr)(\d+)(?:_\1(\d+))+/g, '$1[$2:$3]');
  const tests = (words.match(/[^\s,]+/g) ?? []).map(wordTest);
  if (tests.length === 0) return [];
  return Object.entries(instrs)
    .filter(([, [text, , source = '']]) => tests.every((test) => test(text.toLowerCase(), source.toLowerCase())))
    .map(([line]) => Number(line));
}

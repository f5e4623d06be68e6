// A session as fields of the address, beside those of the report.
import { deflateSync, inflateSync, strFromU8, strToU8 } from 'fflate';
import { Choices, type Session, Source } from '../session.js';

export const FRESH: Choices = { launch: {}, current: {}, pinned: {} };

/** Chromium takes addresses of up to 2 MiB. */
const LONGEST_SOURCE = 1_500_000;
/** A longer text is cut off, and so refused: a short link must not fill the memory. */
const MOST_BYTES = 2 ** 26;

const pack = (value: unknown): string =>
  btoa(strFromU8(deflateSync(strToU8(JSON.stringify(value))), true))
    .replaceAll('+', '-')
    .replaceAll('/', '_')
    .replaceAll('=', '');

function unpack(field: string): unknown {
  const bytes = strToU8(atob(field.replaceAll('-', '+').replaceAll('_', '/')), true);
  // Deflate shrinks by at most about 1,032 times.
  return JSON.parse(strFromU8(inflateSync(bytes, { out: new Uint8Array(Math.min(MOST_BYTES, 1032 * bytes.length)) })));
}

const packedSources = new WeakMap<Source, string>();

/** Undefined for code that no address can hold. */
export function sourceField(source: Source): string | undefined {
  if ('example' in source) return `example=${source.example}`;
  const packed = packedSources.get(source) ?? pack(source);
  packedSources.set(source, packed);
  return packed.length <= LONGEST_SOURCE ? `source=${packed}` : undefined;
}

export function fieldsOf({ source, isForeign: _, ...choices }: Session): string {
  const isFresh = JSON.stringify(choices) === JSON.stringify(FRESH);
  return `&${sourceField(source) ?? 'source=too-long'}${isFresh ? '' : `&choices=${pack(choices)}`}`;
}

/** What the history keeps beside the address. Only this page can write it, so a link never has it. */
export const privateStateOf = ({ source, isForeign }: Session): object => ({
  isTrusted: !isForeign,
  source: sourceField(source) ? undefined : source,
});

/** The session of the present entry of the history, if it has one. Throws if its address is damaged. */
export function storedSession(): Session | undefined {
  const fields = new URLSearchParams(location.hash.slice(1));
  const [example, packed, chosen] = ['example', 'source', 'choices'].map((name) => fields.get(name));
  if (!example && !packed) return undefined;
  const source = Source.parse(example ? { example } : (history.state?.source ?? unpack(packed as string)));
  const choices = chosen ? Choices.parse(unpack(chosen)) : FRESH;
  const hasCode = [choices.current, choices.pinned].some(({ code }) => code !== undefined);
  return { ...choices, source, isForeign: hasCode && history.state?.isTrusted !== true };
}

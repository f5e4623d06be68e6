/** An instruction, or a bundle, as text. Read without our parser, so that its faults can't hide a difference. */
export interface Line {
  /** With flags, and with registers and blocks numbered as llc numbers them on loading. */
  readonly text: string;
  /** The same without the flags that scheduling changes. */
  readonly identity: string;
  /** In the file, from 1. */
  readonly number: number;
}

export interface Listing {
  readonly name: string;
  readonly occupancy: number | undefined;
  readonly blocks: readonly { readonly label: string; readonly lines: readonly Line[] }[];
}

const NUMBERED_NAME = /%(?:stack\.|fixed-stack\.|bb\.)?\d+/g;
/** Memory operands and locations name metadata, which llc numbers afresh. */
const TRAILER = /(?:,? debug-location !| :: \().*?(?= \{$|$)/;

/** On loading, llc numbers registers, stack objects and blocks by first mention. A register hint is a mention. */
function renumber(header: string, body: string): string {
  const mentions = (text: string, pattern: RegExp): string[] => [...text.matchAll(pattern)].map((m) => m[1] ?? m[2]);
  const objects = (key: string): string[] =>
    mentions(new RegExp(`^${key}:.*\\n(?: .*\\n)*`, 'm').exec(header)?.[0] ?? '', /\{ id: (\d+),/g);
  const orders = {
    '%': mentions(header, /\{ id: (\d+), class|preferred-register: '%(\d+)/g),
    '%stack.': objects('stack'),
    // Their frame indices count downwards.
    '%fixed-stack.': objects('fixedStack').reverse(),
    '%bb.': mentions(body, /^ {2}bb\.(\d+)/gm),
  };
  const renamed = new Map<string, string>();
  for (const [prefix, order] of Object.entries(orders)) {
    for (const [number, written] of [...new Set(order)].entries()) {
      if (Number(written) !== number) renamed.set(prefix + written, prefix + number);
    }
  }
  return renamed.size === 0 ? body : body.replace(NUMBERED_NAME, (name) => renamed.get(name) ?? name);
}

function readBlocks(body: string, firstLine: number): Listing['blocks'] {
  const blocks: { label: string; lines: Line[] }[] = [];
  let bundle: Line | undefined;
  for (const [index, raw] of body.split('\n').entries()) {
    const text = raw.trim().replace(TRAILER, '');
    if (raw.startsWith('  bb.')) blocks.push({ label: /bb\.\d+/.exec(raw)?.[0] ?? text, lines: [] });
    if (!raw.startsWith('    ') || text === '' || /^(?:successors|liveins):/.test(text)) continue;
    const whole = bundle ? `${bundle.text}\n${text}` : text;
    const line = {
      text: whole,
      identity: whole.replace(/\b(?:dead|killed|undef) /g, ''),
      number: bundle?.number ?? firstLine + index,
    };
    bundle = text.endsWith('{') || (bundle && text !== '}') ? line : undefined;
    if (!bundle) blocks.at(-1)?.lines.push(line);
  }
  return blocks;
}

/** The functions of MIR as llc prints it. `loaded` says that llc has already numbered things: it is an answer. */
export function readListings(mir: string, { loaded = false } = {}): Listing[] {
  let line = 1;
  let counted = 0;
  return [...mir.matchAll(/^name: +(.*)\n/gm)].map(({ 1: name, index }) => {
    const bodyStart = mir.indexOf('\nbody:', index);
    const header = mir.slice(index, bodyStart);
    const body = mir.slice(bodyStart, mir.indexOf('\n...', bodyStart));
    for (; counted < bodyStart; counted++) if (mir.charCodeAt(counted) === 10) line++;
    const occupancy = /^ {2}occupancy: +(\d+)/m.exec(header)?.[1];
    return {
      name,
      occupancy: occupancy === undefined ? undefined : Number(occupancy),
      blocks: readBlocks(loaded ? body : renumber(header, body), line),
    };
  });
}

/** For each block of `scheduled`, the places that its instructions have in `input`; -1 for one that is not there. */
export function placesInInput(input: Listing, scheduled: Listing): number[][] {
  let place = 0;
  const unmatched = input.blocks.map(({ lines }) => {
    const places = new Map<string, number[]>();
    for (const { identity } of lines) places.set(identity, [...(places.get(identity) ?? []), place++]);
    return places;
  });
  const own = scheduled.blocks.map(({ lines }, b) => lines.map(({ identity }) => unmatched[b].get(identity)?.shift()));
  const moved = ({ identity }: Line): number =>
    unmatched
      .find((places) => places.get(identity)?.length)
      ?.get(identity)
      ?.shift() ?? -1;
  return own.map((places, b) => places.map((found, i) => found ?? moved(scheduled.blocks[b].lines[i])));
}

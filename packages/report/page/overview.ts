import type { PageData, PageFinal } from '../src/html/page-data.js';
import { KIND_NAMES } from '../src/kinds.js';
import { count } from '../src/text/words.js';
import { card, disclosure, html, small, table } from './dom.js';
import { classOfKind, keyOf, lineLink, type Side, sentence, type View } from './view.js';

/** Beyond this, letters are left uncoloured. */
const MAX_COLOURED = 2000;

const WARNINGS_SHOWN = 3;

const FIGURES: readonly (readonly [keyof PageFinal['figures'], string])[] = [
  ['residentWaves', 'resident waves'],
  ['waves', "LLVM's waves"],
  ['vgprs', 'VGPRs'],
  ['sgprs', 'SGPRs'],
  ['spills', 'spills'],
  ['clocks', 'clocks'],
];

/** Each side's figure over the name of its order, and then what there is to say of the right one. */
function figures(view: View, textOf: (side: Side) => string, notes: readonly string[]): HTMLElement[] {
  const each = view.sides.map((side, at) =>
    html('div', {}, [
      html('div', { class: 'headline' }, [textOf(side)]),
      html('small', { class: keyOf(view, at) }, [side.order.label]),
    ]),
  );
  const said = notes.map((text, i) => sentence(view, i === 0 ? `Under ${view.sides[1].order.label}: ${text}` : text));
  return [html('div', { class: 'figures-of-sides' }, each), ...said];
}

function finalCard({ fn: { finals }, sides, state }: View): HTMLElement[] {
  if (finals.length === 0) return [];
  const known = FIGURES.filter(([key]) => finals.some(({ figures }) => figures[key] !== undefined));
  const rows = finals.map(({ label, figures }) => [
    [label],
    ...known.map(([key]) => [figures[key]?.toLocaleString('en') ?? '']),
  ]);
  const { label, notes } = finals[(sides.length > 0 ? sides[1].order.final : state.finals.at(-1)) ?? 0];
  const note = notes.length > 0 ? [html('p', {}, [finals.length > 1 ? `Under ${label}: ` : '', notes.join(' ')])] : [];
  const all = table('finals', ['version', ...known.map(([, name]) => name)], rows);
  return [
    card(
      ['Final code ', small(`after register allocation${notes.length > 0 ? '; clocks are estimates' : ''}`)],
      [all, ...note],
      'final',
    ),
  ];
}

function functionCard(view: View): HTMLElement[] {
  const { fn, state, sides } = view;
  const right = sides[1].order;
  const about = small(`of the function, ${fn.phase} allocation`);
  if (right.waves !== undefined) {
    const textOf = ({ order }: Side): string =>
      `${count(order.waves ?? 0, 'wave')}, ${count(order.clocks ?? 0, 'clock')}`;
    return [card(['Occupancy and time ', about], figures(view, textOf, right.occupancy))];
  }
  const note = right.peaks[state.file]?.note;
  const textOf = ({ order }: Side): string => `${order.peaks[state.file]?.registers} ${fn.files[state.file].name}`;
  return note ? [card(['Registers ', about], figures(view, textOf, [note]))] : [];
}

function interleaves({ sides }: View): HTMLElement[] {
  const all = sides.map(({ region }) => region.interleave).join('');
  if (all === '') return [];
  const coloured = (letters: string): (HTMLElement | string)[] =>
    letters.length > MAX_COLOURED ? [letters] : [...letters].map((l) => html('b', { class: classOfKind(l) }, [l]));
  const lines = sides.map(({ order, region }, side) =>
    html('div', { class: `key side-${side}`, title: order.label }, coloured(region.interleave)),
  );
  const legend = Object.entries(KIND_NAMES)
    .filter(([letter]) => all.includes(letter))
    .map(([letter, name]) => html('span', {}, [...coloured(letter), ` ${name}`]));
  return [html('div', { class: 'interleave' }, lines), html('div', { class: 'legend' }, legend)];
}

export function warningsCard({ warnings }: PageData, view: View): HTMLElement[] {
  const problems = view.columns.flatMap(({ label, problems = [] }, side) =>
    problems.map(([line, message]) => sentence(view, `In ${label}, line ${line}: ${message}`, side)),
  );
  const items = [...problems, ...warnings.map((text) => html('p', {}, [text]))];
  const rest = items.slice(WARNINGS_SHOWN);
  const more = rest.length > 0 ? [disclosure(count(rest.length, 'more warning'), () => rest)] : [];
  return items.length > 0 ? [card(['Warnings'], [...items.slice(0, WARNINGS_SHOWN), ...more], 'warnings')] : [];
}

/** Those of the whole function, the unmet first. */
export function hintsCard(view: View): HTMLElement[] {
  const { hints = [], label } = view.sides[1]?.order ?? {};
  if (hints.length === 0) return [];
  const item = ([line, text, isMet]: (typeof hints)[number]): HTMLElement => {
    const said = sentence(view, text);
    said.prepend(
      html('b', { class: isMet ? 'met' : 'unmet' }, [isMet ? 'Met' : 'Unmet']),
      ' ',
      lineLink(view, line, `line ${line}`),
      ': ',
    );
    return said;
  };
  const met = hints.filter(([, , isMet]) => isMet);
  const unmet = hints.filter(([, , isMet]) => !isMet);
  const rest = met.length > 0 ? [disclosure(`${met.length} met`, () => met.map(item))] : [];
  const heading = [`Hints: ${met.length} of ${hints.length} met `, small(`in the function, under ${label}`)];
  return [card(heading, [html('div', { class: 'long' }, unmet.map(item)), ...rest], 'hints')];
}

/** The figures that a reader wants first. */
export function overview(view: View): HTMLElement[] {
  if (view.sides.length === 0) return finalCard(view);
  const textOf = ({ region }: Side): string => count(region.cycles, 'cycle');
  const [bound, ...notes] = view.sides[1].region.cycleNotes;
  const cycles = figures(view, textOf, [`${textOf(view.sides[1])}. ${bound}`, ...notes]);
  const length = card(['Length ', small("of the region, on LLVM's model")], [...cycles, ...interleaves(view)]);
  return [...finalCard(view), html('div', { class: 'pair' }, [...functionCard(view), length])];
}

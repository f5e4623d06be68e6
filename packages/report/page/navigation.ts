// The controls that choose what is shown.
import type { PageData, PageFunction } from '../src/html/page-data.js';
import { count } from '../src/text/words.js';
import { isSamePlace, openingState, type Place, placesOf, sidesOf, ZOOMS } from './address.js';
import { button, choice, html, small } from './dom.js';
import { searchBox } from './search.js';
import type { View } from './view.js';

interface Entry {
  readonly name: string;
  readonly cost: number;
  readonly note: string;
}

const cyclesOf = ({ regions }: PageFunction): number => regions.reduce((sum, { cost }) => sum + cost, 0);

const clocksOf = ({ finals }: PageFunction): number => finals[0]?.figures.clocks ?? 0;

function entryOf(fn: PageFunction, { kind, index }: Place): Entry {
  if (kind === 'code') return { name: 'All final code', cost: clocksOf(fn), note: 'clocks' };
  if (kind === 'loop') {
    const { cost, versions } = fn.loops[index];
    const version = versions.findIndex((loop) => loop >= 0);
    const { line, depth } = fn.finals[version].loops[versions[version]];
    const whose = version > 0 ? `only ${fn.finals[version].label}` : 'final code';
    return { name: `Loop at ${line}`, cost, note: `clocks; ${whose}, depth ${depth}` };
  }
  const [{ block, loopDepth, cost }] = fn.regions.filter((region) => region.index === index);
  const size = count(fn.orders[1].regions[index].lines.length, 'instruction');
  return { name: `bb.${block}, region ${index}`, cost, note: `cycles; ${size}${loopDepth > 0 ? ', loop' : ''}` };
}

function entryButton(
  id: string,
  kind: string,
  { name, cost, note }: Entry,
  whole: number,
  isCurrent: boolean,
  go: () => void,
): HTMLElement {
  return button(
    {
      id,
      class: kind,
      title: name,
      'aria-current': String(isCurrent),
      style: `--share:${(100 * cost) / (whole || 1)}%`,
    },
    [html('span', { class: 'clipped' }, [name]), html('span', {}, [cost.toLocaleString('en')]), small(note)],
    go,
  );
}

function placeButtons({ fn, state, go }: View): HTMLElement[] {
  // A function has fewer loops than regions, and they would be lost at the end.
  const places = placesOf(fn).sort((a, b) => Number(a.kind === 'region') - Number(b.kind === 'region'));
  const [cycles, clocks] = [cyclesOf(fn), clocksOf(fn)];
  return places.map((place) => {
    const [id, whole] = [`${place.kind}-${place.index}`, place.kind === 'region' ? cycles : clocks];
    const open = (): void => go({ place, selection: undefined });
    return entryButton(id, 'place', entryOf(fn, place), whole, isSamePlace(place, state.place), open);
  });
}

export function ranking({ functions }: PageData, view: View): HTMLElement {
  const isScheduled = view.fn.regions.length > 0;
  const costs = functions.map(isScheduled ? cyclesOf : clocksOf);
  const most = costs.reduce((a, b) => Math.max(a, b));
  const entries = functions.flatMap((fn, i) => {
    const note = `${isScheduled ? 'cycles' : 'clocks'}${fn.isKernel ? '; kernel' : ''}`;
    const entry = { name: fn.name, cost: costs[i], note };
    const own = entryButton(`function-${i}`, 'function', entry, most, false, () => view.go(openingState(fn)));
    return fn === view.fn ? [own, ...placeButtons(view)] : [own];
  });
  const whose = (isScheduled ? view.fn.orders[1] : view.fn.finals[0]).label;
  const note = html('p', { class: 'muted clipped', title: whose }, [`under ${whose}`]);
  return html('nav', { 'aria-label': 'Functions and regions' }, [
    html('div', {}, [html('h2', {}, ['By estimated cost']), note]),
    ...entries,
  ]);
}

export function header({ title }: PageData, view: View, heading?: HTMLElement): HTMLElement {
  const { fn, state, go } = view;
  const key = state.place.kind === 'region' ? 'orders' : 'finals';
  const labels = fn[key].map(({ label }) => label);
  const sides = sidesOf(state);
  const pickers = (sides.length > 1 ? ['Left order', 'Right order'] : []).map((label, side) => {
    // A line means something else in another compile.
    const choose = (index: number): void =>
      go({ [key]: sides.with(side, index), ...(key === 'finals' && { selection: undefined }) });
    return html('span', { class: `key side-${side}` }, [choice(label, labels, sides[side], choose)]);
  });
  const about = key === 'orders' ? `${fn.phase} register allocation` : 'final code';
  const zooms = ZOOMS.map((zoom) => `zoom ×${zoom}`);
  return html('header', {}, [
    heading ?? html('h1', { class: 'clipped', title: fn.name }, [fn.name, ' ', small(`${title}, ${fn.cpu}, ${about}`)]),
    html('div', { class: 'choices' }, [
      searchBox(view),
      ...pickers,
      choice('Zoom', zooms, state.zoom, (zoom) => go({ zoom })),
    ]),
  ]);
}

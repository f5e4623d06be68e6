import type { Selection } from './address.js';
import { html, small } from './dom.js';
import { find } from './query.js';
import { lineLink, type View } from './view.js';

const LISTED = 100;

/** It outlives a change of region, which makes a new box. */
let query = '';

/** Searches the whole function. Enter goes to the next match, and with Shift to the one before. */
export function searchBox(view: View): HTMLElement {
  const input = html('input', {
    ...{ id: 'search', type: 'search', 'aria-label': 'Search', autocomplete: 'off', spellcheck: 'false' },
    placeholder: 'Search   /',
    title: 'An opcode, a register or a line',
  });
  const results = html('div', { class: 'results card', role: 'status', tabindex: -1 });
  // The orders of MIR share their lines, so one side is enough.
  const sides = view.sides.length > 0 ? [1] : [...view.columns.keys()].reverse();
  let matches: Selection[] = [];
  let selected: Selection | undefined;

  function item({ line, side }: Selection): HTMLElement {
    const { instrs, label } = view.columns[side];
    const link = lineLink(view, line, `${line}  ${instrs[line][0]}`, side);
    return html('div', { class: 'clipped' }, [sides.length > 1 ? small(`${label} `) : '', html('code', {}, [link])]);
  }

  function update(): void {
    query = input.value;
    matches = sides.flatMap((side) => find(view.columns[side].instrs, query).map((line) => ({ line, side })));
    const total = matches.length === 1 ? '1 match' : `${matches.length} matches`;
    const note = matches.length > LISTED ? `; the first ${LISTED} are listed, and Enter reaches all` : '';
    results.hidden = query.trim() === '';
    results.replaceChildren(small(`${total} in this function${note}`), ...matches.slice(0, LISTED).map(item));
  }

  input.value = query;
  update();
  input.addEventListener('input', update);
  input.addEventListener('keydown', ({ key, shiftKey }) => {
    if (key !== 'Enter' || matches.length === 0) return;
    const at = matches.findIndex(
      ({ line, side }) => line === selected?.line && (sides.length === 1 || side === selected.side),
    );
    const { line, side } = matches[(shiftKey ? Math.max(at, 0) + matches.length - 1 : at + 1) % matches.length];
    view.select(line, side, 'jump');
  });
  view.onSelect((selection) => {
    selected = selection;
  });
  return html('search', {}, [input, results]);
}

type Attributes = Readonly<Record<string, string | number>>;
export type Child = Node | string;

function fill<E extends Element>(element: E, attributes: Attributes, children: readonly Child[]): E {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
  for (const child of children) element.append(child);
  return element;
}

/** Strings become text nodes, so a name from the input is never read as markup. */
export function html<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  attributes: Attributes = {},
  children: readonly Child[] = [],
): HTMLElementTagNameMap[Tag] {
  return fill(document.createElement(tag), attributes, children);
}

export function svg(tag: string, attributes: Attributes = {}, children: readonly Child[] = []): SVGElement {
  return fill(document.createElementNS('http://www.w3.org/2000/svg', tag), attributes, children);
}

export function button(attributes: Attributes, children: readonly Child[], action: () => void): HTMLButtonElement {
  const element = html('button', { type: 'button', ...attributes }, children);
  element.addEventListener('click', action);
  return element;
}

/** A button that gives way to what it stands for, and hands the focus on. */
export function fold(label: string, rest: () => readonly Child[]): HTMLElement {
  const opener = button({ class: 'link more' }, [label], () => {
    const opened = html('span', { tabindex: -1 }, rest());
    opener.replaceWith(opened);
    (opened.querySelector('a') ?? opened).focus();
  });
  return opener;
}

/** `rest` is made when it is first opened. */
export function disclosure(label: string, rest: () => readonly Child[]): HTMLElement {
  const element = html('details', {}, [html('summary', {}, [label])]);
  element.addEventListener('toggle', () => element.append(...rest()), { once: true });
  return element;
}

/** A path that gives up its folders before its name and line. */
export function sourcePlace(source: string): HTMLElement {
  const name = source.replace(/.*[/\\]/, '');
  const folders = html('span', { class: 'clipped' }, [source.slice(0, source.length - name.length)]);
  return html('small', { class: 'source', title: source }, [folders, html('span', {}, [name])]);
}

export function choice(
  label: string,
  options: readonly string[],
  chosen: number,
  action: (index: number) => void,
): HTMLSelectElement {
  const items = options.map((option) => html('option', {}, [option]));
  const element = html('select', { 'aria-label': label, id: label.replaceAll(' ', '-').toLowerCase() }, items);
  element.selectedIndex = chosen;
  element.addEventListener('change', () => action(element.selectedIndex));
  return element;
}

export const card = (heading: readonly Child[], children: readonly Child[], kind = ''): HTMLElement =>
  html('section', { class: `card ${kind}` }, [html('h2', {}, heading), ...children]);

export const small = (text: string): HTMLElement => html('small', {}, [text]);

/** Each cell is a list of children. */
export function table(
  kind: string,
  headings: readonly string[],
  rows: readonly (readonly (readonly Child[])[])[],
): HTMLElement {
  const rowOf = (tag: 'th' | 'td', cells: readonly (readonly Child[])[]): HTMLElement =>
    html(
      'tr',
      {},
      cells.map((cell) => html(tag, {}, cell)),
    );
  const head = html('thead', {}, [
    rowOf(
      'th',
      headings.map((heading) => [heading]),
    ),
  ]);
  return html('table', { class: kind }, [
    head,
    html(
      'tbody',
      {},
      rows.map((cells) => rowOf('td', cells)),
    ),
  ]);
}

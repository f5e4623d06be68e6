import { type Child, html } from '@ms/report/internal/page';

/** Replaces the children, and gives the focus back to the one with the same id. */
export function redraw(parent: HTMLElement, children: readonly Child[]): void {
  const id = parent.contains(document.activeElement) && document.activeElement?.id;
  parent.replaceChildren(...children);
  if (id) document.getElementById(id)?.focus({ preventScroll: true });
}

export const idOf = (label: string): string => label.toLowerCase().replace(/[^a-z\d]+/g, '-');

export type Option = readonly [value: string, text: string, title?: string];

/** The value `''` stands for no choice. */
export function menu(
  label: string,
  options: readonly Option[],
  chosen: string | undefined,
  choose: (value?: string) => void,
): HTMLElement {
  const items = options.map(([value, text, title = '']) => html('option', { value, title }, [text]));
  const select = html('select', { id: idOf(label), 'aria-label': label }, items);
  select.value = chosen ?? '';
  select.addEventListener('change', () => choose(select.value || undefined));
  return select;
}

export function numberBox(
  label: string,
  limits: Record<string, string | number>,
  value: number | undefined,
  set: (value?: number) => void,
): HTMLElement {
  const input = html('input', { type: 'number', id: idOf(label), ...limits, value: value ?? '' });
  input.addEventListener(
    'change',
    () => input.reportValidity() && set(input.value === '' ? undefined : input.valueAsNumber),
  );
  return input;
}

export function checkBox(id: string, isOn: boolean, set: (isOn: boolean) => void): HTMLElement {
  const input = html('input', { type: 'checkbox', id: idOf(id), ...(isOn && { checked: '' }) });
  input.addEventListener('change', () => set(input.checked));
  return input;
}

export const field = (label: string, control: HTMLElement, title = ''): HTMLElement =>
  html('label', { class: 'field', title }, [html('span', { class: 'clipped' }, [label]), control]);

export function download(name: string, text: string): void {
  const href = URL.createObjectURL(new Blob([text], { type: 'application/octet-stream' }));
  html('a', { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

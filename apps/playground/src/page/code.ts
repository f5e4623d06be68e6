import { button, html, small } from '@ms/report/internal/page';
import type { createEditor, Editor } from '../editor.js';
import { OWN, OWN_FILE } from '../session.js';
import { asset } from './assets.js';
import type { Store } from './store.js';
import { download } from './widgets.js';

/** The code runs once typing pauses for this long. */
const PAUSE_MILLISECONDS = 250;

/** The user's own strategy, while it is the chosen one. */
export function codePane(store: Store): HTMLElement {
  const holder = html('div', { class: 'editor' });
  let editor: Promise<Editor> | undefined;
  let typed: string | undefined;
  let timer = 0;

  function commit(): void {
    const code = typed;
    typed = undefined;
    if (code !== undefined) store.changeStrategy({ code }, 'typing');
  }

  function onType(text: string): void {
    typed = text;
    clearTimeout(timer);
    timer = setTimeout(commit, PAUSE_MILLISECONDS);
  }

  const save = button(
    { class: 'action', title: `The file for ms --strategy ./${OWN_FILE}` },
    [`Download ${OWN_FILE}`],
    () => download(OWN_FILE, store.session.current.code ?? ''),
  );
  const pane = html('div', { class: 'code', hidden: '' }, [
    holder,
    html('div', { class: 'bar' }, [small('It runs as you type.'), save]),
  ]);
  holder.addEventListener('focusout', commit);
  addEventListener('beforeunload', commit);
  store.on('session', async () => {
    pane.hidden = store.session.current.strategy !== OWN;
    document.body.classList.toggle('editing', !pane.hidden);
    if (pane.hidden) return;
    editor ??= asset<typeof createEditor>('editor').then((create) => create(holder, onType));
    const ready = await editor;
    if (typed === undefined) ready.setText(store.session.current.code ?? '');
  });
  store.on('answer', async () => (await editor)?.mark(store.failure));
  return pane;
}

// Getting code in and out, undo, and sharing.
import { button, html } from '@ms/report/internal/page';
import examples from '../examples.json' with { type: 'json' };
import { type Choices, isSameSource, OWN } from '../session.js';
import { fieldsOf, sourceField } from './address.js';
import { jobOf, type Store } from './store.js';
import { download, menu, type Option, redraw } from './widgets.js';

/** A file that `ms playground` was started with. */
export interface Served extends Partial<Choices> {
  readonly source: { readonly name: string; readonly text: string };
}

const MOST_BYTES = 2 ** 25;

const isTyping = ({ target }: Event): boolean =>
  target instanceof Element &&
  target.closest('input:not([type=checkbox], [type=range]), textarea, [contenteditable]') !== null;

async function openFile(store: Store, file: File | undefined): Promise<void> {
  if (file === undefined) return;
  if (file.size > MOST_BYTES)
    return store.say(`${file.name} is over ${MOST_BYTES / 2 ** 20} MiB; split it by function.`);
  const text = await file.text().catch(() => undefined);
  if (text === undefined) store.say(`${file.name} cannot be read.`);
  else if (/\.m?[jt]s$/.test(file.name))
    store.changeStrategy({ strategy: OWN, code: text, heuristics: undefined, switched: undefined });
  else store.load({ name: file.name, text });
}

function codeDialog(store: Store): [HTMLElement, HTMLElement] {
  const area = html('textarea', {
    'aria-label': 'MIR or assembly',
    spellcheck: 'false',
    wrap: 'off',
    placeholder: 'MIR from llc -stop-before=machine-scheduler, or AMD GPU assembly',
  });
  const use = (): void => {
    dialog.close();
    const { name = '', text = '' } = store.job ?? {};
    const { cpu, launch, source } = store.session;
    // An edit of the code keeps its processor and launch, and other code does not.
    const isEdit = !('example' in source) && area.value.slice(0, 40) === text.slice(0, 40);
    if (area.value.trim() && area.value !== text)
      store.load({ name: isEdit ? name : 'pasted', text: area.value }, isEdit ? { cpu, launch } : {});
  };
  const dialog: HTMLDialogElement = html('dialog', { class: 'card' }, [
    html('h2', {}, ['Paste or edit the code']),
    area,
    html('div', { class: 'bar' }, [
      button({ class: 'action' }, ['Cancel'], () => dialog.close()),
      button({ class: 'action primary' }, ['Use this code'], use),
    ]),
  ]);
  const open = (): void => {
    area.value = store.job?.text ?? '';
    dialog.showModal();
    area.select();
  };
  return [
    button({ class: 'action', title: 'You can also paste or drop code anywhere on the page' }, ['Paste…'], open),
    dialog,
  ];
}

async function saveResult(store: Store): Promise<void> {
  // The store's own job lags behind while the engine is busy.
  const job = await jobOf(store.session).catch((error) => store.say(`Nothing was saved: ${error.message}`));
  if (!job) return;
  const { about, value, failure } = await store.engine.ask(job, 'result');
  if (value === undefined) return store.say(`Nothing was saved: ${failure?.message}`);
  const name = `${job.name.replace(/.*[/\\]/, '').replace(/(\.\w+)?( \([^()]*\))*$/, '')}.scheduled.${about.kind === 'mir' ? 'mir' : 's'}`;
  download(name, value);
  const others = about.kind === 'assembly' && job.current.edits?.some(([fn]) => fn !== about.function);
  store.say(
    about.kind === 'mir'
      ? `To compile it: ms compile FILE.ll --order ${/^[\w.-]+$/.test(name) ? name : `"${name}"`}`
      : `Saved ${name}${others ? ', with the changes to this function only' : ''}.`,
  );
}

async function share(store: Store, remember: () => void): Promise<void> {
  if (!sourceField(store.session.source)) return store.say('This code is too long for a link.');
  remember();
  // The query holds the key to the served files.
  const link = `${location.href.replace(/[?#].*/, '')}${location.hash || `#${fieldsOf(store.session)}`}`;
  const copied = navigator.clipboard?.writeText(link) ?? Promise.reject();
  store.say(
    await copied.then(
      () => 'The link is copied. It holds the code and all your choices.',
      () => 'Copy the address: it holds the code and all your choices.',
    ),
  );
}

function listen(store: Store): void {
  addEventListener('dragover', (event) => event.dataTransfer?.types.includes('Files') && event.preventDefault());
  addEventListener(
    'drop',
    (event) => {
      if (!event.dataTransfer?.files.length) return;
      event.preventDefault();
      event.stopPropagation();
      void openFile(store, event.dataTransfer.files[0]);
    },
    { capture: true },
  );
  addEventListener('paste', (event) => {
    const text = event.clipboardData?.getData('text');
    if (text && !isTyping(event)) store.load({ name: 'pasted', text });
  });
  addEventListener('keydown', (event) => {
    const key = event.key?.toLowerCase();
    if (!(event.ctrlKey || event.metaKey) || !['z', 'y'].includes(key) || isTyping(event)) return;
    event.preventDefault();
    if (key === 'y' || event.shiftKey) store.travel(store.future, store.past);
    else store.travel(store.past, store.future);
  });
}

export function toolbar(store: Store, served: readonly Served[], remember: () => void): HTMLElement {
  const picker = html('span');
  const file = html('input', { type: 'file', hidden: '' });
  file.addEventListener('change', () =>
    openFile(store, file.files?.[0]).then(() => Object.assign(file, { value: '' })),
  );
  const action = (label: string, title: string, act: () => void): HTMLButtonElement =>
    button({ class: 'action', title }, [label], act);
  const undo = action('Undo', 'Ctrl+Z', () => store.travel(store.past, store.future));
  const redo = action('Redo', 'Ctrl+Shift+Z', () => store.travel(store.future, store.past));
  const panel = button(
    { class: 'action', 'aria-label': 'Settings', 'aria-expanded': 'true', title: 'Shows or hides the settings' },
    ['☰'],
    () => {
      panel.ariaExpanded = String(!document.body.classList.toggle('no-settings'));
    },
  );
  const note = html('span', { id: 'note', class: 'muted', role: 'status' });
  const stop = action('Stop', 'Stops the scheduler', () => store.engine.stop());
  const all: Served[] = [...served];

  function draw(): void {
    const { source } = store.session;
    const isOpen = (one: Served): boolean => isSameSource(one.source, source);
    if ('text' in source && !all.some(isOpen)) all.push({ source });
    const options = [
      ...all.map(({ source: { name } }, at): Option => [String(at), name]),
      ...examples.map(({ id, title }): Option => [id, title]),
    ];
    const choose = (value = ''): void => {
      const { source: chosen, ...choices } = all[Number(value)] ?? { source: { example: value } };
      store.load(chosen, choices);
    };
    const chosen = 'example' in source ? source.example : String(all.findIndex(isOpen));
    if (picker.querySelector('select')?.length !== options.length)
      redraw(picker, [menu('Code', options, chosen, choose)]);
    Object.assign(picker.firstElementChild ?? {}, { value: chosen });
    [undo.disabled, redo.disabled] = [store.past.length === 0, store.future.length === 0];
    note.textContent = store.note;
  }

  store.on('session', draw);
  store.on('note', draw);
  listen(store);
  return html('header', { class: 'toolbar' }, [
    panel,
    html('h1', {}, ['ms ', html('span', {}, ['playground'])]),
    picker,
    action('Open…', 'MIR, assembly, or a strategy', () => file.click()),
    file,
    ...codeDialog(store),
    html('span', { class: 'working' }, ['Working… ', stop]),
    note,
    undo,
    redo,
    action('Download', 'The code in its new order', () => saveResult(store)),
    action('Share', 'Copies a link to all of this', () => share(store, remember)),
  ]);
}

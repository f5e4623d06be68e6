import { button, html } from '@ms/report/internal/page';
import { OWN } from '../session.js';
import { FRESH, fieldsOf, privateStateOf, storedSession } from './address.js';
import { codePane } from './code.js';
import { controls } from './controls.js';
import { searchPane } from './search.js';
import { Store } from './store.js';
import { type Served, toolbar } from './toolbar.js';
import { reportOf } from './views.js';

/** `ms playground` prints an address with the key to its files. */
async function servedFiles(): Promise<Served[]> {
  const key = new URLSearchParams(location.search).get('key');
  const response = key ? await fetch('files', { headers: { authorization: key } }).catch(() => undefined) : undefined;
  return response?.ok ? response.json() : [];
}

function banner(store: Store): HTMLElement {
  const element = html('div', { id: 'banner' });
  store.on('answer', () => {
    const { failure, session } = store;
    const { pinned, current } = session;
    const hidden = pinned.strategy === OWN && (current.strategy !== OWN || pinned.code !== current.code);
    const consent = html('div', { class: 'card consent' }, [
      html('p', {}, [
        'This link holds a strategy in TypeScript, which has not been run. It would run apart from this page, with no network.',
      ]),
      button({ class: 'action primary' }, ['Run its code'], () => store.show({ ...store.session, isForeign: false })),
      hidden
        ? html('details', {}, [html('summary', {}, ['The code of its baseline']), html('pre', {}, [pinned.code ?? ''])])
        : '',
    ]);
    element.replaceChildren(
      store.asksConsent ? consent : '',
      failure ? html('p', { class: 'card problem', role: 'alert' }, [String(failure.message)]) : '',
    );
    document.body.classList.toggle('failing', failure !== undefined);
  });
  return element;
}

async function main(): Promise<void> {
  const store = new Store();
  store.engine.start();
  const served = await servedFiles();
  const report = reportOf(store);
  const [upper, lower] = controls(store);
  const settings = html('section', { class: 'settings', 'aria-label': 'Settings' }, [
    html('div', {}, [upper, codePane(store), lower]),
    searchPane(store),
  ]);
  const stage = html('div', { class: 'stage' }, [banner(store), report.root]);
  document.body.prepend(
    toolbar(store, served, () => report.remember()),
    settings,
    stage,
  );

  let { source } = store.session;
  let isFromAddress = false;
  store.on('session', () => {
    const { session } = store;
    // The place in one file means nothing in another.
    const isOther = !isFromAddress && session.source !== source;
    const place = isOther ? '' : location.hash.slice(1).replace(/&?\b(example|source|choices)=[^&]*/g, '');
    source = session.source;
    if (isOther) report.close();
    history.replaceState(
      { ...history.state, ...(isOther && { spot: undefined }), ...privateStateOf(session) },
      '',
      `#${place}${fieldsOf(session)}`,
    );
  });
  for (const event of ['session', 'answer'] as const)
    store.on(event, () => document.body.setAttribute('aria-busy', String(store.isBusy)));

  function followAddress(): void {
    const first = { ...FRESH, ...(served[0] ?? { source: store.session.source }) };
    isFromAddress = true;
    try {
      const session = storedSession() ?? (store.job ? store.session : first);
      if (store.job && fieldsOf(session) === fieldsOf(store.session)) {
        report.restore();
        return;
      }
      if (store.job) store.past.push(store.session);
      report.close();
      store.show(session);
    } catch {
      store.show(store.job ? store.session : first);
      store.say('The link is damaged or cut short, so it could not be opened.');
    } finally {
      isFromAddress = false;
    }
  }
  addEventListener('popstate', followAddress);
  followAddress();
}

void main();

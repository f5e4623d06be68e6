// The search has an engine of its own, so the page stays in use. It runs in rounds of rising effort, which gives it
// something to show when it is stopped.
import { button, html } from '@ms/report/internal/page';
import type { Job } from '../protocol.js';
import { type Edits, editsOf, withEdits } from '../session.js';
import { Engine } from './engine.js';
import type { Store } from './store.js';
import { field, numberBox } from './widgets.js';

/** Shares of the effort. */
const ROUNDS = [1 / 16, 1 / 4, 1];
const ALL_ROUNDS = ROUNDS.reduce((sum, share) => sum + share);

const subjectOf = (job: Job | undefined): string =>
  JSON.stringify([job?.text.length, job?.name, job?.cpu, job?.llvm, job?.launch]);

export function searchPane(store: Store): HTMLElement {
  const engine = new Engine();
  const progress = html('progress', { max: 1, value: 0, hidden: '', 'aria-label': 'Progress of the search' });
  const status = html('small', { id: 'search-status', role: 'status' });
  let effort = 1;
  let running: Job | undefined;

  async function run(job: Job): Promise<void> {
    let best: { found: Edits['found']; fn: string; value: number; name: string } | undefined;
    let [done, paceMilliseconds, ending] = [0, 0, 'Done.'];
    const started = performance.now();
    const said = (): string =>
      best
        ? `Best: ${best.value.toLocaleString('en')} ${best.name}${best.fn === store.about.function ? '' : `, in ${best.fn}`}.`
        : '';
    for (const [round, share] of ROUNDS.entries()) {
      const since = performance.now();
      const tick = (): void => {
        // Within a round, the bar goes by how long the one before took.
        const within = paceMilliseconds ? 1 - Math.exp((since - performance.now()) / (share * paceMilliseconds)) : 0;
        progress.value = (done + share * within) / ALL_ROUNDS;
        status.textContent = `Round ${round + 1} of ${ROUNDS.length}, ${Math.round((performance.now() - started) / 1000)} s. ${said()}`;
      };
      tick();
      const timer = setInterval(tick, 500);
      const { about, value, failure } = await engine.ask(job, 'search', effort * share);
      clearInterval(timer);
      if (value === undefined) {
        ending = failure?.message ?? '';
        break;
      }
      if (!best || value.figures[0].value <= best.value)
        best = { found: value.found, fn: about.function ?? '', ...value.figures[0] };
      [done, paceMilliseconds] = [done + share, (performance.now() - since) / share];
    }
    status.textContent = `${ending} ${isFor(job) ? said() : ''}`;
    if (!best || !isFor(job)) return;
    const { current } = store.session;
    store.change({ current: withEdits(current, best.fn, { found: best.found }) });
    if (editsOf(current, best.fn).moves?.length)
      store.say('The search’s order replaced your moves. Undo brings them back.');
  }

  const isFor = (job: Job): boolean => subjectOf(job) === subjectOf(store.job) && job.text === store.job?.text;

  const start = button({ id: 'run-search', class: 'action primary' }, ['Run the search'], async () => {
    if (running || !store.job) return engine.stop();
    const { seed, aliasAnalysis } = store.job.current;
    running = {
      ...store.job,
      function: store.session.function ?? store.job.function,
      current: { seed, aliasAnalysis },
      pinned: {},
    };
    [start.textContent, progress.hidden] = ['Stop the search', false];
    await run(running);
    engine.stop();
    [start.textContent, progress.hidden, running] = ['Run the search', true, undefined];
  });
  let searched: Job | undefined;
  store.on('answer', () => {
    if (running && !isFor(running))
      engine.stop('It was stopped, as the code, the processor, the LLVM or the launch has changed.');
    else if (!running && searched && (!isFor(searched) || searched.function !== store.job?.function))
      status.textContent = '';
    searched = store.job;
  });
  const setEffort = (value = 1): void => {
    effort = value;
  };
  const box = numberBox('Effort', { min: 0.01, max: 1000, step: 'any' }, effort, setEffort);
  return html('div', { class: 'search' }, [
    html('div', { class: 'bar' }, [field('Effort', box, 'The work to spend, as a multiple of the usual'), start]),
    progress,
    status,
  ]);
}

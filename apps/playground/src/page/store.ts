// The session, its undo history, and the engine's latest answer to it.
import examples from '../examples.json' with { type: 'json' };
import type { About, Failure, Job, Picture } from '../protocol.js';
import {
  type Choices,
  type Edits,
  editsOf,
  isSameSource,
  OWN,
  runsOwnCode,
  type Session,
  type Source,
  type Version,
  withEdits,
} from '../session.js';
import { FRESH } from './address.js';
import { asset } from './assets.js';
import { Engine } from './engine.js';

/** `session`: it was changed. `answer`: the engine has caught up with it. `note`: there is something to say. */
type Event = 'session' | 'answer' | 'note';

/** Work that is out of date is waited for this long, since a new worker starts cold. */
const PATIENCE_MILLISECONDS = 1500;

const PROOF_MILLISECONDS = 700;

export async function jobOf({ source, isForeign, ...choices }: Session): Promise<Job> {
  // Code that has not been agreed to does not even reach the engine.
  const allowed = (version: Version): Version =>
    !isForeign ? version : version.strategy === OWN ? {} : { ...version, code: undefined };
  const job = { ...choices, current: allowed(choices.current), pinned: allowed(choices.pinned) };
  if (!('example' in source)) return { ...job, ...source };
  const example = examples.find(({ id }) => id === source.example);
  if (example === undefined) throw new Error(`there is no example '${source.example}'`);
  const files = await asset<{ text: string; model?: string }>(`examples/${example.id}`);
  return { ...job, ...files, function: job.function ?? example.function, name: example.file.replace(/.*\//, '') };
}

export class Store {
  readonly engine = new Engine();
  session: Session = { ...FRESH, source: { example: examples[0].id } };
  /** What the rest is the answer to. */
  job: Job | undefined;
  about: About = {};
  /** The latest that was made, which a failure leaves in place. */
  picture: Picture | undefined;
  failure: Failure | undefined;
  note = '';
  readonly past: Session[] = [];
  readonly future: Session[] = [];
  private readonly listeners: [Event, () => void][] = [];
  isBusy = false;
  private lastCause: string | undefined;
  private impatience = 0;

  get asksConsent(): boolean {
    return this.session.isForeign === true && runsOwnCode(this.session);
  }

  /** Of the function that is open. */
  get edits(): Edits {
    return editsOf(this.session.current, this.about.function ?? '');
  }

  on(event: Event, listener: () => void): void {
    this.listeners.push([event, listener]);
  }

  say(note: string): void {
    this.note = note;
    this.emit('note');
  }

  /** Changes in a row that have the same `cause` are undone together. */
  change(changes: Partial<Session>, cause?: string): void {
    if (cause === undefined || cause !== this.lastCause) this.past.push(this.session);
    this.future.length = 0;
    this.show({ ...this.session, ...changes }, cause);
  }

  /** Moves and a search's order would hide what this does, so they go. */
  changeStrategy(changes: Partial<Version>, cause?: string, more: Partial<Session> = {}): void {
    const { current } = this.session;
    this.change({ current: { ...current, ...changes, edits: undefined }, ...more }, cause);
    if (current.edits?.some(([, { found }]) => found))
      this.say('The search’s order was dropped, with any moves. Undo brings it back.');
    else if (current.edits?.length) this.say('The moves were dropped. Undo brings them back.');
  }

  edit(edits: Edits, cause?: string): void {
    this.change({ current: withEdits(this.session.current, this.about.function ?? '', edits) }, cause);
  }

  /**
   * A strategy of one's own comes along, to be tried on the new code. Code that was left with moves or a search's order
   * opens as it was left, unless that strategy has been rewritten since.
   */
  load(source: Source, choices: Partial<Choices> = {}): void {
    const { current, isForeign } = this.session;
    this.past.push(this.session);
    this.future.length = 0;
    const strategy = current.strategy === OWN ? OWN : undefined;
    const left = this.past.findLast((session) => isSameSource(session.source, source));
    if (left?.current.code === current.code && (left?.current.edits?.length || left?.pinned.edits?.length))
      this.show(left);
    else this.show({ ...FRESH, current: { strategy, code: current.code }, ...choices, source, isForeign });
  }

  travel(from: Session[], to: Session[]): void {
    const session = from.pop();
    if (session === undefined) return;
    to.push(this.session);
    this.show(session);
  }

  show(session: Session, cause?: string): void {
    this.session = session;
    this.lastCause = cause;
    this.note = '';
    clearTimeout(this.impatience);
    if (!this.isBusy) void this.catchUp();
    else if (this.job && runsOwnCode(this.job))
      this.impatience = setTimeout(() => this.engine.stop(), PATIENCE_MILLISECONDS);
    this.emit('session');
  }

  private emit(event: Event): void {
    for (const [wanted, listener] of this.listeners) if (wanted === event) listener();
  }

  private async catchUp(): Promise<void> {
    this.isBusy = true;
    for (let asked: Session | undefined; asked !== this.session; ) {
      asked = this.session;
      const before = this.job;
      try {
        this.job = await jobOf(asked);
        const { about, value, failure } = await this.engine.ask(this.job, 'picture');
        const isSameCode = before?.text === this.job.text;
        this.about = failure && isSameCode ? { ...this.about, ...about } : about;
        this.picture = value ?? (isSameCode ? this.picture : undefined);
        this.failure = failure;
      } catch (error) {
        [this.about, this.picture, this.failure] = [{}, undefined, error as Error];
      }
      clearTimeout(this.impatience);
      if (asked === this.session) this.isBusy = false;
      // While a key repeats, the page follows as fast as it can.
      if (asked === this.session || !this.failure) this.emit('answer');
    }
    const asked = this.session;
    if (this.picture?.isUnproved && !this.failure) setTimeout(() => this.prove(asked), PROOF_MILLISECONDS);
  }

  private async prove(asked: Session): Promise<void> {
    if (asked !== this.session || !this.job) return;
    const { value } = await this.engine.ask(this.job, 'picture', true);
    if (asked !== this.session || !value?.page.functions[0].finals[0].problems?.length) return;
    this.picture = value;
    this.emit('answer');
  }
}

// The page's end of the line to the engine. That is a worker inside a sandboxed frame: it has no origin, and the frame's
// policy forbids every request. It may run a stranger's code, so its messages are only ever data; a library of remote
// calls would let it name properties of this page.
import { html } from '@ms/report/internal/page';
import type { Answer, FromEngine, Job, Request, Subject, ToEngine } from '../protocol.js';
import { runsOwnCode } from '../session.js';
import { asset } from './assets.js';

/** The build lists them. */
declare const TABLES: readonly string[];

/** The time for a strategy of the user's: 5 seconds, and 20 more for each megabyte of code. */
const secondsFor = ({ text }: Job): number => Math.round(5 + text.length / 50_000);

export class Engine {
  private frame: HTMLElement | undefined;
  private port: MessagePort | undefined;
  private queue: Promise<unknown> = Promise.resolve();
  private finish: ((answer: Answer) => void) | undefined;
  private hasRunOwnCode = false;
  private stops = 0;
  private loads = 0;
  private seconds: number | undefined;
  private timer = 0;

  /** Requests are answered in turn. It never rejects. */
  ask<Name extends keyof Subject>(job: Job, name: Name, ...args: Parameters<Subject[Name]>): Promise<Answer<Name>> {
    const { stops } = this;
    const answer = this.queue.then(() =>
      stops === this.stops
        ? this.run({ job, name, args } as Request)
        : { about: {}, failure: { message: 'It was stopped.' } },
    );
    this.queue = answer;
    return answer as Promise<Answer<Name>>;
  }

  /** Ends whatever runs or waits. The next request starts a new worker. */
  stop(message = 'It was stopped.'): void {
    this.stops++;
    this.finish?.({ about: {}, failure: { message } });
    this.discard();
  }

  private discard(): void {
    this.port?.close();
    this.frame?.remove();
    this.port = undefined;
    this.hasRunOwnCode = false;
  }

  private run(request: Request): Promise<Answer> {
    const isOwn = runsOwnCode(request.job);
    // Such code may have changed anything in the worker.
    if (this.hasRunOwnCode && !isOwn) this.discard();
    this.hasRunOwnCode = isOwn;
    this.seconds = isOwn ? secondsFor(request.job) : undefined;
    return new Promise((resolve) => {
      this.finish = (answer) => {
        this.finish = undefined;
        this.watch();
        resolve(answer);
      };
      this.start().postMessage({ request } satisfies ToEngine);
      this.watch();
    });
  }

  /** Starts the strategy's time anew, unless the engine is waiting for the site. */
  private watch(): void {
    const { seconds } = this;
    clearTimeout(this.timer);
    if (!this.finish || seconds === undefined || this.loads > 0) return;
    this.timer = setTimeout(
      () => this.stop(`The strategy did not end within ${seconds} seconds, and was stopped.`),
      1000 * seconds,
    );
  }

  private load(name: string): Promise<string> {
    this.loads++;
    this.watch();
    return asset(name).finally(() => {
      this.loads--;
      this.watch();
    });
  }

  start(): MessagePort {
    if (this.port) return this.port;
    const { port1: port, port2 } = new MessageChannel();
    const frame = html('iframe', { sandbox: 'allow-scripts', src: 'sandbox.html', hidden: '' });
    const loaded = new Promise((resolve) => frame.addEventListener('load', resolve));
    Promise.all([this.load('engine'), loaded]).then(
      ([code]) => frame.contentWindow?.postMessage(code, '*', [port2]),
      (error: Error) => this.stop(error.message),
    );
    port.onmessage = async ({ data }: MessageEvent<FromEngine>) => {
      if ('answer' in data) return this.finish?.(data.answer);
      if (!TABLES.includes(data.table)) return;
      const json = await this.load(`tables/${data.table}`).catch(() => undefined);
      port.postMessage({ table: data.table, json } satisfies ToEngine);
    };
    document.body.append(frame);
    this.frame = frame;
    this.port = port;
    return port;
  }
}

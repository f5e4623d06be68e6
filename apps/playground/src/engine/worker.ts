// The engine's end of the line. The page sends one request at a time.
import { KIND_NAMES, textKind } from '@ms/driver/internal/input/text-kind';
import type { About, Answer, FromEngine, Job, Request, Subject, ToEngine } from '../protocol.js';
import { openAssembly } from './assembly.js';
import { openMir } from './mir.js';
import { failureOf } from './modules.js';

const HEAD = 2 ** 16;

function open(job: Job, about: About): Promise<Subject> {
  const { name, text } = job;
  const kind = textKind(text.slice(0, HEAD), name);
  if (kind === 'mir') return openMir(job, about);
  if (kind === 'assembly') return openAssembly(job, about);
  if (kind === undefined && !text.includes('\0')) throw new Error(`${name} is neither MIR nor AMD GPU assembly`);
  const what = kind ? KIND_NAMES[kind] : 'not UTF-8 text';
  throw new Error(
    `${name} is ${what}. IR, source code and code objects need LLVM: open them with 'ms playground FILE'`,
  );
}

async function answer({ job, name, args }: Request): Promise<Answer> {
  const about: About = {};
  try {
    const subject = await open(job, about);
    return { about, value: Reflect.apply(subject[name], subject, args) };
  } catch (error) {
    return { about, failure: failureOf(error) };
  }
}

addEventListener('message', ({ ports: [port] }) => {
  const send = (message: FromEngine): void => port.postMessage(message);
  const waiting = new Map<string, (json?: string) => void>();
  const tables = new Map<string, Promise<{ data: unknown }>>();
  async function fetchTable(table: string): Promise<{ data: unknown }> {
    send({ table });
    const json = await new Promise<string | undefined>((resolve) => waiting.set(table, resolve));
    if (json !== undefined) return { data: JSON.parse(json) };
    tables.delete(table);
    throw new Error(`the table ${table} could not be loaded from this site`);
  }
  // The build puts this in the place of each import of a table.
  Object.assign(globalThis, {
    loadTable: (name: string) => tables.get(name) ?? tables.set(name, fetchTable(name)).get(name),
  });
  port.onmessage = async ({ data }: MessageEvent<ToEngine>) => {
    if ('table' in data) return waiting.get(data.table)?.(data.json);
    const done = await answer(data.request);
    try {
      send({ answer: done });
    } catch (error) {
      // A strategy can put a function where data belongs.
      send({ answer: { about: {}, failure: failureOf(error) } });
    }
  };
});

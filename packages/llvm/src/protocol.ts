// The conversation with the plug-in, native/bridge.cpp.
//
// A message is "<kind> <bytes>\n" and that many bytes. The plug-in sends a request: one message, whose fields are
// parted by zero bytes. The answer is a message for each of its parts, and then `end`. Every request holds all that its
// answer depends on, so that any server, or any thread of one, can answer it.
import type { Duplex } from 'node:stream';
import type { Phase } from './llc.js';

export interface Request {
  /**
   * Each function is met before LLVM's scheduler, and `schedule` and `applied` come only if an answer asks for them. In a
   * build with saved schedules, `module` comes first, with no `name`, and with a line for each function's name in `mir`.
   * Where LLVM's software pipeliner may run, `pipeline` comes before `meet`.
   */
  readonly kind: 'module' | 'pipeline' | 'meet' | 'schedule' | 'applied';
  readonly phase: Phase;
  /** As in the assembly: without the `\01` that keeps a name from being mangled. */
  readonly name: string;
  readonly triple: string;
  readonly cpu: string;
  /** The function and what it needs of its module, as a MIR file. Empty for `meet`. */
  readonly mir: string;
}

/** In a clang build for a GPU, each function is sent once more when LLVM has added its waits and wait states. */
export interface FinalRequest {
  readonly kind: 'final';
  readonly name: string;
  readonly cpu: string;
  /** As for `-mattr`. The last names the wave size. */
  readonly features: string;
  /** Its instructions and the labels of its blocks, with inline assembly as it was written but for the operands. */
  readonly assembly: string;
}

/** One instruction, to put before a line of {@link FinalRequest.assembly} or in its place. Lines count from 1. */
export interface LineEdit {
  readonly line: number;
  readonly kind: 'insert' | 'replace';
  readonly text: string;
}

/** Each answer about a function takes the place of the one before. */
export interface Answer {
  /**
   * Has `schedule` sent, before LLVM's scheduler. With `meanwhile` that one runs, as `llvm` says, while the answer is worked
   * out, which must then name it too.
   */
  readonly ask?: 'before' | 'meanwhile';
  /** Of an answer to `meet`: it holds for all functions of this processor, which are then not met. */
  readonly always?: boolean;
  /** Lets LLVM's scheduler run, with this value of `-misched` or, if it is empty, the compile's own. */
  readonly llvm?: string;
  /** What order.ts makes. It is applied after LLVM's scheduler. */
  readonly order?: string;
  readonly renumber?: boolean;
  /** Done at once, so that what `ask` then sends has no hints. */
  readonly dropHints?: boolean;
  /** Keys and values in turn, parted by zero bytes. They are set last. */
  readonly attributes?: string;
  /** Of an answer to `module`: flags as llc takes them, one on each line. Those that LLVM itself knows are set. */
  readonly options?: string;
  /** Of the same: the functions to make as they would be if read from text, one on each line. */
  readonly fromText?: string;
  /** Of an answer to `pipeline`: lets the pipeliner run. */
  readonly pipelined?: boolean;
  /** Asks for `applied`. */
  readonly report?: boolean;
  /** Of an answer to `final`: what {@link encodeEdits} makes. */
  readonly edits?: string;
  /** For the compiler's standard error. */
  readonly print?: string;
  /** Shown once in a compile. */
  readonly warn?: string;
  /** Ends the compile with this error. */
  readonly fail?: string;
}

export type Responder = (request: Request) => Answer | Promise<Answer>;

export type Finisher = (request: FinalRequest) => Answer | Promise<Answer>;

export function encodeEdits(edits: readonly LineEdit[]): string | undefined {
  const place = ({ line, kind }: LineEdit): number => 2 * line + Number(kind === 'replace');
  const inOrder = [...edits].sort((a, b) => place(a) - place(b));
  return inOrder.map(({ line, kind, text }) => `${line} ${kind} ${text.trim()}`).join('\n') || undefined;
}

function decode(kind: string, fields: readonly string[]): Request | FinalRequest {
  if (kind === 'final') {
    const [name, cpu, features, assembly] = fields;
    return { kind, name, cpu, features, assembly };
  }
  const [phase, name, triple, cpu, mir] = fields;
  return { kind, phase, name, triple, cpu, mir } as Request;
}

async function* chunks(channel: Duplex): AsyncGenerator<Buffer> {
  try {
    yield* channel;
  } catch {
    // The channel breaks only when the compiler dies, and the compiler's end is what gets reported.
  }
}

async function* requests(channel: Duplex): AsyncGenerator<Request | FinalRequest> {
  let parts: Buffer[] = [];
  let missing = 0;
  for await (const chunk of chunks(channel)) {
    parts.push(chunk);
    missing -= chunk.length;
    if (missing > 0) continue;
    const received = Buffer.concat(parts);
    const start = received.indexOf('\n') + 1;
    const [kind, bytes] = received.toString('latin1', 0, start).split(' ');
    missing = start === 0 ? 1 : start + Number(bytes) - received.length;
    // The plug-in waits for each answer, so nothing follows a request.
    parts = missing > 0 ? [received] : [];
    if (missing > 0) continue;
    yield decode(kind, received.toString('utf8', start).split('\0'));
  }
}

function encode(answer: Answer): string {
  return Object.entries({ ...answer, end: true })
    .filter(([, value]) => value !== undefined && value !== false)
    .map(([kind, value]) => (value === true ? `${kind} 0\n` : `${kind} ${Buffer.byteLength(`${value}`)}\n${value}`))
    .join('');
}

/** Answers the plug-in until the compiler ends. Only a clang build needs `finish`. */
export async function converse(channel: Duplex, respond: Responder, finish: Finisher = () => ({})): Promise<void> {
  for await (const request of requests(channel)) {
    channel.write(encode(await (request.kind === 'final' ? finish(request) : respond(request))));
  }
}

import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { constants } from 'node:os';
import { basename } from 'node:path';
import type { Duplex } from 'node:stream';
import { buffer, text } from 'node:stream/consumers';
import { LlvmError } from './error.js';

/** Ways to stop a program early. */
export interface RunLimits {
  /** Ten minutes unless given: some of LLVM's schedulers never finish. */
  readonly timeoutMs?: number;
  /** Kills the program; the call then rejects with the signal's reason. */
  readonly signal?: AbortSignal;
}

export interface RunOptions extends RunLimits {
  readonly input?: string | Uint8Array;
  readonly env?: Readonly<Record<string, string>>;
  /** It gets a session of its own, so that all that it starts ends with it. Linux may then forget the user's `nice`. */
  readonly startsOthers?: boolean;
  /** Talks to the program over its descriptor 3. If it rejects, the program is killed. */
  readonly converse?: (channel: Duplex) => Promise<void>;
}

export interface RunResult {
  readonly stdout: Buffer;
  readonly stderr: string;
}

const DEFAULT_TIMEOUT_MS = 600_000;
const MAX_DIAGNOSIS_LINES = 12;
/** The shell's statuses. */
const CANNOT_RUN = [126, 127];
const KILLED = 128;

/**
 * Runs a program beside a watcher, which kills it, or the process group that `$0` names, when descriptor 4 closes. That
 * happens however the thread that started it ends, so no program outlives a signal, a crash or a worker that was
 * stopped. Ctrl-C is for that thread to act on.
 */
const SUPERVISE = `exec 5>&2 2>/dev/null 6<&0; trap '' INT
"$@" <&6 2>&5 4<&- 5>&- 6<&- & job=$!
exec <&- 6<&-
(read _ <&4; kill -9 \${0:-$job}) >&- 3>&- 5>&- &
wait $job; status=$?
kill -9 $!; wait; exit $status`;

/** Runs a program to its end. `status` is undefined if it ran out of time. */
export async function execute(
  program: string,
  args: readonly string[],
  { input, env, startsOthers, converse, signal, timeoutMs = DEFAULT_TIMEOUT_MS }: RunOptions = {},
): Promise<RunResult & { readonly status: number | undefined }> {
  signal?.throwIfAborted();
  const child = spawn('/bin/sh', ['-c', SUPERVISE, startsOthers ? '0' : '', program, ...args], {
    stdio: ['pipe', 'pipe', 'pipe', converse ? 'pipe' : 'ignore', 'pipe'],
    // Resolving the symbols of a crash takes seconds, and the stack is not shown.
    env: { ...process.env, LLVM_DISABLE_SYMBOLIZATION: '1', ...env },
    detached: startsOthers,
  });
  const killed = new AbortController();
  const kill = (): void => {
    child.stdio[4]?.destroy();
    killed.abort();
  };
  const endGroup = (): void => {
    try {
      if (startsOthers) process.kill(-(child.pid as number), 'SIGKILL');
    } catch {
      // All have ended by themselves.
    }
  };
  let isLate = false;
  const timer = setTimeout(() => {
    isLate = true;
    kill();
  }, timeoutMs);
  signal?.addEventListener('abort', kill);
  // A program that stops reading has failed, and its exit status says why.
  child.stdin?.on('error', () => {}).end(input);

  let conversationFailure: { cause: unknown } | undefined;
  const conversation = converse?.(child.stdio[3] as Duplex).catch((cause: unknown) => {
    conversationFailure = { cause };
    kill();
  });
  try {
    const exit = once(child, 'exit').finally(endGroup);
    // What a killed program has started may hold its output open.
    const [[status], [stdout, stderr]] = await Promise.all([
      exit,
      Promise.race([
        Promise.all([buffer(child.stdout as Duplex), text(child.stderr as Duplex)]),
        once(killed.signal, 'abort').then((): [Buffer, string] => [Buffer.alloc(0), '']),
      ]),
    ]);
    signal?.throwIfAborted();
    // After a failure, the conversation may be waiting for a scheduler that never ends.
    if (status === 0) await conversation;
    if (conversationFailure) throw conversationFailure.cause;
    return { stdout, stderr, status: isLate ? undefined : (status ?? KILLED + constants.signals.SIGKILL) };
  } finally {
    clearTimeout(timer);
    signal?.removeEventListener('abort', kill);
    for (const stream of child.stdio) stream?.destroy();
  }
}

/** Runs a program to its end. Anything but exit status 0 is an {@link LlvmError}. */
export async function run(program: string, args: readonly string[], options: RunOptions = {}): Promise<RunResult> {
  const { status, stdout, stderr } = await execute(program, args, options);
  if (status === 0) return { stdout, stderr };
  const name = basename(program);
  if (status === undefined) {
    throw new LlvmError(`${name} was stopped after ${(options.timeoutMs ?? DEFAULT_TIMEOUT_MS) / 1000} s`, 'timeout');
  }
  if (CANNOT_RUN.includes(status)) throw new LlvmError(`cannot run ${program}: ${stderr.split(': ').at(-1)?.trim()}`);
  const [killedBy] = Object.entries(constants.signals).find(([, number]) => number === status - KILLED) ?? [];
  const cause = diagnosis(stderr.replaceAll(`${program}: error: `, '').replace(/^ms: error: /m, ''));
  throw new LlvmError(`${name} ${killedBy ? `crashed (${killedBy})` : 'failed'}: ${cause}`);
}

/** The part of standard error that names the cause, without function dumps, remarks and stack traces. */
function diagnosis(stderr: string): string {
  const start = Math.max(0, stderr.indexOf('*** Bad machine code'));
  const [beforeStack] = stderr.slice(start).split(/^(?:PLEASE submit a bug report|Stack dump)/m);
  const lines = beforeStack.split('\n').filter((line) => line.trim() !== '' && !line.startsWith('remark: '));
  return lines.slice(0, MAX_DIAGNOSIS_LINES).join('\n') || 'no message';
}

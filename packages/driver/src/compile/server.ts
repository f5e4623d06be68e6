// Stays warm between the compiles of a build. The plug-in starts it, and starts another whenever it finds none.
import { statSync } from 'node:fs';
import { createServer, type Socket } from 'node:net';
import { availableParallelism } from 'node:os';
import { type Answer, clangFlags, converse, type FinalRequest, type Request as Message } from '@ms/llvm/internal';
import pLimit from 'p-limit';
import { phasesOf } from '../build/plan.js';
import { failureOf } from '../errors.js';
import { ownFiles } from '../identity.js';
import { installedLlvm } from '../input/llvm.js';
import { llcSchedulerOf } from '../options.js';
import { moduleFiles, pluginsOf } from '../plugins/files.js';
import { createPool, type Pool, THIS_THREAD } from '../pool.js';
import { buildPlan, buildResponder, type ServerOptions } from './answer.js';

const LISTENING_DESCRIPTOR = 3;
/** Some 25,000 instructions, which no built-in strategy but the search takes more than seconds for. */
const QUICK_MIR_LENGTH = 4e6;
const FEW_COMPILES = 2;

/** The flags that put the options' schedules into a clang build. `command` is to call {@link serveBuild} with its last word. */
export async function flagsForClang(
  given: Omit<ServerOptions, 'llvmVersion'> & { readonly lto?: boolean },
  command: readonly string[],
): Promise<string[]> {
  const llvm = await installedLlvm();
  const options = { ...given, llvmVersion: llvm.version };
  await buildResponder(options);
  // These choose the tables, and may be set for this call alone.
  const pinned = ['MS_LLVM_BIN', 'XDG_CACHE_HOME'].map((name) => `${name}=${process.env[name] ?? ''}`);
  // The folder goes along, because a strategy may be named by a relative path.
  return clangFlags(llvm, ['env', ...pinned, ...command, JSON.stringify({ folder: process.cwd(), options })], {
    // Saved schedules may come and go while the flags stay.
    phases: options.schedule === undefined ? phasesOf(await buildPlan(options)) : ['pre-ra', 'post-ra'],
    isStrict: options.strict,
    isVerified: llcSchedulerOf(options) !== undefined,
    readsEnvironment: pluginsOf(options).length > 0,
    isSaved: options.schedule !== undefined,
    coversLto: given.lto,
  });
}

/** Gives a function that says whether a file that decides the schedules has changed since this call. */
async function watchSources(options: ServerOptions): Promise<() => boolean> {
  const { schedule } = options;
  const files = [...ownFiles(), ...(await moduleFiles(options))];
  // A folder's own time tells of files that come and go.
  if (schedule !== undefined) files.push(schedule, ...(await import('../build/replay.js')).savedFiles(schedule));
  const stamp = (): string => files.map((file) => statSync(file, { throwIfNoEntry: false })?.ctimeMs).join();
  const first = stamp();
  return () => stamp() !== first;
}

export async function serveBuild(settings: string): Promise<void> {
  const { folder, options } = JSON.parse(settings) as { folder: string; options: ServerOptions };
  process.chdir(folder);
  const hasChanged = await watchSources(options);
  const pool = await createPool(availableParallelism());
  const isQuick = pluginsOf(options).length === 0 && ![options.strategy, options.postRaStrategy].includes('search');
  // A function's time starts when a thread is free for it.
  const inTurn = pLimit(availableParallelism());
  const compiles = new Set<Socket>();
  const endAfter = (seconds: number) => setTimeout(() => process.exit(), seconds * 1000);

  async function answer(by: Pool, message: Message | FinalRequest, compile: AbortController): Promise<Answer> {
    const timer = setTimeout(() => compile.abort(new Error('timed out')), options.timeout * 1000);
    const limits = { signal: compile.signal };
    const isFinal = message.kind === 'final';
    return (isFinal ? by.run('finish', message, limits) : by.run('answer', { options, message }, limits))
      .catch((error) => ({
        fail: `${isFinal ? 'checking' : 'scheduling'} ${message.name}: ${failureOf(error).message}`,
      }))
      .finally(() => clearTimeout(timer));
  }

  // The way to another thread costs as much as a small function. But this one cannot be stopped, nor serve many.
  const respondIn =
    (compile: AbortController) =>
    (message: Message | FinalRequest): Promise<Answer> => {
      const { length } = message.kind === 'final' ? message.assembly : message.mir;
      return isQuick && length < QUICK_MIR_LENGTH && compiles.size <= FEW_COMPILES
        ? answer(THIS_THREAD, message, compile)
        : inTurn(answer, pool, message, compile);
    };

  const server = createServer((socket) => {
    clearTimeout(idle);
    compiles.add(socket);
    const gone = new AbortController();
    socket.on('error', () => {});
    socket.on('close', () => {
      // A compile that leaves without its answer was killed, and most likely its build with it.
      const isOver = !server.listening || inTurn.activeCount > 0;
      gone.abort();
      compiles.delete(socket);
      if (compiles.size === 0) idle = endAfter(isOver ? 0 : options.idle);
    });
    if (!hasChanged()) return void converse(socket, respondIn(gone), respondIn(gone));
    // The compiles under way are seen through, while this one starts a new server.
    server.close();
    socket.destroy();
  }).listen({ fd: LISTENING_DESCRIPTOR });
  let idle = endAfter(options.idle);
}

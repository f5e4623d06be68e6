import { createHash, randomUUID } from 'node:crypto';
import { mkdir, rename, writeFile } from 'node:fs/promises';
import { Socket } from 'node:net';
import { dirname, join } from 'node:path';
import type { Duplex } from 'node:stream';
import { fileURLToPath } from 'node:url';
import type { Llvm } from './install.js';
import type { Phase } from './llc.js';
import { buildPlugin, cacheDirectory } from './native-build.js';
import { encodeOrder } from './order.js';
import { CHANNEL_DESCRIPTOR } from './process.js';

/**
 * Given a MIR file with one function, gives it back scheduled. Instructions may change places, also between blocks,
 * and gain or lose `dead`, `killed` and `undef`. The bridge does not judge whether the order is legal.
 */
export type Scheduler = (mir: string, phase: Phase, functionName: string) => string | Promise<string>;

/** Which of LLVM's schedulers to replace. */
export interface BridgeOptions {
  /** Default: `['pre-ra']`. LLVM schedules the other phase as usual. */
  readonly phases?: readonly Phase[];
  /** In these phases LLVM's scheduler runs first, so that the function arrives in LLVM's order. */
  readonly afterLlvm?: readonly Phase[];
  /**
   * Functions that LLVM schedules in both phases, as in a plain compile, each with `default` or a name that `-misched`
   * takes. A `-misched` among the flags then has no effect.
   */
  readonly leaveToLlvm?: Readonly<Record<string, string>>;
  /**
   * Numbers the instructions afresh after applying an order. The allocator ranks values by their length in these
   * numbers, so its result then depends on the order alone, and not on the moves that led there as in a plain compile.
   */
  readonly renumber?: boolean;
}

/** One function's passage through the bridge, as two MIR files that LLVM printed. */
export interface AppliedSchedule {
  readonly name: string;
  readonly phase: Phase;
  readonly before: string;
  readonly after: string;
}

export function bridgePlugin(llvm: Llvm): Promise<string> {
  return buildPlugin(llvm, fileURLToPath(new URL('../native/bridge.cpp', import.meta.url)));
}

/** LLVM rejects these as unknown if the plug-in did not load, which it would otherwise ignore. */
export function bridgeArguments(options: BridgeOptions): string[] {
  const { phases = ['pre-ra'], afterLlvm = [], leaveToLlvm = {}, renumber } = options;
  return [
    ...(renumber ? ['-ms-renumber'] : []),
    ...phases.map((phase) => `-ms-${phase}`),
    ...afterLlvm.map((phase) => `-ms-after-llvm=${phase}`),
    ...Object.entries(leaveToLlvm).map(([name, scheduler]) => `-ms-leave=${name}=${scheduler}`),
  ];
}

async function* chunks(channel: Duplex): AsyncGenerator<Buffer> {
  try {
    yield* channel;
  } catch {
    // The channel breaks only when the compiler dies, and the compiler's end is what gets reported.
  }
}

async function* messages(channel: Duplex): AsyncGenerator<{ kind: string; payload: string }> {
  let pending = Buffer.alloc(0);
  for await (const chunk of chunks(channel)) {
    pending = Buffer.concat([pending, chunk]);
    for (let headerEnd = pending.indexOf('\n'); headerEnd >= 0; headerEnd = pending.indexOf('\n')) {
      const [kind, bytes] = pending.toString('latin1', 0, headerEnd).split(' ');
      const end = headerEnd + 1 + Number(bytes);
      if (pending.length < end) break;
      yield { kind, payload: pending.toString('utf8', headerEnd + 1, end) };
      pending = pending.subarray(end);
    }
  }
}

/** Answers the plug-in until the compiler ends. */
export async function converse(
  channel: Duplex,
  schedule: Scheduler,
  onApplied?: (applied: AppliedSchedule) => void,
): Promise<void> {
  let request: Omit<AppliedSchedule, 'after'> | undefined;
  for await (const { kind, payload } of messages(channel)) {
    if (kind === 'applied' && request) {
      const module = request.before.slice(0, request.before.indexOf('\n---\n') + 1);
      onApplied?.({ ...request, after: module + payload });
      continue;
    }
    const name = /^name: +'?(.*?)'?$/m.exec(payload)?.[1] ?? '';
    request = { name, phase: kind as Phase, before: payload };
    const order = encodeOrder(payload, await schedule(payload, request.phase, name));
    channel.write(`order ${order.length}\n${order}`);
  }
}

/** Schedules for the compiler that started this process through {@link clangFlags}, until that compiler ends. */
export function serveCompiler(schedule: Scheduler): Promise<void> {
  return converse(new Socket({ fd: CHANNEL_DESCRIPTOR }), schedule);
}

/** The flags that make clang start `command`, a program that calls {@link serveCompiler}, and take its schedules. */
export async function clangFlags(
  llvm: Llvm,
  command: readonly string[],
  options: BridgeOptions = {},
): Promise<string[]> {
  // In a script, so that the flags hold no spaces or quotes for a build system to mangle.
  const script = `#!/bin/sh\nexec ${command.map((word) => `'${word.replaceAll("'", "'\\''")}'`).join(' ')}\n`;
  const server = join(cacheDirectory(), 'servers', createHash('sha256').update(script).digest('hex').slice(0, 16));
  await mkdir(dirname(server), { recursive: true });
  const partial = `${server}.${randomUUID()}`;
  await writeFile(partial, script, { mode: 0o755 });
  await rename(partial, server);
  const llvmOptions = [`-ms-server=${server}`, ...bridgeArguments(options)];
  return [`-fplugin=${await bridgePlugin(llvm)}`, ...llvmOptions.map((option) => `-mllvm=${option}`)];
}

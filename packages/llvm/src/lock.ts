// One process at a time for a file.

/** A lock that has not been renewed for `staleMs` is a killed process's, and is taken over. `waitMs` must outlast that. */
export interface Locking {
  readonly staleMs: number;
  readonly waitMs: number;
}

const RETRY_MS = 250;

/**
 * Node 20 gives status 13 to a program whose top-level `await` never ends, unless a status is set. The lock library's
 * `signal-exit` always sets one, which would make such a program succeed.
 */
function forgetSuccess(): void {
  if (process.exitCode === 0) process.exitCode = undefined;
}

/** Waits for the lock of `path`, and gives its release. A process that is suspended can lose a lock, and is not told. */
export async function lockFile(path: string, { staleMs, waitMs }: Locking): Promise<() => Promise<void>> {
  // The library changes the process as it loads, so only a program that locks gets it.
  const { lock } = (await import('proper-lockfile')).default;
  process.off('exit', forgetSuccess).prependListener('exit', forgetSuccess);
  const retries = { retries: waitMs / RETRY_MS, factor: 1, minTimeout: RETRY_MS };
  const release = await lock(path, { realpath: false, stale: staleMs, update: 1000, retries, onCompromised() {} });
  return () => release().catch(() => {});
}

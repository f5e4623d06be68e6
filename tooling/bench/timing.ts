import { spawnSync } from 'node:child_process';

/** What one process cost. */
export interface Timing {
  /** By the wall clock. */
  readonly seconds: number;
  readonly stdout: string;
  readonly stderr: string;
}

/** Runs a command to its end, and throws if it fails. */
export function timed(command: string, args: readonly string[]): Timing {
  // Node reads these certificates at every start, which is no cost of ours.
  const { NODE_EXTRA_CA_CERTS: _, ...env } = process.env;
  const start = performance.now();
  const { status, stdout, stderr, error } = spawnSync(command, args, { encoding: 'utf8', env, maxBuffer: 2 ** 30 });
  const seconds = (performance.now() - start) / 1000;
  if (status !== 0) throw new Error(`${command} failed: ${error?.message ?? stderr}`);
  return { seconds, stdout, stderr };
}

/** The median of several measurements. */
export function median(runs: number, measure: () => number): number {
  return Array.from({ length: runs }, measure).sort((a, b) => a - b)[Math.floor(runs / 2)];
}

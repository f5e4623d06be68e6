import { execFileSync, spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

export { scratch } from '../../../packages/driver/test/scratch.js';

export const root = fileURLToPath(new URL('../../..', import.meta.url));
export const bin = join(root, 'apps/cli/bin/ms.js');

// Tests run the bundle that users run. This does nothing when it is up to date.
execFileSync(process.execPath, [join(root, 'apps/cli/bundle.mjs')]);

/** Runs `ms`, from the repository's root unless `options.cwd` is given. */
export function ms(args, options = {}) {
  // A test's own time limit can't interrupt this call.
  const limits = { maxBuffer: 2 ** 28, timeout: 300_000 };
  return spawnSync(process.execPath, [bin, ...args], { cwd: root, encoding: 'utf8', ...limits, ...options });
}

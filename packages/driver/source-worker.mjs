// The entry of a worker thread in the workspace, where the package is not built and a thread cannot load TypeScript.
// The command's bundle has the same code. This file is not published.
import { bundle } from '../../apps/cli/bundle.mjs';

await bundle();
export const { runTask } = await import('../../apps/cli/dist/lib/worker.js');

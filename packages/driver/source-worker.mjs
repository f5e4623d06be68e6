// The entry of a worker thread in the workspace, where the package is not built. It is not published.
import { register } from 'tsx/esm/api';

register();
export const { runTask } = await import(new URL('src/worker.ts', import.meta.url).href);

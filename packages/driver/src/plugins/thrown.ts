import { writeSync } from 'node:fs';

const FRAME = /^ +at (?:.* \()?(?:file:\/\/)?(\/.+?:\d+):\d+/gm;

/** ` (at FILE:LINE)` for the place in a plug-in's own code that threw, or nothing if the stack shows none. */
export function placeOf(thrown: unknown): string {
  const ours = new URL('.', import.meta.url).pathname;
  const places = Array.from(String(Object(thrown).stack).matchAll(FRAME), ([, place]) => place);
  const place = places.find((one) => !one.startsWith(ours) && !/\/node_modules\/(@ms|jiti|tinypool)\//.test(one));
  return place ? ` (at ${place})` : '';
}

export function describeThrown(thrown: unknown): string {
  return `${Object(thrown).message ?? String(thrown)}${placeOf(thrown)}`;
}

/** For an error that nothing caught, as from a timer: it says so if a plug-in's code threw it. */
export const blamed = (uncaught: unknown): unknown =>
  placeOf(uncaught) ? new Error(`a plug-in failed in the background: ${describeThrown(uncaught)}`) : uncaught;

let isClaimed = false;
let isToPrepare = false;

export const isOwnProcess = (): boolean => isClaimed;

/** Says that this process or thread is ours, so that loading a plug-in may change how it behaves. */
export function claimProcess(): void {
  isClaimed = true;
  isToPrepare = true;
}

/** Listeners run inside `process.exit`, so the stack shows who called it. */
function failIfPluginExits(code: number): void {
  const place = placeOf(new Error());
  if (place === '') return;
  const message = `ms: error: a plug-in called process.exit(${code})${place}, so its work is unfinished\n`;
  writeSync(process.stderr.fd, message);
  process.exitCode = 1;
}

export function prepareProcess(): void {
  if (!isToPrepare) return;
  isToPrepare = false;
  process.setSourceMapsEnabled(true);
  // Standard output carries results, which a plug-in's debugging must not get into.
  globalThis.console = new console.Console(process.stderr);
  process.on('exit', failIfPluginExits);
}

// Runs a module of TypeScript, which may import our packages.
import * as assembly from '@ms/assembly';
import * as dag from '@ms/dag';
import * as machineModel from '@ms/machine-model';
import * as mir from '@ms/mir';
import * as mutations from '@ms/mutations';
import * as regpressure from '@ms/regpressure';
import * as scheduler from '@ms/scheduler';
import * as search from '@ms/search';
import * as strategies from '@ms/strategies';
import * as targets from '@ms/targets';
import * as timing from '@ms/timing';
import { transform } from 'sucrase';
import type { Failure } from '../protocol.js';
import { OWN_FILE } from '../session.js';
import { Recent } from './recent.js';

const PACKAGES = new Map<string, object>([
  ['@ms/assembly', assembly],
  ['@ms/dag', dag],
  ['@ms/machine-model', machineModel],
  ['@ms/mir', mir],
  ['@ms/mutations', mutations],
  ['@ms/regpressure', regpressure],
  ['@ms/scheduler', scheduler],
  ['@ms/search', search],
  ['@ms/strategies', strategies],
  ['@ms/targets', targets],
  ['@ms/timing', timing],
]);

function require(name: string): object {
  const found = PACKAGES.get(name);
  if (found) return found;
  throw new Error(`cannot import '${name}': the playground has only ${[...PACKAGES.keys()].join(', ')}`);
}

const modules = new Recent<unknown>(4);

/** Every line keeps its number, so that a stack names the place in `text`. */
export function defaultExport(text: string, file: string): unknown {
  return modules.get(text, () => {
    const { code } = transform(text, { transforms: ['typescript', 'imports'], disableESTransforms: true });
    const exports: { default?: unknown } = {};
    // biome-ignore lint/security/noGlobalEval: running the user's code is the purpose, and this is inside the sandbox.
    globalThis.eval(`(function (exports, require) {${code}\n})\n//# sourceURL=${file}`)(exports, require);
    if (exports.default !== undefined) return exports.default;
    throw new Error(`${file} has no default export; end it with 'export default' and the strategy`);
  });
}

function lineOf(thrown: unknown, depth = 0): number | undefined {
  const { loc, stack, cause } = Object(thrown);
  const line = loc?.line ?? new RegExp(`${OWN_FILE}:(\\d+)`).exec(stack)?.[1];
  return line ? Number(line) : cause && depth < 8 ? lineOf(cause, depth + 1) : undefined;
}

/** The libraries' messages name the flags of the command line. */
export const withoutFlags = (message: string): string =>
  message
    .replace(/(,? as)? with --mcpu( gfx\w+)?/, ' under Processor')
    .replace(/ with --(lds|workgroup-size|trips)/, ' under Launch');

export function failureOf(thrown: unknown): Failure {
  const line = lineOf(thrown);
  // The text runs as a function, where V8's advice on await does not hold.
  const message = String(Object(thrown).message ?? thrown).replace(
    / \(\d+:\d+\)$| and the top level bodies of modules$/,
    '',
  );
  return { message: line ? `${OWN_FILE}:${line}: ${message}` : withoutFlags(message), line };
}

// When the heap runs out, V8 ends the process with no way to catch it. So work that would not fit is refused first.
import { createRequire } from 'node:module';
import { isMainThread } from 'node:worker_threads';
import type { MachineFunction } from '@ms/mir';
import type { ParsedFunction } from '@ms/mir/internal';
import { DriverError } from '../errors.js';
import { warn } from '../warnings.js';

/** The heap that each kind of work takes for an item: less than on the leanest extreme shape, and more than on the worst. */
const BYTES_PER_ITEM = {
  read: [60, 160],
  schedule: [60, 350],
  compare: [120, 480],
  check: [280, 700],
  explain: [400, 1300],
};

/** An operand is one item, and these count as several. */
const ITEMS_PER_LINE = 4;
const ITEMS_PER_FUNCTION = 40;

const MIB = 2 ** 20;
/** Any heap holds this much, so small inputs are spared loading `node:v8`. */
const ALWAYS_FITS = 32 * MIB;
/** Our own code and tables, and the part of the heap that is only for new objects. */
const RESERVED = 80 * MIB;

function itemsOf(fn: MachineFunction): number {
  const lines = fn.blocks.reduce((sum, { instructions }) => sum + 1 + instructions.length, 0);
  return ITEMS_PER_FUNCTION + ITEMS_PER_LINE * lines + (fn as ParsedFunction).operands.count;
}

/** Throws if the heap has no room to do some work on these functions, all at once, and warns if it may have none. */
export function checkHeap(work: keyof typeof BYTES_PER_ITEM, functions: readonly MachineFunction[]): void {
  const items = functions.reduce((sum, fn) => sum + itemsOf(fn), 0);
  const [least, most] = BYTES_PER_ITEM[work].map((bytes) => bytes * items);
  if (most < ALWAYS_FITS) return;
  const v8: typeof import('node:v8') = createRequire(import.meta.url)('node:v8');
  const heap = v8.getHeapStatistics().heap_size_limit;
  if (most + RESERVED <= heap) return;
  const [{ file, line, name }] = functions;
  const subject = functions.length > 1 ? `${file}: the file` : `${file}:${line}: function '${name}'`;
  const trouble =
    `too large to ${work} in Node's heap of ${Math.round(heap / MIB)} MiB; ` +
    `split it, or set NODE_OPTIONS=--max-old-space-size=${Math.ceil((most + RESERVED) / MIB)}`;
  if (least >= ALWAYS_FITS && least + RESERVED > heap) throw new DriverError(`${subject} is ${trouble}`, 'memory');
  // A worker that runs out only fails its task, which is reported.
  if (isMainThread) warn(`${subject} may be ${trouble}`);
}

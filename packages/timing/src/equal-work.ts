// A function's clocks are for one wave, and a wave of another version may do more of the work, or less.
import type { FunctionTiming, LoopTiming } from './timings.js';

/**
 * `launch`: the whole kernel on its grid. `wave`: each wave does the same. `tile`: each workgroup does. `products`: the
 * multiplications of matrix instructions.
 */
export type WorkUnit = 'launch' | 'wave' | 'tile' | 'products';

/** Versions of one kernel, set side by side. Costs mean something only beside each other. */
export interface EqualWork {
  readonly by: WorkUnit;
  /** For each version. */
  readonly costs: readonly number[];
  /** The same for a loop of one version. */
  costOf(version: number, loop: LoopTiming): number;
}

/** Amounts of work within this factor count as the same. */
const SAME = 1.02;
/** Code that moves so many times the bytes of another was unrolled, or given another tile. */
const UNROLLED = 1.9;

const spread = (values: readonly number[]): number => Math.max(...values) / Math.min(...values) || 1;

/** The innermost loop in which a function spends most. */
export function mainLoopOf<Loop extends LoopTiming>({ loops }: { readonly loops: readonly Loop[] }): Loop | undefined {
  const timeIn = ({ clocks, weight }: LoopTiming): number => clocks * weight;
  return loops.filter(({ isInnermost }) => isInnermost).sort((a, b) => timeIn(b) - timeIn(a))[0];
}

const isGuessed = ({ loops }: FunctionTiming): boolean => loops.some(({ tripsFrom }) => tripsFrom === 'assumed');

function unitOf(versions: readonly FunctionTiming[]): WorkUnit | { readonly refusal: string } {
  const hasProducts = versions.every(({ products }) => products > 0);
  const loopBytes = versions.map((fn) => mainLoopOf(fn)?.bytes ?? 0);
  const amounts = versions.map(({ products, bytes }) => (hasProducts ? products : bytes));
  const isSameTile = spread(amounts.map((amount, at) => amount * versions[at].groupWaves)) <= SAME;
  const isKnown = !versions.some(isGuessed);
  const isGuessedAlike = versions.every(isGuessed) && spread(loopBytes) < UNROLLED;
  const hasGrids = versions.every(({ microseconds }) => microseconds !== undefined);
  if (hasGrids && (isKnown || (!hasProducts && isGuessedAlike))) return 'launch';
  if (spread(amounts) <= SAME) return 'wave';
  if (isSameTile) return 'tile';
  if (hasProducts) return 'products';
  if (!isKnown && !isGuessedAlike)
    return { refusal: 'their loops differ in work, and repeat an unknown number of times; give --trips' };
  const isAlike = spread(amounts) < UNROLLED && spread(versions.map(({ groupWaves }) => groupWaves)) === 1;
  return isAlike ? 'wave' : { refusal: 'their workgroups move different amounts of data; give --grid' };
}

/** Finds the work that versions of a kernel have in common, or says why none is known. On several devices, costs are time. */
export function equalWork(versions: readonly FunctionTiming[]): EqualWork | { readonly refusal: string } {
  const by = unitOf(versions);
  if (typeof by === 'object') return by;
  const scales = versions.map(({ device, microseconds = 0, clocks, groupWaves }) =>
    by === 'launch'
      ? microseconds / (clocks || 1)
      : (by === 'tile' ? groupWaves : 1) /
        (device.megahertz * device.computeUnits * (device.cpu.startsWith('gfx9') ? 2 : 1)),
  );
  const costOf = (version: number, { clocks, weight, products }: LoopTiming): number =>
    scales[version] * clocks * (by === 'products' ? 1 / products : weight);
  // With trips that are only assumed, what lies outside the loops would get a weight by chance.
  const loops = versions.map((fn) => fn.loops.filter(({ isInnermost, products }) => isInnermost && products > 0));
  const isByLoops = by === 'products' && versions.some(isGuessed) && loops.every(({ length }) => length > 0);
  const costs = versions.map((fn, at) => {
    const total = (key: 'clocks' | 'products'): number =>
      isByLoops ? loops[at].reduce((sum, loop) => sum + loop[key] * loop.weight, 0) : fn[key];
    return (scales[at] * total('clocks')) / (by === 'products' ? total('products') : 1);
  });
  return { by, costs, costOf };
}

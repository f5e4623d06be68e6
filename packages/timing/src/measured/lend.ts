// Carries what was fitted to a trace over to another version of the kernel.

import type { AssemblyFunction } from '@ms/assembly/internal';
import { Role } from '../cost.js';
import { TimingError } from '../error.js';
import type { Loop } from '../loops.js';
import type { AccessFigures, TimingOptions } from '../machine.js';
import type { Op } from '../program.js';
import type { Shape } from '../shape.js';
import { isFitted, isLdsAccess, MOST_CONFLICTS } from './fit.js';

/** What was fitted to one loop. */
export interface FittedLoop {
  readonly depth: number;
  /** The multiplications of its matrix instructions, and its accesses to memory, by which it is known again. */
  readonly products: number;
  readonly trips: number | undefined;
  /** For each of its conditional branches in turn, the share in which it is taken. */
  readonly branches: readonly (number | undefined)[];
  readonly accesses: readonly (AccessFigures & {
    readonly name: string;
    readonly source: string;
    readonly isLds: boolean;
  })[];
}

/** What a thread trace says of one function, as plain data. */
export interface Fit {
  readonly file: string;
  readonly name: string;
  readonly cpu: string;
  readonly waves: number;
  /** Its registers would have allowed more waves, so its launch set the limit. */
  readonly isCapped: boolean;
  readonly workgroupSize: number;
  readonly loops: readonly FittedLoop[];
}

/** How one function's accesses were matched with a trace's. */
export interface Lending {
  /** The trace's file. */
  readonly from: string;
  /** How many have the same instruction and line of source as some there, and how many only the same instruction. */
  readonly bySource: number;
  readonly byInstruction: number;
  /** The lines of those that have neither. They get the mean of their loop's other accesses to LDS, or to memory. */
  readonly unmatched: readonly number[];
  /** The lines of the loops with accesses that have no counterpart there, and keep the usual figures. */
  readonly otherLoops: readonly number[];
}

export function sourcesOf({ blocks }: AssemblyFunction): Map<number, string> {
  const statements = blocks.flatMap((block) => block.statements);
  return new Map(statements.flatMap(({ line, source }) => (source ? [[line, source] as const] : [])));
}

const nameOf = ({ text }: Op): string => text.split(' ', 1)[0];
/** Without folders, which differ between machines, and without a column. */
const placeOf = (source = ''): string => /[^/\\]*?:\d+(?=(:\d+)?$)/.exec(source)?.[0] ?? '';

const ownOps = (loop: Loop, { program, nest }: Shape): Op[] =>
  loop.blocks.flatMap((block) => (nest.innermost[block] === loop ? program.blocks[block].ops : []));
const productsOf = (ops: readonly Op[]): number => ops.reduce((sum, { cost }) => sum + cost.products, 0);
const branchesOf = (ops: readonly Op[]): Op[] =>
  ops.filter(({ cost, text }) => cost.role === Role.branch && text.startsWith('s_cb'));

export function fittedLoop(
  loop: Loop,
  shape: Shape,
  sources: ReadonlyMap<number, string>,
  options: TimingOptions,
): FittedLoop {
  const ops = ownOps(loop, shape);
  return {
    depth: loop.depth,
    products: productsOf(ops),
    trips: options.tripsByLine?.get(shape.lineOf(loop)),
    branches: branchesOf(ops).map(({ line }) => options.branches?.get(line)),
    accesses: ops.flatMap((op) => {
      const figures = options.accesses?.get(op.line);
      return figures
        ? { ...figures, name: nameOf(op), source: placeOf(sources.get(op.line)), isLds: isLdsAccess(op) }
        : [];
    }),
  };
}

function meanOf(accesses: readonly AccessFigures[]): AccessFigures {
  const mean = (key: keyof AccessFigures): number | undefined => {
    const values = accesses.flatMap((figures) => figures[key] ?? []);
    return values.length > 0 ? values.reduce((sum, value) => sum + value, 0) / values.length : undefined;
  };
  return { latency: mean('latency'), conflicts: mean('conflicts'), traffic: mean('traffic') };
}

/** The traced loop that is most like this one: by its matrix work, and then by its number of accesses. */
function counterpart(loop: Loop, ops: readonly Op[], { loops }: Fit): FittedLoop | undefined {
  const [products, accesses] = [productsOf(ops), ops.filter(isFitted).length];
  const ratio = (a: number, b: number): number => Math.abs(Math.log((a + 1) / (b + 1)));
  const distance = (other: FittedLoop): number =>
    2 * ratio(products, other.products) + ratio(accesses, other.accesses.length) + Math.abs(loop.depth - other.depth);
  const alike = loops.filter(
    (other) => other.products > 0 === products > 0 && other.accesses.length > 0 === accesses > 0,
  );
  return alike.sort((a, b) => distance(a) - distance(b))[0];
}

/** The options under which a function is timed with a fit. Those that were given win. */
export function lend(fit: Fit, fn: AssemblyFunction, shape: Shape, given: TimingOptions): [TimingOptions, Lending] {
  const sources = sourcesOf(fn);
  const accesses = new Map<number, AccessFigures>();
  const branches = new Map<number, number>();
  const tripsByLine = new Map<number, number>();
  const lending = {
    from: fit.file,
    bySource: 0,
    byInstruction: 0,
    unmatched: [] as number[],
    otherLoops: [] as number[],
  };
  for (const loop of shape.nest.loops) {
    const ops = ownOps(loop, shape);
    const other = counterpart(loop, ops, fit);
    if (other === undefined) {
      if (ops.some(isFitted)) lending.otherLoops.push(shape.lineOf(loop));
      continue;
    }
    // Another amount of work in each iteration means another number of them.
    const isSameWork = other.products === productsOf(ops) && other.depth === loop.depth;
    const isOpen = shape.tripsOf(loop).tripsFrom === 'assumed';
    if (isSameWork && isOpen && other.trips !== undefined) tripsByLine.set(shape.lineOf(loop), other.trips);
    const own = branchesOf(ops);
    other.branches.forEach((share, at) => {
      if (isSameWork && share !== undefined && own.length === other.branches.length) branches.set(own[at].line, share);
    });
    for (const op of ops.filter(isFitted)) {
      const source = placeOf(sources.get(op.line));
      const named = other.accesses.filter(({ name }) => name === nameOf(op));
      const placed = named.filter((each) => source !== '' && each.source === source);
      if (placed.length > 0) lending.bySource++;
      else if (named.length > 0) lending.byInstruction++;
      else lending.unmatched.push(op.line);
      // Without source lines, as after an edit by hand, as many accesses of one kind are taken in their order.
      const fellows = source === '' ? ops.filter((each) => nameOf(each) === nameOf(op)) : [];
      const inTurn = fellows.length === named.length ? named.slice(fellows.indexOf(op)).slice(0, 1) : [];
      const alike =
        [placed, inTurn, named].find(({ length }) => length > 0) ??
        other.accesses.filter(({ isLds }) => isLds === isLdsAccess(op));
      accesses.set(op.line, meanOf(alike));
    }
  }
  const merged = <T>(lent: Map<number, T>, own: ReadonlyMap<number, T> = new Map()): Map<number, T> =>
    new Map([...lent, ...own]);
  const options = {
    ...given,
    accesses: merged(accesses, given.accesses),
    branches: merged(branches, given.branches),
    tripsByLine: merged(tripsByLine, given.tripsByLine),
  };
  return [options, lending];
}

export function fitFor(
  {
    name,
    isKernel,
    cpu,
    file,
  }: { readonly name: string; readonly isKernel: boolean; readonly cpu: string; readonly file: string },
  { measured = [] }: TimingOptions,
): Fit | undefined {
  const fit =
    measured.find((each) => each.name === name) ?? (measured.length === 1 && isKernel ? measured[0] : undefined);
  if (fit === undefined || fit.cpu === cpu) return fit;
  throw new TimingError(`${fit.file} is a trace of ${fit.cpu}, but ${file} is for ${cpu}`);
}

/** MIR has no final instructions to match, so all its accesses get the mean of the trace's. */
export function lendMean(fit: Fit | undefined, given: TimingOptions): TimingOptions {
  if (fit === undefined) return given;
  const { latency, conflicts = 1, traffic = 1 } = meanOf(fit.loops.flatMap(({ accesses }) => accesses));
  const clocks = latency && Math.round(latency);
  return {
    ...given,
    bankConflicts: Math.min(MOST_CONFLICTS, (given.bankConflicts ?? 1) * conflicts),
    l2Hits: given.l2Hits ?? (traffic < 1 ? 1 : undefined),
    hardware: { ...(clocks && { l2Latency: clocks, memoryLatency: clocks, widthLatency: 0 }), ...given.hardware },
  };
}

// The ways that one iteration of a loop, or a whole function, is taken to go.
import type { Loop, LoopNest } from './loops.js';
import type { Program } from './program.js';

/** A block, or a whole inner loop. */
export type Stop = number | Loop;

/** One way, and the share of the iterations that take it. */
export interface Route {
  readonly stops: readonly Stop[];
  readonly share: number;
}

/** A branch whose direction is not known, and which changes the work. */
export interface Fork {
  readonly block: number;
  /** The work that the other direction would save. */
  readonly saves: number;
}

/** A stop, with what is known there of the flags that later branches test. */
interface Place {
  readonly stop: Stop;
  readonly flags: string;
  /** Undefined stands for the end of the way. */
  readonly next: { readonly to: Place | undefined; readonly block: number }[];
  /** The work from here on, the best way; NaN if no way from here ends properly. */
  work: number;
}

/** A stop that is reached with more different flags than this forgets them. */
const MOST_FLAGS = 4;
const MOST_ROUTES = 8;
/** A route of a smaller share is left out. */
const LEAST_SHARE = 0.004;

export class Ways {
  private readonly start: Place;

  /** Where a branch's direction is open, the way with the most `workOf` is taken. */
  constructor(
    private readonly program: Program,
    nest: LoopNest,
    loop: Loop | undefined,
    workOf: (stop: Stop) => number,
  ) {
    const stops = new Map<number, Stop>();
    const outermost = new Map<Loop, Stop>();
    for (const block of loop?.blocks ?? nest.order) {
      const inner = nest.innermost[block];
      if (inner !== loop && inner?.header === block)
        outermost.set(inner, (inner.parent && outermost.get(inner.parent)) ?? inner);
      stops.set(block, (inner && outermost.get(inner)) ?? block);
    }
    const inOrder = [...new Set(stops.values())];
    const places = new Map<Stop, Place[]>(inOrder.map((stop) => [stop, []]));
    const placeAt = (stop: Stop, flags: string): Place => {
      const known = places.get(stop) as Place[];
      const wanted = known.length < MOST_FLAGS || known.some((place) => place.flags === flags) ? flags : '';
      const found = known.find((place) => place.flags === wanted);
      return found ?? known[known.push({ stop, flags: wanted, next: [], work: Number.NaN }) - 1];
    };
    this.start = placeAt(inOrder[0], '');
    const passed = new Set<Stop>();
    for (const stop of inOrder) {
      passed.add(stop);
      for (const place of places.get(stop) as Place[]) {
        const { flags = '', exits } = this.exitsOf(place);
        if (!loop && exits.every((block) => stops.get(block) === stop)) place.next.push({ to: undefined, block: -1 });
        for (const block of exits) {
          const next = stops.get(block);
          if (block === loop?.header) place.next.push({ to: undefined, block });
          else if (next !== undefined && !passed.has(next)) place.next.push({ to: placeAt(next, flags), block });
        }
      }
    }
    for (const stop of inOrder.toReversed()) {
      const own = workOf(stop);
      for (const place of places.get(stop) as Place[])
        place.work = own + (bestOf(place)?.to?.work ?? (bestOf(place) ? 0 : Number.NaN));
    }
  }

  /** `shares` gives, by the line of a branch, the share of its runs in which it is taken. */
  routes(shares: ReadonlyMap<number, number> | undefined): Route[] {
    const routes: Route[] = [];
    const pending = [{ place: this.start as Place | undefined, stops: [] as Stop[], share: 1 }];
    while (pending.length > 0 && routes.length < MOST_ROUTES) {
      let { place, stops, share } = pending.sort((a, b) => a.share - b.share).pop() as (typeof pending)[number];
      while (place) {
        stops.push(place.stop);
        const taken = this.shareTakenAt(place, shares);
        if (taken === undefined) {
          place = (bestOf(place) ?? place.next[0])?.to;
          continue;
        }
        const [likely, other] = taken > 0.5 ? [place.next[1], place.next[0]] : place.next;
        const rest = share * Math.min(taken, 1 - taken);
        if (rest >= LEAST_SHARE) pending.push({ place: other.to, stops: [...stops], share: rest });
        [place, share] = [likely.to, share - rest];
      }
      routes.push({ stops, share });
    }
    const total = routes.reduce((sum, { share }) => sum + share, 0);
    return routes.map(({ stops, share }) => ({ stops, share: share / total }));
  }

  /** The open branches on the way with the most work. */
  forks(shares: ReadonlyMap<number, number> | undefined): Fork[] {
    const forks: Fork[] = [];
    for (let place: Place | undefined = this.start; place; place = bestOf(place)?.to) {
      const works = proper(place).map(({ to }) => to?.work ?? 0);
      const saves = Math.max(...works) - Math.min(...works);
      if (typeof place.stop === 'number' && saves > 0 && this.shareTakenAt(place, shares) === undefined)
        forks.push({ block: place.stop, saves });
    }
    return forks;
  }

  private shareTakenAt(place: Place, shares: ReadonlyMap<number, number> | undefined): number | undefined {
    if (typeof place.stop !== 'number' || place.next.length !== 2 || proper(place).length !== 2) return undefined;
    return shares?.get(this.program.blocks[place.stop].ops.at(-1)?.line ?? -1);
  }

  private exitsOf({ stop, flags }: Place): { readonly flags?: string; readonly exits: readonly number[] } {
    const { blocks, facts } = this.program;
    if (typeof stop !== 'number') {
      const exits = [...new Set(stop.blocks.flatMap((block) => blocks[block].successors))];
      return { flags: facts?.flagsAfter(stop, flags), exits };
    }
    const { successors } = blocks[stop];
    const known = facts?.passBlock(stop, flags);
    const isDecided = known?.isTaken !== undefined && successors.length === 2;
    return { flags: known?.flags, exits: isDecided ? [successors[Number(known.isTaken)]] : successors };
  }
}

const proper = ({ next }: Place): Place['next'] => next.filter(({ to }) => !Number.isNaN(to?.work));

const bestOf = (place: Place): Place['next'][number] | undefined =>
  proper(place).reduce<Place['next'][number] | undefined>(
    (best, each) => (best === undefined || (each.to?.work ?? 0) > (best.to?.work ?? 0) ? each : best),
    undefined,
  );

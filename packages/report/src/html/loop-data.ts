import type { LoopTiming } from '@ms/timing';
import { floorSentence, rangeText } from '../text/clocks.js';
import { measuredRows } from '../text/measured.js';
import type { PageLoop, WaveSpan } from './page-data.js';

/** A timeline is cut off here, which keeps one loop under a megabyte. */
const MAX_SPANS = 30_000;

/** Also those that are predicted from MIR, which have the line of the instruction that they hold back. */
const ONLY_WAITS = /^(wait for|s_wait|s_nop)/;

const isWave = (track: string): boolean => track.startsWith('wave');

/** `loop` must have been timed with the option `timeline`. */
export function loopData(loop: LoopTiming): PageLoop {
  const { line, depth, clocks, stalls, waits, timeline = [] } = loop;
  const tracks = [...new Set(timeline.map(({ track }) => track))].sort(
    (a, b) => Number(isWave(b)) - Number(isWave(a)) || a.localeCompare(b, 'en', { numeric: true }),
  );
  // The other waves are caught in the middle of a stall, whose beginning would leave the first wave's track empty.
  const origin = timeline.find(({ track }) => track === tracks[0])?.start ?? 0;
  const spans = timeline
    .filter(({ start, clocks }) => start + clocks > origin)
    .toSorted((a, b) => a.start - b.start)
    .slice(0, MAX_SPANS)
    .map(({ track, start, clocks, line, text, stall }): WaveSpan => {
      const note = stall ?? (ONLY_WAITS.test(text) ? 'wait' : undefined);
      const span = [tracks.indexOf(track), start - origin, clocks, line] as const;
      return note ? [...span, note] : span;
    });
  return {
    line,
    depth,
    clocks,
    tracks,
    spans,
    note: [floorSentence(loop), `Its range is ${rangeText(loop)}.`].slice(0, loop.range ? 2 : 1).join(' '),
    measured: measuredRows(loop),
    stalls: Object.entries(stalls),
    waits: waits.map(({ line, clocks, cause, on }) => (on ? [line, clocks, cause, on.line] : [line, clocks, cause])),
  };
}

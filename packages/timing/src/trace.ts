import type { FunctionTiming } from './timings.js';

/**
 * The timelines of some functions' loops as JSON in Chrome's trace format, which Perfetto opens. Each loop is a process,
 * and each wave and unit a thread. What the viewer calls a microsecond is a clock.
 */
export function perfettoTrace(functions: readonly Pick<FunctionTiming, 'name' | 'loops'>[]): string {
  const loops = functions.flatMap(({ name, loops }) => loops.map((loop) => ({ name, ...loop })));
  const traceEvents = loops.flatMap(({ name, line, timeline = [] }, index) => {
    const pid = index + 1;
    const tracks = [...new Set(timeline.map(({ track }) => track))].sort((a, b) =>
      a.localeCompare(b, 'en', { numeric: true }),
    );
    return [
      { ph: 'M', pid, name: 'process_name', args: { name: `${name}, loop at line ${line}` } },
      ...tracks.map((track, at) => ({ ph: 'M', pid, tid: pid * 100 + at, name: 'thread_name', args: { name: track } })),
      ...timeline.map((span) => ({
        ph: 'X',
        pid,
        tid: pid * 100 + tracks.indexOf(span.track),
        name: span.stall ? `stall: ${span.stall}` : span.text.split(' ')[0],
        cat: span.stall ? 'stall' : 'instruction',
        ts: span.start,
        dur: span.clocks,
        args: { line: span.line, instruction: span.text },
      })),
    ];
  });
  return `${JSON.stringify({ traceEvents })}\n`;
}

import { SCRIPT } from '../generated/page-assets.js';
import type { Trace } from '../trace/record.js';
import { htmlDocument } from './document.js';
import type { FinalBuild } from './final-data.js';
import { reportData } from './report-data.js';
import { Shown } from './schedule-data.js';

/** As {@link reportPage}, with the final code of each build, or with that alone. The page is about the first build. */
export function reportWithBuilds(
  traces: readonly Trace[],
  builds: readonly FinalBuild[],
  title: string,
  warnings?: readonly string[],
): string {
  const shown = traces.map((trace) => new Shown(trace));
  const data = reportData(shown, builds, title, warnings);
  // Without a `<`, no name can end the element.
  const json = JSON.stringify(data).replaceAll('<', '\\u003c');
  return htmlDocument(
    title,
    `<noscript>This report needs JavaScript.</noscript>
<script type="application/json" id="data">${json}</script>
<script>${SCRIPT}</script>`,
  );
}

/**
 * One HTML file that needs no network. Traces of one function are shown as its alternative orders: the page opens with
 * the first on the right, and the second, or else the input, on the left.
 */
export function reportPage(traces: readonly Trace[], title: string): string {
  return reportWithBuilds(traces, [], title);
}

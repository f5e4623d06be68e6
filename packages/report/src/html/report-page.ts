import { SCRIPT } from '../generated/page-assets.js';
import type { Trace } from '../trace/record.js';
import { htmlDocument } from './document.js';
import { functionData } from './function-data.js';
import type { PageData, PageFunction } from './page-data.js';

const costOf = ({ regions }: PageFunction): number => regions.reduce((sum, { cost }) => sum + cost, 0);

/**
 * One HTML file that needs no network. Traces of one function are shown as its alternative orders: the page opens with
 * the first on the right, and the second, or else the input, on the left.
 */
export function reportPage(traces: readonly Trace[], title: string): string {
  const byFunction = new Map<object, Trace[]>();
  for (const trace of traces) byFunction.set(trace.code.fn, [...(byFunction.get(trace.code.fn) ?? []), trace]);
  const functions = [...byFunction.values()].map(functionData).filter(({ regions }) => regions.length > 0);
  const data: PageData = { title, functions: functions.sort((a, b) => costOf(b) - costOf(a)) };
  // Without a `<`, no name can end the element.
  const json = JSON.stringify(data).replaceAll('<', '\\u003c');
  return htmlDocument(
    title,
    `<noscript>This report needs JavaScript.</noscript>
<script type="application/json" id="data">${json}</script>
<script>${SCRIPT}</script>`,
  );
}

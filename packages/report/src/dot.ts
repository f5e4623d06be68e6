import { EdgeKind } from '@ms/dag';
import { describeEdge } from '@ms/scheduler/internal';
import { cycleFacts } from './facts/cycles.js';
import { briefText, shortenTuples } from './instructions.js';
import type { Trace } from './trace/record.js';

const LABEL_LENGTH = 70;

/** Graphviz reads backslash escapes and HTML entities even inside quotes. */
const quoted = (text: string): string =>
  `"${text
    .replace(/\p{Cc}/gu, ' ')
    .replace(/[\\"]/g, '\\$&')
    .replaceAll('&', '&amp;')}"`;

/**
 * A region's graph in Graphviz's language, with the edges of the mutations under which its order was made. The critical
 * path is red; data edges are solid, other dependences dashed, weak edges dotted, and those of mutations blue.
 */
export function regionDot(trace: Trace, region: number): string {
  const { kept, latest } = trace.histories[region];
  const result = trace.result.regions[region];
  const { graph } = kept ?? latest ?? result;
  const { dag, instrs, exit } = graph;
  const critical = new Set(cycleFacts(result).criticalPath.steps.map(({ line }) => line));
  const lines = [
    `label=${quoted(`${trace.code.fn.name}, region ${region}`)}; labelloc=t; fontname="Helvetica";`,
    'node [shape=box, fontname="Courier", fontsize=10]; edge [fontname="Helvetica", fontsize=9];',
    `n${exit} [label="exit", shape=oval];`,
  ];
  for (const [node, instr] of instrs.entries()) {
    const label = quoted(`${instr.mir.line}: ${briefText(instr).slice(0, LABEL_LENGTH)}`);
    lines.push(`n${node} [label=${label}${critical.has(instr.mir.line) ? ', color="#c0392b", penwidth=2' : ''}];`);
    for (const edge of dag.succs(node)) {
      const what = shortenTuples(describeEdge(graph, edge)).replace(/^data edge on | edge/, '');
      const style = dag.isWeak(edge) ? 'dotted' : dag.kind(edge) === EdgeKind.data ? 'solid' : 'dashed';
      const colour = dag.origin(edge) === undefined ? '' : ', color="#2563eb"';
      const label = quoted(dag.latency(edge) > 0 ? `${what} (${dag.latency(edge)})` : what);
      lines.push(`n${node} -> n${dag.to(edge)} [label=${label}, style=${style}${colour}];`);
    }
  }
  return `digraph region {\n${lines.map((line) => `  ${line}\n`).join('')}}\n`;
}

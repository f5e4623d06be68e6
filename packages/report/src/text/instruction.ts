import type { InstructionReasons, Neighbour } from '../facts/reasons.js';
import { reasonSentences } from './pick-sentences.js';
import { causeSentence } from './summary-sentences.js';
import { indent, joinLines, table } from './words.js';

const EDGES_SHOWN = 10;

function edgeLines(heading: string, edges: readonly Neighbour[]): string[] {
  if (edges.length === 0) return [];
  const rows = edges
    .slice(0, EDGES_SHOWN)
    .map(({ line, opcode, latency, origin }) => [`line ${line}`, opcode, `latency ${latency}`, origin]);
  const rest = edges.length > EDGES_SHOWN ? [`and ${edges.length - EDGES_SHOWN} further away`] : [];
  return [heading, ...indent([...table(rows, [0, 1, 2, 3]), ...rest])];
}

/** One instruction's reasons as text for a terminal. */
export function formatInstruction(reasons: InstructionReasons): string {
  const { line, text, source, region, position, inputPosition, cycle, after, before } = reasons;
  const was = inputPosition === undefined ? '' : `, and was number ${inputPosition} in the input`;
  return joinLines([
    `Line ${line}: ${text}${source ? `  (${source})` : ''}`,
    ...indent([
      ...(region === undefined
        ? []
        : [`It is number ${position} of region ${region}${was}. It issues at cycle ${cycle}.`]),
      ...reasonSentences(reasons),
      ...(reasons.causes?.length
        ? ['Its region was steered by:', ...indent(reasons.causes.map((cause) => causeSentence(cause)))]
        : []),
      ...edgeLines('It comes after:', after),
      ...edgeLines('It comes before:', before),
    ]),
  ]);
}

// The dependence graph around the selected instruction.
import { classOfLine, html, small, svg, type View } from '@ms/report/internal/page';
import type { Surroundings } from '../protocol.js';

/** In pixels, as in the style sheet. */
const NODE = 34;
const LAYER = 68;

const opcodeOf = (text: string): string => text.replace(/^.*? = /, '').split(' ')[0];

export function graphPanel(view: View, side: number, around: Surroundings | string): HTMLElement[] {
  if (typeof around === 'string') return [html('p', { class: 'muted' }, [around])];
  const { layers, edges, lines, at, degree } = around;
  const column = view.columns[side];
  // Across, in percent.
  const places = new Map(
    layers.flatMap((layer, y) => layer.map((line, x) => [line, { x: (100 * (x + 0.5)) / layer.length, y: y * LAYER }])),
  );
  const height = (layers.length - 1) * LAYER + NODE;
  const paths = edges.map(({ from, to, why, isData }) => {
    const [a, b] = [from, to].map((line) => places.get(line) ?? { x: 0, y: 0 });
    const middle = (a.y + NODE + b.y) / 2;
    const d = `M${a.x} ${a.y + NODE}C${a.x} ${middle} ${b.x} ${middle} ${b.x} ${b.y}`;
    const kind = `edge${isData ? '' : ' order'}${[from, to].includes(lines[at]) ? ' own' : ''}`;
    return svg('path', { d, class: kind }, [svg('title', {}, [why])]);
  });
  const nodes = [...places].map(([line, { x, y }]) => {
    const [text = ''] = column.instrs[line] ?? [];
    const width = 96 / Math.max(2, layers[y / LAYER].length);
    const attributes = {
      type: 'button',
      id: `node-${line}`,
      class: `node ${classOfLine(column, line)}${line === lines[at] ? ' own' : ''}`,
      style: `left:${x - width / 2}%;top:${y}px;width:${width}%`,
      title: text,
    };
    const node = html('button', attributes, [
      html('b', {}, [String(line)]),
      html('span', { class: 'clipped' }, [opcodeOf(text)]),
    ]);
    node.addEventListener('click', () => view.select(line, side, 'jump'));
    return node;
  });
  const own = edges
    .filter(({ from, to }) => [from, to].includes(lines[at]))
    .map(({ from, to, why }) => html('li', {}, [`${from} → ${to} `, small(why)]));
  return [
    html('p', { class: 'muted' }, [
      `It must follow ${degree[0]} and precede ${degree[1]}; the nearest are drawn. A solid edge carries a value.`,
    ]),
    html('div', { class: 'graph', role: 'group', 'aria-label': 'Dependence graph' }, [
      svg('svg', { viewBox: `0 0 100 ${height}`, height, preserveAspectRatio: 'none' }, paths),
      ...nodes,
    ]),
    html('ul', { class: 'edges' }, own),
  ];
}

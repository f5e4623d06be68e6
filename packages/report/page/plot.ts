import { html, svg } from './dom.js';

export interface Box {
  readonly x: number;
  readonly y: number;
  readonly width: number;
  readonly height: number;
  readonly kind: string;
}

export interface Target {
  readonly text: string;
  select(): void;
}

export interface PlotSpec {
  readonly label: string;
  /** In the data's units. `y` grows downwards. */
  readonly width: number;
  readonly height: number;
  readonly pixels: number;
  readonly shapes: readonly SVGElement[];
  /** Shown left of the plot. */
  readonly labels: readonly (readonly [y: number, text: string])[];
  readonly unit: string;
  targetAt(x: number, y: number): Target | undefined;
}

export interface Plot {
  readonly element: HTMLElement;
  /** Outlines these boxes, and sees that `chosen`, or else one of them, is in sight. `jumps` scrolls the page too. */
  mark(boxes: readonly Omit<Box, 'kind'>[], chosen?: Box, jumps?: boolean): void;
}

const outline = ({ x, y, width, height }: Omit<Box, 'kind'>): string => `M${x} ${y}h${width}v${height}h${-width}z`;

/** An element for each piece would be slow to build, and one path for them all slow to paint. */
const PIECES_PER_PATH = 100;

/** Joins pieces of path data into runs, each with the index of its first. */
export const inRuns = (pieces: readonly string[]): [first: number, data: string][] =>
  Array.from({ length: Math.ceil(pieces.length / PIECES_PER_PATH) }, (_, run) => {
    const first = run * PIECES_PER_PATH;
    return [first, pieces.slice(first, first + PIECES_PER_PATH).join('')];
  });

export function boxPaths(boxes: readonly Box[], extraClass: string): SVGElement[] {
  return [...new Set(boxes.map(({ kind }) => kind))].flatMap((kind) =>
    inRuns(boxes.filter((box) => box.kind === kind).map(outline)).map(([, d]) =>
      svg('path', { d, class: `box ${kind} ${extraClass}` }),
    ),
  );
}

export const contains = (box: Box, x: number, y: number): boolean =>
  x >= box.x && x < box.x + box.width && y >= box.y && y < box.y + box.height;

function ticks(length: number, unit: string): HTMLElement[] {
  const magnitude = 10 ** Math.floor(Math.log10(Math.max(1, length / 5)));
  const step = [1, 2, 5, 10].map((n) => n * magnitude).find((n) => length / n <= 6) ?? magnitude;
  const values = Array.from({ length: Math.ceil((length * 0.95) / step) }, (_, i) => i * step);
  return values.map((x) => html('span', { style: `left:${(100 * x) / length}%` }, [x === 0 ? unit : String(x)]));
}

/** The drawing stretches to its box, so all text is outside it. */
export function plot(spec: PlotSpec): Plot {
  const { width, height, pixels } = spec;
  const marks = svg('path', { class: 'mark' });
  const choice = svg('path', { class: 'mark chosen' });
  const viewBox = `0 0 ${width} ${height}`;
  const attributes = { viewBox, preserveAspectRatio: 'none', height: pixels, role: 'img', 'aria-label': spec.label };
  const drawing = svg('svg', attributes, spec.shapes);
  // On a layer of their own, so that a selection does not repaint the drawing.
  const overlay = svg('svg', { viewBox, preserveAspectRatio: 'none', height: pixels, class: 'overlay' }, [
    marks,
    choice,
  ]);
  const canvas = html('div', { class: 'canvas' }, [
    drawing,
    overlay,
    html('div', { class: 'ticks' }, ticks(width, spec.unit)),
  ]);
  const scroller = html('div', { class: 'scroller' }, [canvas]);
  const targetOf = ({ clientX, clientY }: MouseEvent): Target | undefined => {
    const box = drawing.getBoundingClientRect();
    return spec.targetAt(((clientX - box.left) / box.width) * width, ((clientY - box.top) / box.height) * height);
  };
  drawing.addEventListener('click', (event) => targetOf(event)?.select());
  drawing.addEventListener('mousemove', (event) => canvas.setAttribute('title', targetOf(event)?.text ?? ''));
  const labels = spec.labels.map(([y, text]) => html('span', { style: `top:${(y / height) * pixels}px` }, [text]));
  const element = html('div', { class: 'plot' }, [html('div', { class: 'labels' }, labels), scroller]);
  return {
    element,
    mark(boxes, chosen, jumps) {
      marks.setAttribute('d', boxes.map(outline).join(''));
      choice.setAttribute('d', chosen ? outline(chosen) : '');
      if (chosen && jumps) element.scrollIntoView({ block: 'center' });
      const wanted = chosen ? [chosen] : boxes;
      // Asking for a size makes the browser lay the page out, which is slow.
      if (wanted.length === 0 || element.closest('main')?.style.getPropertyValue('--zoom') === '1') return;
      const { scrollLeft, scrollWidth, clientWidth } = scroller;
      const scale = scrollWidth / width;
      if (wanted.some((box) => box.x * scale < scrollLeft + clientWidth && (box.x + box.width) * scale > scrollLeft))
        return;
      scroller.scrollLeft = wanted[0].x * scale - clientWidth / 2;
    },
  };
}

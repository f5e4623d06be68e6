// What the playground builds on. It is bundled from these sources, and is not published.
export type { Selection } from './address.js';
export { button, type Child, card, html, small, svg } from './dom.js';
export { ROW } from './orders.js';
export { Report } from './report.js';
export { classOfLine, lineLink, sentence, type View } from './view.js';

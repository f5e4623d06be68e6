import { table } from '@ms/report/internal';

/** Lines up columns. The first `textColumns` go to the left, the rest to the right. */
export function formatTable(rows: readonly (readonly (string | number)[])[], textColumns = 1): string {
  return table(rows, [...Array(textColumns).keys()])
    .map((line) => `${line}\n`)
    .join('');
}

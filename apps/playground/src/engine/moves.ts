// Moving an instruction by hand, in MIR or assembly.
import type { Stop, Surroundings } from '../protocol.js';
import type { Move } from '../session.js';

/** A region or a block before any move. Its nodes count from 0, in its order. */
export interface Unit {
  readonly index: number;
  /** By node: its line. */
  readonly ids: readonly number[];
  preds(node: number): readonly number[];
  succs(node: number): readonly number[];
  describe(from: number, to: number): { readonly why: string; readonly isData: boolean };
}

const LAYER_WIDTH = 4;

function placesIn(order: readonly number[]): number[] {
  const places = [...order];
  for (const [place, node] of order.entries()) places[node] = place;
  return places;
}

/** The first and the last place that a node may take. */
function rangeOf(unit: Unit, places: readonly number[], node: number): [number, number] {
  return [
    unit.preds(node).reduce((first, other) => Math.max(first, places[other] + 1), 0),
    unit.succs(node).reduce((last, other) => Math.min(last, places[other] - 1), places.length - 1),
  ];
}

/** The nodes after the unit's moves. Each goes as far as it may, so that whatever a link says, the order is legal. */
export function orderAfter(unit: Unit, moves: readonly Move[]): number[] {
  const order = [...unit.ids.keys()];
  for (const [index, id, to] of moves) {
    const node = index === unit.index ? unit.ids.indexOf(id) : -1;
    if (node < 0) continue;
    const places = placesIn(order);
    const [first, last] = rangeOf(unit, places, node);
    order.splice(places[node], 1);
    order.splice(Math.max(first, Math.min(last, to)), 0, node);
  }
  return order;
}

/** `lines` are those that the nodes of `order` have now. */
export function surroundingsIn(
  unit: Unit,
  order: readonly number[],
  lines: readonly number[],
  at: number,
): Surroundings {
  const places = placesIn(order);
  const node = order[at];
  const lineOf = (other: number): number => lines[places[other]];
  const [first, last] = rangeOf(unit, places, node);
  const stop = (place: number): Stop | undefined => {
    if (!(place in order)) return undefined;
    return {
      line: lines[place],
      why: (place < at ? unit.describe(order[place], node) : unit.describe(node, order[place])).why,
    };
  };
  const shown = new Set([node]);
  const layerAfter = (from: readonly number[], way: 'preds' | 'succs'): number[] => {
    const nearest = [...new Set(from.flatMap((each) => unit[way](each)))]
      .filter((other) => !shown.has(other))
      .sort((a, b) => Math.abs(places[a] - at) - Math.abs(places[b] - at))
      .slice(0, LAYER_WIDTH);
    for (const other of nearest) shown.add(other);
    return nearest.sort((a, b) => places[a] - places[b]);
  };
  const [preds, succs] = [layerAfter([node], 'preds'), layerAfter([node], 'succs')];
  const layers = [layerAfter(preds, 'preds'), preds, [node], succs, layerAfter(succs, 'succs')].filter(
    (it) => it.length,
  );
  const edges = layers.flatMap((layer, depth) =>
    layer.flatMap((from) =>
      (layers[depth + 1] ?? [])
        .filter((to) => unit.succs(from).includes(to))
        .map((to) => ({ from: lineOf(from), to: lineOf(to), ...unit.describe(from, to) })),
    ),
  );
  return {
    unit: unit.index,
    id: unit.ids[node],
    lines,
    at,
    first,
    last,
    above: stop(first - 1),
    below: stop(last + 1),
    layers: layers.map((layer) => layer.map(lineOf)),
    edges,
    degree: [new Set(unit.preds(node)).size, new Set(unit.succs(node)).size],
  };
}

import type { Move } from '../facts/moves.js';
import type { InstructionReasons } from '../facts/reasons.js';
import { isNotable, KIND_NAMES } from '../kinds.js';
import type { Overtaken, Pick, Verdict } from '../trace/picks.js';
import { count, type Lister, named, someOf } from './words.js';

/** What the built-in heuristics prefer. A plug-in's is known by its name alone. */
export const PREFERENCES = new Map([
  ['physical-register', 'keeps copies of physical registers at the edge'],
  ['excess-pressure', 'avoids spilling'],
  ['critical-pressure', 'stays within the register budget'],
  ['peak-pressure', 'keeps the peak from rising'],
  ['stall', 'fewer cycles of waiting for operands'],
  ['top-stall', 'fewer cycles of waiting for operands'],
  ['cluster', 'continues a cluster'],
  ['weak-edges', 'fewer weak edges left'],
  ['spare-resource', 'fewer cycles on the busiest resource'],
  ['demand-resource', 'more cycles on the resource that limits the rest'],
  ['latency', 'follows the critical path'],
  ['loop-latency', 'follows the critical path'],
  ['critical-path', 'follows the critical path'],
  ['long-load', 'starts long loads early'],
  ['node-order', 'keeps the earlier order'],
  ['first-node', 'keeps the earlier order'],
]);

/** The winner's value comes first. */
export function grounds({
  heuristic,
  winnerValue,
  loserValue,
  acrossZones,
}: Omit<Verdict, 'winner' | 'loser'>): string {
  if (heuristic === undefined) {
    return acrossZones ? 'on a tie, which goes to the bottom' : 'on a tie, which goes to the first in the queue';
  }
  const preference = PREFERENCES.has(heuristic) ? ` (${PREFERENCES.get(heuristic)})` : '';
  return `on ${heuristic}${preference}${winnerValue === undefined ? '' : `: ${winnerValue} against ${loserValue}`}`;
}

export function winSentence(win: Verdict): string {
  return `It beat ${named(win.loser)}${win.acrossZones ? ", the other zone's best," : ''} ${grounds(win)}.`;
}

export function overtakingSentence(next: Overtaken, { line }: Pick): string {
  const start = `Next in turn was ${named(next)}, which`;
  if (next.lost) {
    const winner = next.lost.winner.line === line ? 'it' : named(next.lost.winner);
    return `${start} lost to ${winner} ${grounds(next.lost)}.`;
  }
  if (next.busy) return `${start} had to wait for ${next.busy.resource}, in use by line ${next.busy.holder.line}.`;
  if (next.state === 'pending') return `${start} was held back by a hazard, latency or a full queue.`;
  if (next.state === 'blocked') return `${start} was behind an edge that a mutation added.`;
  return `${start} was not compared, as the zone kept its earlier choice.`;
}

/** Why a pick came no sooner. */
function waitingSentences({ zone, releasedBy, timesPending, passedOver }: Pick): string[] {
  const sentences: string[] = [];
  if (releasedBy) sentences.push(`It had to stay ${zone === 'top' ? 'below' : 'above'} ${named(releasedBy)}.`);
  if (timesPending > 0) {
    sentences.push(`A hazard, latency or a full queue held it back for ${count(timesPending, 'pick')}.`);
  }
  if (passedOver) {
    const { times, last } = passedOver;
    sentences.push(`It was passed over in ${count(times, 'pick')}, last for ${named(last.winner)} ${grounds(last)}.`);
  }
  return sentences;
}

function fieldSentence({ rivalCount, rivals, pendingCount }: Pick, list: Lister = someOf): string {
  const held = pendingCount > 0 ? `; ${pendingCount} more had to wait` : '';
  if (rivalCount === 0) return `It was the zone's only choice${held}.`;
  const lines = rivals.map((line) => `line ${line}`);
  return `It had ${count(rivalCount, 'rival')}: ${list(lines, 6, rivalCount)}${held}.`;
}

/** A pick's wins, and what it overtook, with no comparison told twice. */
export function contestSentences(pick: Pick, list?: Lister): string[] {
  const { wins, overtook } = pick;
  return [
    fieldSentence(pick, list),
    ...wins.filter(({ loser }) => loser.line !== overtook?.lost?.loser.line).map(winSentence),
    ...(overtook ? [overtakingSentence(overtook, pick)] : []),
  ];
}

export function reasonSentences(reasons: InstructionReasons, list?: Lister): string[] {
  const { region, stage, pick, movedBeside, rematerialized, reverted } = reasons;
  const sentences: string[] = [];
  if (rematerialized) {
    sentences.push(`Stage ${rematerialized.stage} moved it from region ${rematerialized.fromRegion} to its reader.`);
  }
  if (pick) {
    sentences.push(
      `Stage ${stage} placed it from the ${pick.zone}, in pick ${pick.step}, at that zone's cycle ${pick.cycle}.`,
    );
    sentences.push(...contestSentences(pick, list));
    sentences.push(...waitingSentences(pick));
  } else if (stage !== undefined) sentences.push(`Stage ${stage} ordered the region as a whole, without picks.`);
  else if (rematerialized === undefined) {
    sentences.push(
      region === undefined
        ? 'It is a boundary between regions, and never moves.'
        : 'The region keeps the order of the input.',
    );
  }
  if (movedBeside) sentences.push(`Being a copy of a physical register, it then moved beside ${named(movedBeside)}.`);
  if (reverted) sentences.push(`The order of stage ${reverted.stage} was reverted: ${reverted.reverted}.`);
  return sentences;
}

/** What moved, and then why. */
export function moveSentences(move: Move, list?: Lister): string[] {
  const { kind, distance, passed, pick } = move;
  const notable = Object.entries(passed).filter(([letter]) => isNotable(letter));
  const past = notable.map(([letter, n]) => count(n, KIND_NAMES[letter])).join(', ');
  const way = `${distance < 0 ? 'up' : 'down'} ${count(Math.abs(distance), 'place')}`;
  const what = `The ${KIND_NAMES[kind]} on ${named(move)} moved ${way}${past && `, past ${past}`}.`;
  if (pick === undefined) return [what];
  const { zone, overtook, wins } = pick;
  // An instruction moves towards its zone by overtaking, and away from it by waiting.
  if (distance < 0 !== (zone === 'top')) return [what, ...waitingSentences(pick).slice(-1)];
  if (overtook === undefined) return [what, 'It was placed in its turn: those that it passed had been picked early.'];
  if (overtook.lost?.winner.line === pick.line) return [what, overtakingSentence(overtook, pick)];
  return [what, overtakingSentence(overtook, pick), wins[0] ? winSentence(wins[0]) : fieldSentence(pick, list)];
}

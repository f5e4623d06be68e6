import { Pipe } from '../cost.js';
import { DEADLINE_FIELDS, type Ends } from './ends.js';
import { MEMBER_BITS, NEED_FIELDS, Need, type StepTable, Trait } from './steps.js';

// A state is a row of integers. Row `i + 1` follows position `i`. Only the first two are counted from the start of the
// stretch, so that a change of length leaves the others as they are.
const TIME = 0;
const SLOTS = 1;
// These are clocks after TIME. The first two are of the step just placed.
const STARTED = 2;
const DONE = 3;
const VECTOR_FREE = 4;
/** Plus a {@link Pipe} other than none. */
const PIPE_FREE = 4;
/** Plus a {@link Need} for a counter: when its accesses end. */
const ACCESSES_END = 8;
/** When nothing that has issued can delay anything. */
const QUIET = 11;
// Plus a {@link Need} for a counter: the latest access, and the latest that a wait has covered, as position and member.
const LATEST = 11;
const COVERED = 13;
const LATEST_UNORDERED = 16;
const SHADOW = 17;
/** The step that the next could pair with, or -1. */
const UNPAIRED = 18;
const ROW = 19;

const LAST_MEMBER = (1 << MEMBER_BITS) - 1;

/** How many positions are simulated between looks at whether the old state is back. */
const STRIDE = 8;

/** Times orders of a stretch. After a change to a window, it simulates only until the wave is in its old state again. */
export class SoloClock {
  /** Of the accepted order, in clocks. */
  length = 0;
  /** The rows of the latest attempt and, from `acceptedRows` on, those of the accepted order. */
  private readonly rows: Int32Array;
  private readonly acceptedRows: number;
  /** By step: for how long after it is done it can delay another. */
  private readonly reach: Int32Array;
  /** For how many slots a step can. */
  private readonly slotReach: number;
  private trialStart = 0;
  private trialEnd = 0;
  private trialLength = 0;

  /** The caller changes `order` and its inverse `position` in place. */
  constructor(
    private readonly stepTable: StepTable,
    private readonly ends: Ends,
    private readonly order: Int32Array,
    private readonly position: Int32Array,
  ) {
    const { size, needs, latency, hold, issue, shadow, packedGap } = stepTable;
    this.acceptedRows = (size + 1) * ROW;
    this.rows = new Int32Array(2 * this.acceptedRows);
    this.reach = latency.map((clocks, step) =>
      Math.max(clocks, 2 * hold[step] + issue[step], shadow[step] && packedGap),
    );
    let slotReach = 0;
    for (let i = 0; i < needs.length; i += NEED_FIELDS) {
      if (needs[i + 2] === Need.waitStates) slotReach = Math.max(slotReach, needs[i + 1]);
      else this.reach[needs[i]] = Math.max(this.reach[needs[i]], needs[i + 1]);
    }
    this.slotReach = slotReach;
    this.rows.fill(-1, LATEST + Need.memory, LATEST_UNORDERED + 1);
    this.rows[UNPAIRED] = -1;
    this.rows[PIPE_FREE + Pipe.matrix] = -Math.max(0, packedGap);
    this.rows[QUIET] = ends.releases.reduce((latest, release) => Math.max(latest, release), 0);
    this.rows.copyWithin(this.acceptedRows, 0, ROW);
  }

  /** How many positions the latest attempt simulated. */
  get steps(): number {
    return this.trialEnd - this.trialStart;
  }

  /** Times the whole order afresh and accepts it. */
  reset(): void {
    this.trialStart = 0;
    this.trialEnd = this.stepTable.size;
    this.advance(0, this.trialEnd);
    this.trialLength = this.finish();
    this.accept();
  }

  /** The clocks that the accepted order loses just before a position. */
  stallAt(at: number): number {
    const row = this.acceptedRows + at * ROW;
    const { issue, hold } = this.stepTable;
    const usual = Math.max(issue[this.order[at]], at > 0 ? hold[this.order[at - 1]] : 0);
    return this.rows[row + ROW + TIME] - this.rows[row + TIME] - usual;
  }

  /** The length now that the positions from `first` to `last` have changed. `previous` is the accepted order. */
  attempt(first: number, last: number, previous: Int32Array): number {
    const { rows, acceptedRows, order, reach } = this;
    const { size, posts } = this.stepTable;
    rows.copyWithin(
      (this.trialStart + 1) * ROW,
      acceptedRows + (this.trialStart + 1) * ROW,
      acceptedRows + (this.trialEnd + 1) * ROW,
    );
    // The states can't be the same until waits have covered every access that has changed places.
    let movedMemory = -1;
    let movedLocal = -1;
    let shift = 0;
    let slotShift = 0;
    // Until then, something that differs may still delay a step.
    let quietTime = 0;
    let quietSlot = 0;
    let at = first;
    for (let until = last + 1; ; until = Math.min(size, at + STRIDE)) {
      this.advance(at, until);
      for (; at < until; at++) {
        const row = (at + 1) * ROW;
        const time = rows[row + TIME];
        if (at <= last) {
          const moved = posts[order[at]] | posts[previous[at]];
          if (moved & Need.memory) movedMemory = (at << MEMBER_BITS) | LAST_MEMBER;
          if (moved & Need.local) movedLocal = (at << MEMBER_BITS) | LAST_MEMBER;
          const before = rows[acceptedRows + row + TIME] + rows[acceptedRows + row + DONE] + reach[previous[at]];
          quietTime = Math.max(quietTime, time + rows[row + DONE] + reach[order[at]], before);
          if (at < last) continue;
        }
        if (at === last || this.changeOf(SLOTS, row) !== slotShift) quietSlot = rows[row + SLOTS] + this.slotReach;
        if (
          this.changeOf(TIME, row) !== shift ||
          (at > last && (this.changeOf(DONE, row) | this.changeOf(STARTED, row)) !== 0)
        ) {
          quietTime = Math.max(quietTime, time + Math.max(rows[row + QUIET], rows[acceptedRows + row + QUIET]));
        }
        shift = this.changeOf(TIME, row);
        slotShift = this.changeOf(SLOTS, row);
      }
      if (at === size) break;
      const row = at * ROW;
      if (rows[row + TIME] < quietTime || rows[row + SLOTS] < quietSlot) continue;
      if (rows[row + COVERED + Need.memory] < movedMemory || rows[row + COVERED + Need.local] < movedLocal) continue;
      const covered = this.changeOf(COVERED + Need.memory, row) | this.changeOf(COVERED + Need.local, row);
      if ((covered | this.changeOf(SHADOW, row) | this.changeOf(UNPAIRED, row)) === 0) break;
    }
    this.trialStart = first;
    this.trialEnd = at;
    this.trialLength = this.finish(at, shift);
    return this.trialLength;
  }

  private changeOf(field: number, row: number): number {
    return this.rows[row + field] - this.rows[this.acceptedRows + row + field];
  }

  /** Makes the latest attempt the accepted order. */
  accept(): void {
    const { rows, acceptedRows } = this;
    const end = this.trialEnd * ROW;
    const shift = rows[end + TIME] - rows[acceptedRows + end + TIME];
    const slotShift = rows[end + SLOTS] - rows[acceptedRows + end + SLOTS];
    rows.copyWithin(acceptedRows + (this.trialStart + 1) * ROW, (this.trialStart + 1) * ROW, end + ROW);
    for (let row = end + ROW; row < acceptedRows && (shift | slotShift) !== 0; row += ROW) {
      rows[acceptedRows + row + TIME] = rows[row + TIME] += shift;
      rows[acceptedRows + row + SLOTS] = rows[row + SLOTS] += slotShift;
    }
    this.trialStart = this.trialEnd;
    this.length = this.trialLength;
  }

  /** Places the steps at some positions, once those before them have been, and gives the time after the last. */
  advance(from: number, until: number): number {
    const { rows, order, position, reach, stepTable } = this;
    const { needStart, needs, slot, issue, hold, slots, pipe, service, lead, latency, posts, drains, traits } =
      stepTable;
    const { releases } = this.ends;
    let row = from * ROW;
    let time = rows[row + TIME];
    let slotCount = rows[row + SLOTS];
    let vectorFree = time + rows[row + VECTOR_FREE];
    let matrixFree = time + rows[row + PIPE_FREE + Pipe.matrix];
    let slowFree = time + rows[row + PIPE_FREE + Pipe.transcendental];
    let ldsFree = time + rows[row + PIPE_FREE + Pipe.lds];
    let memoryFree = time + rows[row + PIPE_FREE + Pipe.memory];
    let memoryEnd = time + rows[row + ACCESSES_END + Need.memory];
    let localEnd = time + rows[row + ACCESSES_END + Need.local];
    let quiet = time + rows[row + QUIET];
    let latestMemory = rows[row + LATEST + Need.memory];
    let latestLocal = rows[row + LATEST + Need.local];
    let coveredMemory = rows[row + COVERED + Need.memory];
    let coveredLocal = rows[row + COVERED + Need.local];
    let latestUnordered = rows[row + LATEST_UNORDERED];
    let shadow = rows[row + SHADOW];
    let unpaired = rows[row + UNPAIRED];
    for (let at = from; at < until; at++) {
      const step = order[at];
      const trait = traits[step];
      let ready = releases[step];
      let leastSlots = 0;
      let waitEnd = -1;
      let drain = drains[step];
      for (let i = needStart[step], end = needStart[step + 1]; i < end; i += NEED_FIELDS) {
        const source = position[needs[i]];
        const sourceRow = (source + 1) * ROW;
        const kind = needs[i + 2];
        if (kind === Need.waitStates) {
          leastSlots = Math.max(leastSlots, rows[sourceRow + SLOTS] + needs[i + 1]);
          continue;
        }
        const arrival = rows[sourceRow + TIME] + rows[sourceRow + DONE] + needs[i + 1];
        if (arrival > ready) ready = arrival;
        if (kind === Need.clocks) continue;
        const access = (source << MEMBER_BITS) | (needs[i + 3] + 1 >= slots[needs[i]] ? LAST_MEMBER : needs[i + 3]);
        if (access <= (kind === Need.memory ? coveredMemory : coveredLocal)) continue;
        waitEnd = Math.max(waitEnd, arrival, time);
        if (kind === Need.memory) coveredMemory = access;
        else if (latestUnordered > coveredLocal) drain |= Need.local;
        else coveredLocal = access;
      }
      if (drain & Need.memory && latestMemory > coveredMemory) {
        waitEnd = Math.max(waitEnd, memoryEnd, time);
        coveredMemory = latestMemory;
      }
      if (drain & Need.local && latestLocal > coveredLocal) {
        waitEnd = Math.max(waitEnd, localEnd, time);
        coveredLocal = latestLocal;
      }
      if (waitEnd >= 0) {
        time = waitEnd + slot;
        slotCount++;
        shadow--;
      }
      let ownIssue = issue[step];
      let ownHold = hold[step];
      let ownSlots = slots[step];
      if (trait & Trait.packed) {
        if (trait & Trait.splits && shadow >= 2) {
          ownIssue *= 2;
          ownHold *= 2;
          ownSlots *= 2;
        } else ready = Math.max(ready, matrixFree + stepTable.packedGap);
      }
      if (leastSlots > slotCount) {
        time += (leastSlots - slotCount) * slot;
        slotCount = leastSlots;
      }
      if (trait & Trait.mayPair && unpaired >= 0 && stepTable.pairs(unpaired, step)) {
        ownIssue = 0;
        ownHold = 0;
        unpaired = -1;
      } else if (ownSlots > 0) unpaired = trait & Trait.mayPair ? step : -1;

      let start = Math.max(time, ready, ownHold > 0 ? vectorFree : 0);
      let done = start;
      const unit = pipe[step];
      if (unit !== Pipe.none) {
        if (unit === Pipe.matrix) done = matrixFree = Math.max(start, matrixFree) + service[step];
        else if (unit === Pipe.lds) done = ldsFree = Math.max(start, ldsFree) + service[step];
        else if (unit === Pipe.memory) done = memoryFree = Math.max(start, memoryFree) + service[step];
        else done = slowFree = Math.max(start, slowFree) + service[step];
        start = Math.max(start, done - lead[step] - ownIssue);
      }
      if (ownHold > 0) vectorFree = start + ownHold;
      if (posts[step] !== 0) {
        const access = (at << MEMBER_BITS) | LAST_MEMBER;
        if (posts[step] & Need.memory) {
          latestMemory = access;
          memoryEnd = Math.max(memoryEnd, done + latency[step]);
        }
        if (posts[step] & Need.local) {
          latestLocal = access;
          localEnd = Math.max(localEnd, done + latency[step]);
          if (trait & Trait.unordered) latestUnordered = access;
        }
      }
      time = start + ownIssue;
      slotCount += ownSlots;
      shadow = unit === Pipe.matrix ? stepTable.shadow[step] : Math.max(0, shadow - ownSlots);
      quiet = Math.max(quiet, Math.max(done, start) + reach[step]);

      row += ROW;
      rows[row + TIME] = time;
      rows[row + SLOTS] = slotCount;
      rows[row + STARTED] = start - time;
      rows[row + DONE] = done - time;
      rows[row + VECTOR_FREE] = vectorFree - time;
      rows[row + PIPE_FREE + Pipe.matrix] = matrixFree - time;
      rows[row + PIPE_FREE + Pipe.transcendental] = slowFree - time;
      rows[row + PIPE_FREE + Pipe.lds] = ldsFree - time;
      rows[row + PIPE_FREE + Pipe.memory] = memoryFree - time;
      rows[row + ACCESSES_END + Need.memory] = memoryEnd - time;
      rows[row + ACCESSES_END + Need.local] = localEnd - time;
      rows[row + QUIET] = quiet - time;
      rows[row + LATEST + Need.memory] = latestMemory;
      rows[row + LATEST + Need.local] = latestLocal;
      rows[row + COVERED + Need.memory] = coveredMemory;
      rows[row + COVERED + Need.local] = coveredLocal;
      rows[row + LATEST_UNORDERED] = latestUnordered;
      rows[row + SHADOW] = shadow;
      rows[row + UNPAIRED] = unpaired;
    }
    return time;
  }

  /** The length, once every position has been placed. Those from `stale` on are later by `shift` than their rows say. */
  finish(stale: number = this.stepTable.size, shift = 0): number {
    const { rows, position } = this;
    const { deadlines } = this.ends;
    const last = this.stepTable.size - 1;
    const timeOf = (at: number, field: number): number =>
      rows[(at + 1) * ROW + TIME] + rows[(at + 1) * ROW + field] + (at >= stale ? shift : 0);
    const issued = timeOf(last, STARTED) - rows[(last + 1) * ROW + STARTED];
    let length = Math.max(issued, timeOf(last, VECTOR_FREE), timeOf(last, PIPE_FREE + Pipe.matrix));
    for (let i = 0; i < deadlines.length; i += DEADLINE_FIELDS) {
      const from = deadlines[i];
      const end = from < 0 ? timeOf(last, ACCESSES_END - from) : timeOf(position[from], DONE);
      const to = deadlines[i + 2];
      length = Math.max(length, end + deadlines[i + 1] - (to < 0 ? 0 : timeOf(position[to], STARTED)));
    }
    return length;
  }
}

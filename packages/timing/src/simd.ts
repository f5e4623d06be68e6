// One SIMD with its resident waves, all going round one stream. Each step issues the instruction that can go first.
import { ACCESS_COUNTERS, capacityOf } from '@ms/assembly/internal';
import { Cause, causeOfAccess, causeOfPipe, causeOfPort } from './causes.js';
import { Pipe, Port, Role, UNIT_SLOTS } from './cost.js';
import type { Machine } from './machine.js';
import { RESULT, type Stream } from './stream.js';

/** Holds as many entries as the largest counter or queue. A power of two. */
const RING = 128;
const MOST_WAVES = 32;

/** The waves of one workgroup that are on this SIMD. */
class Group {
  readonly waves: Wave[] = [];
  /** How many barriers all of them have reached, and when the latest opened. */
  passed = 0;
  openedAt = 0;
  /** The last wave to reach that, and what had held it up. */
  lastWave = 0;
  culprit = -1;
}

export class Wave {
  /** Its next instruction. */
  at: number;
  iterations = 0;
  iterationStart = 0;
  priority = 0;
  /** When its last instruction let go of it. */
  idleSince = 0;
  /** When its next instruction has all that it needs but a unit, why no sooner, and which instruction is to blame. */
  readyAt = 0;
  cause = 0;
  culprit = -1;
  culpritWave = 0;
  /** Its longest stall since its last barrier, for the waves that it keeps waiting at the next. */
  slowest = -1;
  slowestClocks = 0;
  /** How many barriers it has reached, and whether it waits for the last of them to open. */
  signalled = 0;
  isAtBarrier = false;
  /** By instruction: when its latest result is ready. */
  readonly results: Float64Array;
  /** For each counter: how many accesses it has counted, when the last of them end, soonest first, and which they are. */
  readonly counted = new Int32Array(ACCESS_COUNTERS);
  readonly ends = new Float64Array(ACCESS_COUNTERS * RING);
  readonly accesses = new Int32Array(ACCESS_COUNTERS * RING);

  constructor(
    readonly index: number,
    readonly group: Group,
    /** The part of the stream that it goes round. */
    readonly from: number,
    readonly to: number,
  ) {
    this.at = from;
    this.results = new Float64Array(to);
  }
}

/** What one step did. The simulator fills the same object again in the next. */
export interface Issue {
  wave: Wave;
  at: number;
  /** Of the wave, counting from 0. */
  iteration: number;
  /** The wave stalled from `since` until `start`. */
  since: number;
  start: number;
  cause: number;
  /** The instruction whose result or access it waited for, or that held the unit; -1 if there is none. */
  culprit: number;
  /** The index of the wave that ran that. */
  culpritWave: number;
  serviceStart: number;
}

export class Simd {
  readonly waves: readonly Wave[];
  private readonly portFree = new Float64Array(UNIT_SLOTS);
  private readonly pipeFree = new Float64Array(UNIT_SLOTS);
  /** When each pipe can take another instruction: once it is free or, if it has a queue, once that has room. */
  private readonly pipeOpen = new Float64Array(UNIT_SLOTS);
  private readonly depth = new Int32Array(UNIT_SLOTS).fill(1);
  private readonly served = new Int32Array(UNIT_SLOTS);
  private readonly serviceEnds = new Float64Array(UNIT_SLOTS * RING);
  /** Who holds each port, and each entry of each pipe: an instruction and a wave in one number. */
  private readonly portHolder = new Int32Array(UNIT_SLOTS);
  private readonly pipeHolders = new Int32Array(UNIT_SLOTS * RING);
  /** When the compute unit's share of the bandwidth has carried all that was asked of it. */
  private carriedAt = 0;
  private readonly capacity: Int32Array;
  private readonly latest: Issue;

  /** If `isStaggered`, every other wave of a workgroup runs one barrier behind. */
  constructor(
    private readonly stream: Stream,
    private readonly machine: Machine,
    isStaggered: boolean,
  ) {
    const { waves, wavesPerGroup, simds, busySimds } = machine;
    const groups = Array.from({ length: Math.ceil(waves / wavesPerGroup) }, () => new Group());
    const { second, ops } = stream;
    this.waves = Array.from({ length: waves }, (_, index) => {
      const isPartner = second < ops.length && (index % wavesPerGroup) % 2 === 1;
      const group = groups[Math.floor(index / wavesPerGroup)];
      return new Wave(index, group, isPartner ? second : 0, isPartner ? ops.length : second);
    });
    for (const wave of this.waves) wave.group.waves.push(wave);
    for (const wave of this.waves) {
      if (!isStaggered || (wave.index % wavesPerGroup) % 2 === 0) continue;
      wave.signalled = 1;
      wave.isAtBarrier = true;
      wave.readyAt = Infinity;
    }
    this.depth[Pipe.lds] = machine.ldsQueue * (busySimds * 2 <= simds ? 2 : 1);
    this.depth[Pipe.memory] = Math.floor((machine.memoryQueue * simds) / busySimds);
    this.capacity = new Int32Array(ACCESS_COUNTERS).map((_, counter) => capacityOf(counter, machine.subtarget));
    this.latest = {
      wave: this.waves[0],
      at: 0,
      iteration: 0,
      since: 0,
      start: 0,
      cause: 0,
      culprit: -1,
      culpritWave: 0,
      serviceStart: 0,
    };
  }

  /** Among waves that could go at once, priority decides, and then age: a wave is as old as its iteration. */
  step(): Readonly<Issue> {
    let wave = this.waves[0];
    let start = this.startOf(wave);
    for (let index = 1; index < this.waves.length; index++) {
      const other = this.waves[index];
      if (other.readyAt > start) continue;
      const time = this.startOf(other);
      const rank = start - time || other.priority - wave.priority || wave.iterationStart - other.iterationStart;
      if (rank > 0) {
        wave = other;
        start = time;
      }
    }
    this.describe(wave, start);
    this.issue(wave, start);
    return this.latest;
  }

  private startOf({ at, readyAt }: Wave): number {
    const { port, pipe, role } = this.stream;
    const start = Math.max(readyAt, this.portFree[port[at]], this.pipeOpen[pipe[at]]);
    return role[at] === Role.packed ? Math.max(start, this.packedFrom()) : start;
  }

  private packedFrom(): number {
    return this.served[Pipe.matrix] === 0 ? 0 : this.pipeFree[Pipe.matrix] + this.machine.packedGap;
  }

  private describe(wave: Wave, start: number): void {
    const { latest, stream } = this;
    const { at } = wave;
    latest.wave = wave;
    latest.at = at;
    latest.iteration = wave.iterations;
    latest.since = wave.idleSince;
    latest.start = start;
    latest.culprit = wave.culprit;
    latest.culpritWave = wave.culpritWave;
    latest.cause = wave.cause;
    if (start !== wave.readyAt) this.blameUnit(at, start);
    // A wave that never stalls is held up by its work, of which the last instruction is as good a sign as any.
    const isOwn = latest.cause !== Cause.barrier && stream.role[at] < Role.barrier;
    if (!isOwn || start - wave.idleSince < wave.slowestClocks) return;
    wave.slowest = at;
    wave.slowestClocks = start - wave.idleSince;
  }

  /** A stall is put down to what ended last. */
  private blameUnit(at: number, start: number): void {
    const { latest, stream } = this;
    const port = stream.port[at];
    const pipe = start === this.pipeOpen[stream.pipe[at]] ? stream.pipe[at] : Pipe.matrix;
    const isMatrix = start === this.pipeFree[Pipe.matrix] && port === Port.vector;
    const isPort = start !== this.pipeOpen[stream.pipe[at]] && !isMatrix && start === this.portFree[port];
    const oldest = Math.max(1, this.served[pipe] - this.depth[pipe] + 1);
    const holder = isPort ? this.portHolder[port] : this.pipeHolders[pipe * RING + (oldest % RING)];
    latest.cause = isPort ? causeOfPort(port) : causeOfPipe(pipe);
    latest.culprit = Math.floor(holder / MOST_WAVES);
    latest.culpritWave = holder % MOST_WAVES;
  }

  private issue(wave: Wave, start: number): void {
    const { stream } = this;
    const { at } = wave;
    const role = stream.role[at];
    const holder = at * MOST_WAVES + wave.index;
    if (stream.port[at] !== Port.none) this.portFree[stream.port[at]] = start + stream.hold[at];
    this.portHolder[stream.port[at]] = holder;
    if (stream.port[at] >= Port.lds && this.machine.operandClocks > 0) {
      this.portFree[Port.vector] = Math.max(start, this.portFree[Port.vector]) + this.machine.operandClocks;
    }
    const served =
      stream.pipe[at] === Pipe.none ? start : this.serve(stream.pipe[at], start, stream.service[at], holder);
    const end = Math.max(
      served + stream.latency[at],
      stream.traffic[at] > 0 ? this.carry(start, stream.traffic[at]) : 0,
    );
    wave.results[at] = end;
    for (let bits = stream.counters[at]; bits !== 0; bits &= bits - 1)
      this.count(wave, 31 - Math.clz32(bits & -bits), end);
    wave.idleSince = start + stream.issue[at];
    if (role === Role.priority) wave.priority = stream.ops[at].priority ?? 0;
    if (++wave.at === wave.to) {
      wave.at = wave.from;
      wave.iterations++;
      wave.iterationStart = wave.idleSince;
    }
    wave.isAtBarrier = role === Role.barrier || role === Role.barrierWait;
    if (role === Role.barrier || role === Role.barrierSignal) this.signal(wave, start);
    this.prepare(wave);
  }

  /** Returns when the service ends. */
  private serve(pipe: Pipe, start: number, service: number, holder: number): number {
    const serviceStart = Math.max(start, this.pipeFree[pipe]);
    const served = ++this.served[pipe];
    this.latest.serviceStart = serviceStart;
    this.pipeFree[pipe] = serviceStart + service;
    this.serviceEnds[pipe * RING + (served % RING)] = serviceStart + service;
    this.pipeHolders[pipe * RING + (served % RING)] = holder;
    const oldest = served - this.depth[pipe] + 1;
    this.pipeOpen[pipe] = oldest > 0 ? this.serviceEnds[pipe * RING + (oldest % RING)] : 0;
    return serviceStart + service;
  }

  /** Returns the soonest that the bandwidth lets an access end. Accesses that it cannot keep up with back up into the queue. */
  private carry(start: number, traffic: number): number {
    this.carriedAt = Math.max(start, this.carriedAt) + traffic;
    this.pipeOpen[Pipe.memory] = Math.max(this.pipeOpen[Pipe.memory], this.carriedAt - this.machine.backlog);
    return this.carriedAt;
  }

  /** A counter goes down whenever any of its accesses ends, so the ends are kept sorted. */
  private count({ counted, ends, accesses, at }: Wave, counter: number, end: number): void {
    const base = counter * RING;
    const oldest = Math.max(0, counted[counter] - RING + 1);
    let place = counted[counter]++;
    for (; place > oldest && ends[base + ((place - 1) % RING)] > end; place--) {
      ends[base + (place % RING)] = ends[base + ((place - 1) % RING)];
      accesses[base + (place % RING)] = accesses[base + ((place - 1) % RING)];
    }
    ends[base + (place % RING)] = end;
    accesses[base + (place % RING)] = at;
  }

  private signal(wave: Wave, now: number): void {
    const { group } = wave;
    const culprit = wave.slowest;
    wave.slowest = -1;
    wave.slowestClocks = 0;
    wave.signalled++;
    for (const { signalled } of group.waves) if (signalled <= group.passed) return;
    group.passed++;
    group.lastWave = wave.index;
    group.culprit = culprit;
    group.openedAt = now + this.machine.barrierClocks;
    for (const other of group.waves) if (other !== wave && other.isAtBarrier) this.prepare(other);
  }

  /** Works out when the wave's next instruction has all that it needs from the wave itself. */
  private prepare(wave: Wave): void {
    const { needStart, needs, counters } = this.stream;
    const { at, group } = wave;
    wave.readyAt = wave.idleSince;
    wave.culprit = -1;
    wave.culpritWave = wave.index;
    if (wave.isAtBarrier) {
      wave.readyAt = Math.max(wave.readyAt, wave.signalled > group.passed ? Infinity : group.openedAt);
      wave.cause = Cause.barrier;
      wave.culprit = group.culprit;
      wave.culpritWave = group.lastWave;
    }
    for (let i = needStart[at]; i < needStart[at + 1]; i += 2) {
      if (needs[i] !== RESULT) this.awaitCounter(wave, needs[i], needs[i + 1]);
      else if (wave.results[needs[i + 1]] > wave.readyAt) {
        wave.readyAt = wave.results[needs[i + 1]];
        wave.cause = Cause.dependence;
        wave.culprit = needs[i + 1];
        wave.culpritWave = wave.index;
      }
    }
    for (let bits = counters[at]; bits !== 0; bits &= bits - 1) {
      const counter = 31 - Math.clz32(bits & -bits);
      this.awaitCounter(wave, counter, this.capacity[counter] - 1);
    }
    // A wave gets its turn only once in each slot.
    const { issueClocks } = this.machine;
    if (issueClocks > 1) wave.readyAt = Math.ceil(wave.readyAt / issueClocks) * issueClocks;
  }

  private awaitCounter(wave: Wave, counter: number, limit: number): void {
    const place = wave.counted[counter] - limit - 1;
    const entry = counter * RING + (place % RING);
    if (place < 0 || wave.ends[entry] <= wave.readyAt) return;
    wave.readyAt = wave.ends[entry];
    wave.culprit = wave.accesses[entry];
    wave.culpritWave = wave.index;
    wave.cause = causeOfAccess(this.stream.role[wave.culprit]);
  }
}

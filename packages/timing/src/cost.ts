/** An instruction issues through one port. In each slot, each port takes one instruction from any wave. */
export enum Port {
  none,
  vector,
  scalar,
  lds,
  memory,
}

/** What goes on working after an instruction has issued, on one instruction at a time. */
export enum Pipe {
  none,
  matrix,
  transcendental,
  lds,
  memory,
}

export const UNIT_SLOTS = 5;

export enum Role {
  /** Takes no time at all. */
  free,
  scalar,
  vector,
  /** A vector instruction that cannot run beside a matrix instruction. */
  packed,
  transcendental,
  matrix,
  ldsLoad,
  ldsStore,
  load,
  store,
  scalarLoad,
  export,
  wait,
  nop,
  priority,
  branch,
  /** A branch that is taken. */
  jump,
  barrier,
  barrierSignal,
  barrierWait,
  /** Waits for every access: a call, a return or the end of the wave. */
  drain,
}

/** What one instruction takes. Times are in clocks. */
export interface Cost {
  readonly role: Role;
  readonly port: Port;
  /** Until its wave can issue again. */
  readonly issue: number;
  /** Until its port can. */
  readonly hold: number;
  readonly pipe: Pipe;
  /** How long it holds the pipe, with the turns of the other SIMDs where they share it. */
  readonly service: number;
  /** Until its result is ready, from the end of its service or else from its issue. */
  readonly latency: number;
  /** Of a vector access: how long it takes of its compute unit's share of L2 and memory, with the other SIMDs' turns. */
  readonly traffic: number;
  /** The multiplications of a matrix instruction. */
  readonly products: number;
  /** What a vector access moves for its wave. */
  readonly bytes: number;
  /** One bit for each `Counter` that it raises. */
  readonly counters: number;
}

export const FREE: Cost = {
  role: Role.free,
  port: Port.none,
  issue: 0,
  hold: 0,
  pipe: Pipe.none,
  service: 0,
  latency: 0,
  traffic: 0,
  products: 0,
  bytes: 0,
  counters: 0,
};

export const isAccess = ({ counters }: Cost): boolean => counters !== 0;

// The search's constants, by phase. tooling/quality/phases.ts switches each phase off in turn, and docs/gains.md says what it gains.

/** Annealing hot loops under the simulator. */
export const LOOPS = {
  /** The work of one draw for each instruction of a region. */
  work: 6000,
  /** Each draw as the part of the waves that share the units, the caution and the heat. Those that win most come first. */
  draws: [
    [0, 1, 1],
    [0.5, 2, 1],
    [0, 2, 0.3],
    [1, 1, 0.3],
    [0, 1, 0.3],
    [0.5, 1, 1],
    [0, 0.5, 0.3],
    [1, 2, 0.3],
    [0, 1.5, 1],
    [0.5, 1.5, 0.1],
  ],
  /** The search ends after this many draws in a row that take less than this share off the clocks. */
  patience: 3,
  worthwhile: 0.005,
};

/** Shortening the other regions. */
export const LENGTH = {
  maxRounds: 8,
  /** A round that takes less than this share off a region gains little. After two such rounds the region is done. */
  worthwhile: 0.01,
  leastShare: 0.5,
  /** The work of a round for each instruction of a region. */
  work: 8000,
};

/** Trying more waves, and fewer. */
export const WAVES = {
  /** Another number of waves is tried only if it may take this share off the clocks. */
  worthwhile: 0.02,
  /** An estimate of what a register that does not fit costs each time that its region runs: a store, a load and a wait. */
  spillClocks: 64,
  /** A region counts as held back by registers if it comes this near to all that the waves allow. */
  nearCap: 0.9,
  /** A loop that comes this near to its floor has little to gain from more registers. */
  nearFloor: 0.92,
  /** A loop is hot if it takes this share of the clocks. */
  hot: 0.1,
};

/** Reordering for pressure. */
export const OCCUPANCY = {
  /** For each wave: how many rounds of reordering and sinking, and how many of them may do little. */
  maxRounds: 12,
  patience: 2,
  /** A round has helped if it leaves less than this share of a region's excess. */
  progress: 0.7,
  /** The work of a round for each instruction of a region. */
  work: 3000,
  /** Registers to free beyond what a region lacks, since the allocator always wastes a few. */
  sinkingSurplus: 2,
  /** The registers that an allocator under a limit is taken to waste still. */
  packedWaste: 2,
};

/** Computing cheap values where they are read. */
export const SINKING = {
  registerWorth: 16,
  /** Of a register in the file that is not short. */
  spareRegisterWorth: 3,
  /** The price of running one more instruction at the reader, tried in turn: two for a register at most, then five. */
  instructionPrices: [6, 3],
  /** Of an instruction that runs no more often where it is read than it did before, beside one that sinks into a loop. */
  coldCost: 1 / 3,
  /** The most regions in which one value is computed. */
  maxPlaces: 4,
};

/** The moves and prices that all of the above share. */
export const ANNEALING = {
  /** Work is given for each instruction of a region, which counts as so many larger. */
  padding: 100,
  /** Heat at which annealing changes little that it need not. */
  gentle: 0.1,
  /** Regions up to this size also get branch and bound, which can take no more. */
  exactSize: 30,
  /** What a move costs beside the positions that it visits. Work is counted in positions. */
  costs: { drawWork: 12, positionWork: 1 },
  /** How many positions are drawn to find one over the cap, and how far a stall is looked for. */
  focusDraws: 6,
  stallScan: 64,
  /** In units of excess. `area` is the price of one vector register at one position. */
  relieving: { hot: 3, cold: 0.1, area: 0.02 },
  /** In ticks. The small prices break ties: registers are not held for nothing, and clauses not split for nothing. */
  shortening: { hot: 1.5, cold: 0.03, area: 0.002, clause: 0.05, excess: 0.5 },
  /** The furthest that one move goes, unless nothing at all is in the way. */
  maxDistance: 512,
  /** A scalar over the cap counts for less than a vector: it spills to a lane of a vector register, not to memory. */
  scalarShare: 0.25,
  /** An excess of this many registers at one instruction counts twice its size, which flattens peaks. */
  steepness: 8,
};

/** The search on a CPU. */
export const CPUS = {
  /** The work of a round for each instruction of the costliest region. */
  work: 4000,
  heats: [1, 0.3],
  /** Where spills can't be avoided: so much work buys one try of `refine`. */
  workPerTry: 60,
  /** In loads. A core that reorders hides many of the cycles that the model counts. */
  cyclePrices: { inOrder: 1.2, outOfOrder: 0.5 },
  /** For the goal `occupancy`, the registers to keep in hand beyond the margin. */
  fewestSpills: 4,
  /** One move seldom saves more, so the spills of a move that costs more otherwise are not counted. */
  mostSaved: 2,
  /** Each try goes through the whole region, and a larger one is given more. Beyond this size, the work grows no further. */
  large: 1500,
  /** In loads. */
  store: 1.5,
};

/** What tuning builds: its lines of searches, and its variations. */
export const LINES = {
  /** The most searches before allocation in one line. */
  maxSearches: 3,
  /** A search need not start from all of LLVM's schedulers, as each is a candidate. The first does, as the strategy would. */
  builtins: 3,
  /** The most that one surprise moves a margin, in registers: the allocator's waste is erratic. */
  maxStep: 6,
  /** How many moves are drawn for each that is wanted. */
  draws: 20,
  mostMoves: 64,
  triesPerMove: 40,
  leap: 12_000,
  /** Of a search after allocation that follows a change before it. */
  quickEffort: 0.2,
};

// What `reportPage` hands to the page's script. Lists that grow with the input hold tuples, to keep the file small.

export interface PageData {
  readonly title: string;
  /** A page gets passed on without what the command printed. */
  readonly warnings: readonly string[];
  /** Kernels first, then by cost. */
  readonly functions: readonly PageFunction[];
}

/** By line. `kind` is a key of `KIND_NAMES`, or empty for a label. */
export type PageInstrs = Readonly<Record<number, readonly [text: string, kind: string, source?: string]>>;

/** A function as it was scheduled. Without MIR, all of this is empty. */
export interface PageSchedule {
  readonly instrs: PageInstrs;
  /** By the line of a bundle: those of its members. */
  readonly members: Readonly<Record<number, readonly number[]>>;
  /** The one that is shortest of room first. None after allocation. */
  readonly files: readonly RegisterFile[];
  /** The costliest first, under the first strategy. */
  readonly regions: readonly { index: number; block: number; loopDepth: number; cost: number }[];
  /** The input, then each strategy. */
  readonly orders: readonly PageOrder[];
}

export interface PageFunction extends PageSchedule {
  readonly name: string;
  readonly cpu: string;
  /** Of the orders: `before` or `after` register allocation. */
  readonly phase?: string;
  readonly isKernel: boolean;
  /** The function in each compile. The first is the one that the page is about. */
  readonly finals: readonly PageFinal[];
  /** Their loops, the hottest first. `versions` has, for each compile, an index into its `loops`, or -1. */
  readonly loops: readonly { readonly cost: number; readonly versions: readonly number[] }[];
}

export interface RegisterFile {
  readonly name: string;
  /** Counts at which something is lost, such as a wave, in rising order. */
  readonly steps: readonly (readonly [most: number, label: string])[];
}

export type PageValue = readonly [
  name: string,
  registers: number,
  opcode: string,
  definitions: readonly number[],
  source: string,
  passesThrough: boolean,
];

/** Where one register file is fullest in the whole function. */
export interface PagePeak {
  readonly line: number;
  readonly registers: number;
  readonly values: readonly PageValue[];
  /** On a CPU: how that stands to the limit. */
  readonly note?: string;
}

export interface PageOrder {
  readonly label: string;
  /** Resident, at the launch. */
  readonly waves?: number;
  /** What it compiles to, as an index into its function's `finals`. */
  readonly final?: number;
  readonly hints?: readonly (readonly [line: number, text: string, isMet: boolean])[];
  readonly occupancy: readonly string[];
  /** On a GPU: the estimate from start to end. */
  readonly clocks?: number;
  readonly loops: readonly PageLoop[];
  /** By register file. */
  readonly peaks: readonly (PagePeak | undefined)[];
  /** By index. */
  readonly regions: readonly PageRegion[];
}

/** `note` is the cause of a stall, or `wait` for an instruction that only waits. */
export type WaveSpan = readonly [track: number, start: number, clocks: number, line: number, note?: string];

/** One iteration of a loop, as `@ms/timing` estimates it. */
export interface PageLoop {
  readonly line: number;
  readonly depth: number;
  readonly clocks: number;
  /** Its floor and the use of the matrix pipe, in words. */
  readonly note: string;
  readonly stalls: readonly (readonly [cause: string, clocks: number])[];
  /** Every instruction that waits, the longest first, in the unit of `clocks`. */
  readonly waits: readonly (readonly [line: number, clocks: number, cause: string, on?: number])[];
  /** Of a thread trace: clocks as measured, estimated and fitted, for each cause and for the lines where they part most. */
  readonly measured?: readonly (readonly [
    what: string | number,
    measured: number,
    estimated: number,
    fitted: number,
  ])[];
  /** The waves, then the units. */
  readonly tracks: readonly string[];
  /** In order of their starts. Those before 0 are shown in part. */
  readonly spans: readonly WaveSpan[];
}

/** A function after register allocation. Off a GPU it has only figures. */
export interface PageFinal {
  readonly label: string;
  /** `waves` is LLVM's figure. */
  readonly figures: Readonly<
    Partial<Record<'waves' | 'residentWaves' | 'vgprs' | 'sgprs' | 'spills' | 'clocks', number>>
  >;
  readonly notes: readonly string[];
  /** What is wrong at a line. */
  readonly problems?: readonly (readonly [line: number, message: string])[];
  readonly instrs: PageInstrs;
  readonly loops: readonly (PageLoop & { readonly lines: readonly number[] })[];
}

/** A value's positions: `from` is -1 if it is live on entry, and `to` the region's length if it is live after. */
export type LiveRange = readonly [name: string, from: number, to: number, registers: number];

export type Span = readonly [position: number, start: number, cycles: number];

export interface PageRegion {
  /** By position, like `issueCycles` and `reasons`. */
  readonly lines: readonly number[];
  /** The line of the instruction that closes it, such as a branch. */
  readonly boundary?: number;
  /** The innermost loop around it, as an index into its order's `loops`. */
  readonly loop?: number;
  readonly issueCycles: readonly number[];
  readonly cycles: number;
  readonly cycleNotes: readonly string[];
  readonly interleave: string;
  /** By register file, then by position. */
  readonly pressure: readonly (readonly number[])[];
  /** By register file. */
  readonly ranges: readonly (readonly LiveRange[])[];
  readonly resources: readonly { readonly name: string; readonly spans: readonly Span[] }[];
  readonly stalls: readonly (readonly [...Span, cause: string])[];
  /** The rest is absent for the input. */
  readonly story?: readonly { readonly heading: string; readonly items: readonly string[] }[];
  readonly reasons?: readonly (readonly string[])[];
  /**
   * By position, and last for the boundary: the edges into it. A region can have a million, so each is just two numbers in
   * a row: the position that it comes from, and an index into `edgeNotes`.
   */
  readonly edges?: readonly (readonly number[])[];
  readonly edgeNotes?: readonly string[];
}

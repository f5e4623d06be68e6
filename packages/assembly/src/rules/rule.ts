// Every rule has one form. An instruction opens a hazard on some registers. Each one after it takes the hazard a step
// further, or closes it. One that meets it while it is open is a problem, and the rule says what would cure that.
import type { Counter } from '../isa/counters.js';
import type { Instruction } from '../isa/decode.js';
import type { Span } from '../isa/registers.js';

/** What must come before an instruction. */
export type Cure =
  | { readonly counter: Counter; readonly limit: number }
  | { readonly waitStates: number }
  | { readonly instruction: string };

/** The registers that a hazard is about. */
export interface Opening extends Span {
  /** More of them, where it takes two to meet it. */
  readonly partner?: Span;
  /** Where it goes on from another hazard. */
  readonly progress?: number;
}

/** An open hazard. */
export interface Hazard {
  readonly rule: Rule;
  /** What opened it. */
  readonly first: Instruction;
  readonly span: Opening;
  /** In the rule's own unit. More is never worse, so where paths join the least counts. */
  readonly progress: number;
}

export const CLOSED = -1;

/** One thing that the hardware leaves to software. */
export interface Rule {
  /** Short and stable, for lists of problems. */
  readonly name: string;
  readonly kind: 'wait' | 'wait-states';
  /** Why the second instruction must wait, as the end of a sentence. */
  readonly reason: string;
  /** Where the rule is written down. */
  readonly source: string;
  /** No hazard of it outlasts a few instructions, so equal ones need not be merged on the way. */
  readonly isBrief?: boolean;
  /** Its cure would hide the cause from the analysis, so only its first problem in a function is given. */
  readonly isReportedOnce?: boolean;
  /** Other waves may need the cure too, so it goes before a barrier between the two instructions. */
  readonly isCuredAtBarrier?: boolean;
  /** One hazard of it is open before the first instruction. */
  readonly isOpenAtStart?: boolean;
  /** `open` is what was open before the instruction. */
  opens(instruction: Instruction, open: readonly Hazard[]): readonly Opening[];
  /** The progress after an instruction, or {@link CLOSED}. */
  step(hazard: Hazard, instruction: Instruction): number;
  /** Absent from a rule that only keeps track of something for another. */
  meets?(hazard: Hazard, instruction: Instruction, open: readonly Hazard[]): Cure | undefined;
}

/** The words of a rule that no problem ever names. */
export const TRACKING = { name: '', kind: 'wait-states', reason: '', source: '' } as const;

export const NONE: readonly never[] = [];

export const limitOn = ({ limits }: Instruction, counter: Counter): number => limits?.[counter] ?? Infinity;

/** The sources of the rules. docs/checking.md says what each is. */
export const Source = {
  waits: 'LLVM, SIInsertWaitcnts.cpp',
  hazards: 'LLVM, GCNHazardRecognizer.cpp',
  sgprs: 'LLVM, AMDGPUWaitSGPRHazards.cpp',
  manual: "the CDNA3 manual's table of wait states, as listed in iree-org/aster, Hazards.td",
  pull: (number: number): string => `llvm/llvm-project, pull request ${number}`,
} as const;

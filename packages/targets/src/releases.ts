// All that the releases of LLVM do differently when they schedule. Other code reads a rule, and never the release.
import type { LlvmRelease } from '@ms/machine-model/internal';

/** The rules that depend on the release. */
export interface LlvmRules {
  /** The release whose latencies, flags of opcodes and tuning features apply. */
  readonly tables: LlvmRelease;
  /**
   * How many accesses the graph builder compares in pairs. Then the `older-half` go behind a barrier, or `all` do. The latter
   * also knows no accesses that are apart from the IR's, which changes only the order of the edges.
   */
  readonly hugeRegion: { readonly accesses: number; readonly closes: 'older-half' | 'all' };
  /** Which values the last GCN stage moves to their users. */
  readonly rematerialization: 'first-found' | 'scored';
  /** Whether orders that spill are ranked as if VGPRs and AGPRs together had only the room of one of the two. */
  readonly ranksSpillsInOneFile: boolean;
  /** Whether the waves that SGPRs allow come from the blocks that they take, and not from a table of steps. */
  readonly countsSgprBlocks: boolean;
  /** The cycles that are added from a load to a fence. */
  readonly fenceLatency: number | 'of-the-load';
  /** The first generation on which a fence for the workgroup is taken to wait. */
  readonly workgroupFenceFrom: number;
  /** On gfx11 in wave64, what the latency of an SGPR from one VALU instruction to another is multiplied by. */
  readonly maskLatencyFactor: number;
  /** Whether the cycles that an instruction stalls count as wait states after it, and not before. */
  readonly countsStallAfter: boolean;
  /** Whether a data edge is timed for the part of a register that passes along it, rather than for all that is read. */
  readonly timesRegisterParts: boolean;
  /** Whether two instructions stay unpaired where a VOPD pair would make one load wait for another. */
  readonly vopdSparesLoads: boolean;
  /**
   * Whether the halves of a VOPD pair may share a lane mask at no cost, from gfx12 on a source VGPR, and the implicit
   * definition of a tuple.
   */
  readonly vopdSharesOperands: boolean;
}

/** A rule that LLVM 23 has changed. */
export interface RuleChange<Rule extends keyof LlvmRules = keyof LlvmRules> {
  readonly 22: LlvmRules[Rule];
  readonly 23: LlvmRules[Rule];
  /** What 23 does, as a clause that can follow "LLVM 23". */
  readonly summary: string;
}

/** By rule. */
export const RULE_CHANGES: { readonly [Rule in keyof LlvmRules]: RuleChange<Rule> } = {
  tables: { 22: 22, 23: 23, summary: 'gives some opcodes other latencies or flags' },
  hugeRegion: {
    22: { accesses: 1000, closes: 'older-half' },
    23: { accesses: 500, closes: 'all' },
    summary: 'puts a barrier after every 500 accesses of a region',
  },
  rematerialization: {
    22: 'first-found',
    23: 'scored',
    summary: 'scores the values to rematerialize by the frequency of their blocks, and keeps all new orders or none',
  },
  ranksSpillsInOneFile: { 22: false, 23: true, summary: 'counts the spills of an order from 256 vector registers on' },
  countsSgprBlocks: { 22: false, 23: true, summary: "counts SGPRs in whole blocks, with the trap handler's" },
  fenceLatency: {
    22: 2000,
    23: 'of-the-load',
    summary: "adds a load's own latency before a fence, in place of 2,000 cycles",
  },
  workgroupFenceFrom: { 22: 0, 23: 10, summary: 'takes a fence for the workgroup to wait for nothing before gfx10' },
  maskLatencyFactor: { 22: 1, 23: 3, summary: 'triples the latency of a lane mask on gfx11 in wave64' },
  countsStallAfter: {
    22: true,
    23: false,
    summary: 'counts the cycles that an instruction stalls as wait states before it, and not after',
  },
  timesRegisterParts: {
    22: false,
    23: true,
    summary: 'waits only for the part of a register that a packed instruction or a clause reads',
  },
  vopdSparesLoads: { 22: false, 23: true, summary: 'forms no VOPD pair that would make one load wait for another' },
  vopdSharesOperands: { 22: false, 23: true, summary: 'lets the halves of a VOPD pair share more of their operands' },
};

/** The rules of a release, but for the one named, which is as in the other release. */
export function rulesOf(release: LlvmRelease, except?: keyof LlvmRules): LlvmRules {
  const other = release === 22 ? 23 : 22;
  const values = Object.entries(RULE_CHANGES).map(([rule, change]) => [
    rule,
    change[rule === except ? other : release],
  ]);
  return Object.fromEntries(values);
}

// The page's data on code after register allocation, from its assembly.
import { readAssembly } from '@ms/assembly';
import type { AssemblyFunction } from '@ms/assembly/internal';
import { type AssemblyTiming, type FunctionTiming, type LoopTiming, pairLoops } from '@ms/timing';
import { loopBlocksOf } from '@ms/timing/internal';
import { heldTo } from '../facts/occupancy.js';
import { describeResidency, launchSentences, nextWaveSentences } from '../text/clocks.js';
import { loopData } from './loop-data.js';
import type { PageFinal, PageFunction, PageInstrs } from './page-data.js';

/** What one compile made of a file. */
export interface FinalBuild {
  /** Whose code it is. */
  readonly label: string;
  /** Which of each function's traces it was compiled from. It then goes by that strategy's name. */
  readonly trace?: number;
  /** The most waves that its IR's `amdgpu-waves-per-eu` allows, which the assembly does not say. */
  readonly attributeWaves?: number;
  /** To show at their lines. */
  readonly problems?: PageFinal['problems'];
  /** Its text, or its functions as they were read. */
  readonly assembly: string | readonly AssemblyFunction[];
  /** With timelines. Absent on a CPU. */
  readonly timing?: AssemblyTiming;
  /** What the compiler said of each function. Without it, the registers are those of the assembly's metadata. */
  readonly figures?: readonly (PageFinal['figures'] & { readonly name: string })[];
}

/** One function of one build. */
export interface Version {
  readonly final: PageFinal;
  readonly trace?: number;
  readonly timing?: FunctionTiming;
  readonly cpu?: string;
  readonly isKernel: boolean;
}

/** The letters of `KIND_NAMES`, by the first pattern that an instruction's text matches. */
const KINDS: readonly (readonly [RegExp, string])[] = [
  [/^v_(s?mfma|s?wmma)/, 'M'],
  [/^(buffer|global|scratch)_load.*[_ ]lds(_|\b)/, 'L'],
  [/^(buffer|global|flat|image)_atomic/, 'A'],
  [/^ds_(b?permute|swizzle)/, 'X'],
  [/^ds_(read|load)/, 'R'],
  [/^ds_(write|store)/, 'W'],
  [/^ds_/, 'A'],
  [/^(t?buffer|global|flat|scratch|image)_store/, 'S'],
  [/^(t?buffer|global|flat|scratch|image)_(load|sample|gather)/, 'G'],
  [/^s_(buffer_)?load/, 'K'],
  [/^exp(ort)? /, 'E'],
  [/^s_barrier/, 'B'],
  [/^s_(wait|nop|delay|clause)/, '.'],
  [/^v_(exp|log|rcp|rsq|sqrt|sin|cos)_/, 't'],
  [/^v_/, 'v'],
  [/^s_/, 's'],
];

const MACRO_WIDTH = 100;

function instrsOf(blocks: AssemblyFunction['blocks']): PageInstrs {
  const instrs: Record<number, PageInstrs[number]> = {};
  for (const { line, labels, mnemonic, operands, source } of blocks.flatMap(({ statements }) => statements)) {
    // Debug information brings a label every few instructions.
    for (const label of labels) if (!label.name.startsWith('.Ltmp')) instrs[label.line] = [`${label.name}:`, ''];
    const text = `${mnemonic} ${operands}`.replace(/\s+/g, ' ').trim();
    const kind = KINDS.find(([pattern]) => pattern.test(text))?.[1] ?? '.';
    // The instructions of a macro share its line, which shows the first few of them.
    const [before, firstKind] = instrs[line]?.[1] ? instrs[line] : ['', kind];
    const shown = before.endsWith('…')
      ? before
      : before.length > MACRO_WIDTH
        ? `${before}; …`
        : [before, text].filter(Boolean).join('; ');
    instrs[line] = source === undefined ? [shown, firstKind] : [shown, firstKind, source];
  }
  return instrs;
}

function loopsOf(fn: AssemblyFunction, { loops }: FunctionTiming): PageFinal['loops'] {
  return loopBlocksOf(fn).map((blocks, index) => {
    const own = blocks.map((block) => fn.blocks[block]);
    return { ...loopData(loops[index]), lines: Object.keys(instrsOf(own)).map(Number) };
  });
}

/** What limits the waves, and the price of another. `attributeWaves` is what the function's MIR says of that. */
export function finalNotes(timing: FunctionTiming, attributeWaves?: number): string[] {
  const residency = heldTo(attributeWaves, timing.residency);
  return [`${describeResidency(residency)}.`, ...nextWaveSentences(residency, 'VGPR'), ...launchSentences(timing)];
}

/** By the names of its functions. */
export function versionsIn(build: FinalBuild): Map<string, Version> {
  const { label, trace, problems, assembly, timing: timed, figures = [] } = build;
  const versions = new Map<string, Version>();
  for (const { name, waves, vgprs, sgprs, spills } of figures) {
    const final = { label, figures: { waves, vgprs, sgprs, spills }, notes: [], instrs: {}, loops: [] };
    versions.set(name, { final, trace, isKernel: false });
  }
  if (timed === undefined) return versions;
  const timings = new Map(timed.functions.map((timing) => [timing.name, timing]));
  const functions =
    typeof assembly === 'string' ? readAssembly(assembly, { file: label, cpu: timed.cpu }).functions : assembly;
  for (const fn of functions) {
    const timing = timings.get(fn.name);
    if (timing === undefined) continue;
    const [vgprs, sgprs, spills] = ['.vgpr_count', '.sgpr_count', '.vgpr_spill_count']
      .map((key) => fn.metadata?.[key])
      .map((value) => (typeof value === 'number' ? value : undefined));
    const registers = versions.get(fn.name)?.final.figures ?? { vgprs, sgprs, spills };
    const final = {
      label,
      figures: { ...registers, residentWaves: timing.waves, clocks: timing.clocks },
      notes: finalNotes(timing, build.attributeWaves),
      problems,
      instrs: instrsOf(fn.blocks),
      loops: loopsOf(fn, timing),
    };
    versions.set(fn.name, { final, trace, timing, cpu: fn.subtarget.cpu, isKernel: fn.descriptor !== undefined });
  }
  return versions;
}

/** The clocks that a function spends in a loop, but not in the loops inside it. */
function ownClocks(loops: readonly LoopTiming[], index: number): number {
  const total = ({ clocks, weight }: LoopTiming): number => clocks * weight;
  let clocks = total(loops[index]);
  for (let inner = index + 1; loops[inner]?.depth > loops[index].depth; inner++) {
    if (loops[inner].depth === loops[index].depth + 1) clocks -= total(loops[inner]);
  }
  return Math.max(0, Math.round(clocks));
}

/** Matches the loops of the other versions with those of the first. */
export function matchLoops(versions: readonly Version[]): PageFunction['loops'] {
  const all = versions.map(({ timing }) => timing?.loops ?? []);
  const alone = (version: number, index: number) => ({
    cost: ownClocks(all[version], index),
    versions: all.map((_, other) => (other === version ? index : -1)),
  });
  const matches = (all[0] ?? []).map((_, index) => alone(0, index));
  for (const [version, loops] of [...all.entries()].slice(1)) {
    for (const [first, loop] of pairLoops(all[0], loops)) {
      if (first && loop) matches[all[0].indexOf(first)].versions[version] = loops.indexOf(loop);
      else if (loop) matches.push(alone(version, loops.indexOf(loop)));
    }
  }
  return matches.sort((a, b) => b.cost - a.cost);
}

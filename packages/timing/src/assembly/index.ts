import {
  type Assembly,
  AssemblyError,
  type AssemblyFunction,
  type ReadOptions,
  readAssembly,
  type Statement,
} from '@ms/assembly';
import { LaunchError, type Residency, residency } from '@ms/regpressure';
import { TimingError } from '../error.js';
import { familyWarning, machineOf, type TimingOptions, unsizedLdsWarning, withUnsizedLds } from '../machine.js';
import type { Program } from '../program.js';
import { FunctionTimer, type FunctionTiming } from '../time.js';
import { isKnown, OpReader } from './ops.js';
import { withoutPadding } from './padding.js';

/** Options of {@link timeAssembly}. */
export interface AssemblyOptions extends TimingOptions, ReadOptions {}

/** The estimated times of a file of assembly. */
export interface AssemblyTiming {
  readonly cpu: string;
  readonly functions: readonly FunctionTiming[];
  /** What had to be guessed, each with its file and, where it has one, its line. */
  readonly warnings: readonly string[];
}

const LDS_ACCESS = /^ds_(?!b?permute|swizzle|nop|gws|param|direct)/;

const firstOf = ({ blocks }: AssemblyFunction, pattern: RegExp): Statement | undefined =>
  blocks.flatMap(({ statements }) => statements).find(({ mnemonic }) => pattern.test(mnemonic));

/** The first access to LDS, if the launch must reserve some for it. */
function dynamicLdsAccess(fn: AssemblyFunction): Statement | undefined {
  const isDeclared = JSON.stringify(fn.metadata?.['.args'] ?? '').includes('hidden_dynamic_lds_size');
  return fn.isKernel && (fn.resources.ldsBytes === 0 || isDeclared) ? firstOf(fn, LDS_ACCESS) : undefined;
}

const undeclaredWarning = ({ name }: AssemblyFunction): string =>
  `${name} has no descriptor, so its waves are a guess from the registers that it names; give its code object, or --waves`;

function guessesIn(fn: AssemblyFunction, unsized: Statement | undefined, { waves }: TimingOptions): string[] {
  const isUndeclared = fn.isKernel && !fn.resources.isDeclared;
  const call = firstOf(fn, /^s_(swap_?pc|call)/);
  return [
    fn.isBareLoop && `${fn.blocks[0].line}: this code has no end and no loop, so it is timed as the body of one`,
    ...fn.gaps.map(({ line, message }) => `${line}: ${message}`),
    call && `${call.line}: the time of what ${fn.name} calls is not counted`,
    waves === undefined && isUndeclared && `${fn.blocks[0].line}: ${undeclaredWarning(fn)}`,
    waves === undefined && unsized && `${unsized.line}: ${unsizedLdsWarning(fn.name)}`,
  ].filter((guess) => typeof guess === 'string');
}

function unknownIn(functions: readonly AssemblyFunction[], file: string): string[] {
  const lines = new Map<string, number[]>();
  for (const { mnemonic, line } of functions.flatMap(({ blocks }) => blocks.flatMap(({ statements }) => statements))) {
    if (mnemonic[0] !== '.' && !isKnown(mnemonic) && !lines.get(mnemonic)?.push(line)) lines.set(mnemonic, [line]);
  }
  return [...lines].map(([mnemonic, [line, ...others]]) => {
    const more = others.length > 0 ? ` (and ${others.length} more)` : '';
    return `${file}:${line}: unknown instruction '${mnemonic}'${more}; it is timed as the simplest that its name suggests`;
  });
}

/** Adds the user's own source line to each wait, and to what it waits for. */
function withSources(timing: FunctionTiming, { blocks }: AssemblyFunction): FunctionTiming {
  const sources = new Map<number, string>();
  for (const { statements } of blocks) for (const { line, source } of statements) if (source) sources.set(line, source);
  if (sources.size === 0) return timing;
  const placed = <T extends { line: number }>(each: T): T => ({ ...each, source: sources.get(each.line) });
  const loops = timing.loops.map((loop) => ({
    ...loop,
    waits: loop.waits.map((wait) => ({ ...placed(wait), on: wait.on && placed(wait.on) })),
  }));
  return { ...timing, loops };
}

function read(text: string, options: ReadOptions): Assembly {
  try {
    return readAssembly(text, options);
  } catch (error) {
    throw error instanceof AssemblyError ? new TimingError(error.message, { cause: error }) : error;
  }
}

/**
 * Estimates the clocks of each function and loop in AMD GPU assembly: a compiler's, a disassembly, or a pasted loop.
 * It takes text, or what `readAssembly` made of it.
 * Throws a {@link TimingError}, with the file and line, for text that it cannot time.
 */
export function timeAssembly(input: string | Assembly, options: AssemblyOptions = {}): AssemblyTiming {
  const { file = '<assembly>' } = options;
  const assembly = typeof input === 'string' ? read(input, options) : input;
  // A routine inside a kernel is one of the calls that the kernel's time leaves out.
  const names = new Set(assembly.functions.map(({ name }) => name));
  const chosen = assembly.functions.filter(({ owner }) => owner === undefined || !names.has(owner));
  const warnings = [...unknownIn(chosen, file), ...assembly.warnings];
  const functions = chosen.map((fn) => {
    const resources = { ...fn.resources, subtarget: fn.subtarget };
    let resident: Residency;
    try {
      resident = residency(resources, options);
    } catch (error) {
      throw error instanceof LaunchError
        ? new TimingError(`${file}:${fn.blocks[0].line}: ${fn.name}: ${error.message}`)
        : error;
    }
    const unsized = options.lds === undefined ? dynamicLdsAccess(fn) : undefined;
    const machine = machineOf(resources.subtarget, unsized ? withUnsizedLds(resident) : resident, options);
    const reader = new OpReader(machine, file);
    const program: Program = {
      blocks: fn.blocks.map((block) => ({
        ...block,
        ops: block.statements.map((statement) => reader.read(statement)),
      })),
      isJump: (from, to) => to !== from + 1 || fn.blocks[from].statements.at(-1)?.mnemonic === 's_branch',
    };
    const borrowed = familyWarning(resources.subtarget);
    warnings.push(
      ...(borrowed ? [`${file}: ${borrowed}`] : []),
      ...guessesIn(fn, unsized, options).map((guess) => `${file}:${guess}`),
    );
    const timing = new FunctionTimer(program, machine, options).time(fn.name);
    return withoutPadding(withSources(timing, fn), resources, fn.metadata?.['.vgpr_count']);
  });
  return { cpu: assembly.cpu, functions, warnings: [...new Set(warnings)] };
}

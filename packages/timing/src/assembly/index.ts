import {
  ASSEMBLY_LIMITS,
  type Assembly,
  AssemblyError,
  checkAssembly,
  type ReadOptions,
  readAssembly,
} from '@ms/assembly';
import type { AssemblyFunction, Instruction, Statement } from '@ms/assembly/internal';
import { type Launch, LaunchError, type Residency, residency } from '@ms/regpressure';
import { TimingError } from '../error.js';
import { findLoops } from '../loops.js';
import {
  familyWarning,
  type Machine,
  machineOf,
  type TimingOptions,
  unsizedLdsWarning,
  withUnsizedLds,
} from '../machine.js';
import { fitFor, lend, sourcesOf } from '../measured/lend.js';
import { Shape } from '../shape.js';
import { FunctionTimer } from '../time.js';
import type { FunctionTiming } from '../timings.js';
import { decoded, programOf } from './ops.js';
import { withoutPadding } from './padding.js';
import { sharingOf } from './sharing.js';

/** Options of {@link timeAssembly}. */
export interface AssemblyOptions extends TimingOptions, ReadOptions {
  /** The code has been checked or repaired already, which saves looking for missing waits to warn of. */
  readonly isSafe?: boolean;
  /** `sameTrips`, by the function's name. */
  readonly tripsByFunction?: ReadonlyMap<string, TimingOptions['sameTrips']>;
}

/** The estimated times of a file of assembly. */
export interface AssemblyTiming {
  readonly cpu: string;
  readonly functions: readonly FunctionTiming[];
  /** What is unsafe or had to be guessed, each with its file and, where it has one, its line. */
  readonly warnings: readonly string[];
}

const LDS_ACCESS = /^ds_(?!b?permute|swizzle|nop|gws|param|direct)/;

const GAPS_NAMED = 3;

const firstOf = ({ blocks }: AssemblyFunction, pattern: RegExp): Statement | undefined =>
  blocks.flatMap(({ statements }) => statements).find(({ mnemonic }) => pattern.test(mnemonic));

/** The first access to LDS, if the launch must reserve some for it. */
function dynamicLdsAccess(fn: AssemblyFunction): Statement | undefined {
  const isDeclared = [fn.metadata?.['.args']]
    .flat()
    .some((each) => Object(each)['.value_kind'] === 'hidden_dynamic_lds_size');
  return fn.isKernel && (fn.resources.ldsBytes === 0 || isDeclared) ? firstOf(fn, LDS_ACCESS) : undefined;
}

const undeclaredWarning = ({ name, descriptor }: AssemblyFunction): string =>
  `${name} has no ${descriptor ? 'count of VGPRs that can be worked out' : 'descriptor'}, so its waves are a guess from the registers that it names; give its code object, or --waves to ms time`;

/** A disassembly may have thousands of one kind, so past a few the last that is named counts the rest. */
function gapWarnings({ gaps }: AssemblyFunction): string[] {
  return [...new Set(gaps.map(({ kind }) => kind))].flatMap((kind) => {
    const all = gaps.filter((gap) => gap.kind === kind);
    const more = all.length > GAPS_NAMED ? ` (and ${all.length - GAPS_NAMED} more such places)` : '';
    return all
      .slice(0, GAPS_NAMED)
      .map(({ line, message }, at) => `${line}: ${message}${at === GAPS_NAMED - 1 ? more : ''}`);
  });
}

function guessesIn(fn: AssemblyFunction, unsized: Statement | undefined, { waves }: TimingOptions): string[] {
  const isUndeclared = fn.isKernel && !fn.resources.isDeclared;
  const call = firstOf(fn, /^s_(swap_?pc|call)/);
  return [
    fn.isBareLoop && `${fn.blocks[0].line}: this code has no end and no loop, so it is timed as the body of one`,
    ...gapWarnings(fn),
    call && `${call.line}: the time of what ${fn.name} calls is not counted`,
    waves === undefined && isUndeclared && `${fn.blocks[0].line}: ${undeclaredWarning(fn)}`,
    waves === undefined && unsized && `${unsized.line}: ${unsizedLdsWarning(fn.name)}`,
  ].filter((guess) => typeof guess === 'string');
}

function unknownIn(instructions: readonly Instruction[], file: string): string[] {
  const lines = new Map<string, number[]>();
  for (const { opcode, statement } of instructions) {
    const { mnemonic, line } = statement;
    if (opcode.is.unknown && mnemonic[0] !== '.' && !lines.get(mnemonic)?.push(line)) lines.set(mnemonic, [line]);
  }
  return [...lines].map(([mnemonic, [line, ...others]]) => {
    const more = others.length > 0 ? ` (and ${others.length} more)` : '';
    return `${file}:${line}: unknown instruction '${mnemonic.slice(0, 60)}'${more}; it is timed as the simplest that its name suggests`;
  });
}

/** Code that does not wait is fast, so its clocks mean nothing. One warning for each function. */
function unsafeIn(assembly: Assembly, file: string): string[] {
  const { problems } = checkAssembly(assembly, { file });
  return assembly.functions.flatMap(({ name }) => {
    const [first, ...others] = problems.filter((problem) => problem.function === name);
    if (first === undefined) return [];
    const more = others.length > 0 ? ` (ms check lists ${others.length} more)` : '';
    return `${file}:${first.line}: ${name} is unsafe, so its clocks may be too few: ${first.message}${more}`;
  });
}

function checkNesting(fn: AssemblyFunction, file: string): void {
  const { nesting } = ASSEMBLY_LIMITS;
  const deep = findLoops(fn, nesting + 1).loops.find(({ depth }) => depth > nesting);
  if (deep)
    throw new TimingError(`${file}:${fn.blocks[deep.header].line}: loops nest deeper than ${nesting}, the limit`);
}

/** Adds the user's own source line to each wait, and to what it waits for. */
function withSources(timing: FunctionTiming, fn: AssemblyFunction): FunctionTiming {
  const sources = sourcesOf(fn);
  if (sources.size === 0) return timing;
  const placed = <T extends { line: number }>(each: T): T => ({ ...each, source: sources.get(each.line) });
  const loops = timing.loops.map((loop) => ({
    ...loop,
    waits: loop.waits.map((wait) => ({ ...placed(wait), on: wait.on && placed(wait.on) })),
  }));
  return { ...timing, loops };
}

/**
 * Estimates the clocks of each function and loop in AMD GPU assembly: a compiler's, a disassembly, or a pasted loop.
 * It takes text, or what `readAssembly` made of it.
 * Throws a {@link TimingError}, with the file and line, for text that it cannot time.
 */
export function timeAssembly(input: string | Assembly, options: AssemblyOptions = {}): AssemblyTiming {
  return timeWith(input, options, (_, { timing }) => timing);
}

/** A function that has been timed, with what timed it. */
export interface Prepared {
  readonly timing: FunctionTiming;
  readonly timer: FunctionTimer;
  readonly machine: Machine;
  readonly options: TimingOptions;
}

function residencyOf(fn: AssemblyFunction, launch: Launch, file: string): Residency {
  try {
    return residency({ ...fn.resources, subtarget: fn.subtarget }, launch);
  } catch (error) {
    if (!(error instanceof LaunchError)) throw error;
    throw new TimingError(`${file}:${fn.blocks[0].line}: ${fn.name}: ${error.message}`);
  }
}

function prepare(fn: AssemblyFunction, given: AssemblyOptions, warnings: string[]): Prepared {
  const { file = '<assembly>' } = given;
  const { subtarget, resources } = fn;
  const fit = fitFor({ name: fn.name, isKernel: fn.isKernel, cpu: subtarget.cpu, file }, given);
  const [least, most] = resources.workgroupSizes ?? [1, Infinity];
  const workgroupSize = given.workgroupSize ?? (fit && least < most && most >= 1024 ? fit.workgroupSize : undefined);
  const resident = residencyOf(fn, { ...given, workgroupSize }, file);
  // Where the traced kernel's launch set the limit, it is taken to set this one's too.
  const cap = fit?.isCapped && given.lds === undefined ? Math.min(fit.waves, resident.waves) : undefined;
  const launched = {
    ...given,
    waves: given.waves ?? cap,
    ranges: given.ranges ?? true,
    sameTrips: given.tripsByFunction?.get(fn.name) ?? given.sameTrips,
  };
  const unsized = given.lds === undefined ? dynamicLdsAccess(fn) : undefined;
  const code = decoded(fn, file);
  const machine = machineOf(
    subtarget,
    unsized ? withUnsizedLds(resident) : resident,
    launched,
    sharingOf(fn, code.blocks),
  );
  const program = programOf(fn, code, machine);
  const borrowed = familyWarning(subtarget);
  warnings.push(
    ...unknownIn(code.blocks.flat(), file),
    ...(borrowed ? [`${file}: ${borrowed}`] : []),
    ...guessesIn(fn, unsized, launched).map((guess) => `${file}:${guess}`),
  );
  const [options, lent] = fit ? lend(fit, fn, new Shape(program, machine, launched), launched) : [launched];
  const timer = new FunctionTimer(program, machine, options);
  const timed = withSources({ ...timer.time(fn.name), ...(lent && { lent }) }, fn);
  return {
    timer,
    machine,
    options,
    timing: withoutPadding(timed, { ...resources, subtarget }, fn.metadata?.['.vgpr_count']),
  };
}

export function timeWith<T>(
  input: string | Assembly,
  options: AssemblyOptions,
  use: (fn: AssemblyFunction, prepared: Prepared) => T,
): Omit<AssemblyTiming, 'functions'> & { readonly functions: T[] } {
  const { file = '<assembly>' } = options;
  try {
    const assembly = typeof input === 'string' ? readAssembly(input, options) : input;
    // A routine inside a kernel is one of the calls that the kernel's time leaves out.
    const names = new Set(assembly.functions.map(({ name }) => name));
    const chosen = assembly.functions.filter(({ owner }) => owner === undefined || !names.has(owner));
    for (const fn of chosen) checkNesting(fn, file);
    const warnings = [...assembly.warnings, ...(options.isSafe ? [] : unsafeIn(assembly, file))];
    const functions = chosen.map((fn) => use(fn, prepare(fn, options, warnings)));
    return { cpu: assembly.cpu, functions, warnings: [...new Set(warnings)] };
  } catch (error) {
    throw error instanceof AssemblyError ? new TimingError(error.message, { cause: error }) : error;
  }
}

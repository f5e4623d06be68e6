// One function as the check takes it: its instructions, its rules, and what cannot be known of it.
import { Decoder, type Instruction } from '../isa/decode.js';
import type { AssemblyFunction } from '../read/index.js';
import { hasRules, rulesOf } from '../rules/index.js';
import type { Rule } from '../rules/rule.js';
import type { Flow } from './analysis.js';

/** Something that keeps the check from calling a function safe. */
export interface Unjudged {
  readonly function: string;
  readonly line: number;
  /** Without the file and the line. */
  readonly message: string;
}

export interface Subject {
  readonly fn: AssemblyFunction;
  readonly decoder: Decoder;
  readonly flow: Flow;
  readonly rules: readonly Rule[];
  readonly unjudged: readonly Unjudged[];
  /** What holds only if the author has seen to it. */
  readonly assumptions: readonly string[];
}

type Doubt = (instruction: Instruction, fn: AssemblyFunction, hasRoutines: boolean) => string | false;

const DOUBTS: readonly Doubt[] = [
  ({ opcode, statement }) =>
    opcode.is.unknown && statement.mnemonic[0] !== '.' && `'${statement.mnemonic}' is not a known instruction`,
  ({ opcode: { name } }, { subtarget: { generation, cpu } }) =>
    (generation < 12 ? /^s_wait_(\w+cnt|idle)$/ : /^s_waitcnt_\w+cnt$/).test(name) &&
    !(generation > 9 && name === 's_wait_idle') &&
    `${cpu} has no ${name}`,
  ({ opcode }) => opcode.is.indexed && `${opcode.name} chooses its registers as it runs`,
  ({ opcode }, _, hasRoutines) => opcode.is.call && hasRoutines && 'accesses are not followed through this call',
  ({ opcode, operands }) =>
    opcode.name.startsWith('s_setreg') &&
    operands.includes('sched_mode') &&
    'in this scheduling mode the hardware leaves more waits to software, and there are no rules for those',
  ({ opcode }, { subtarget }) =>
    opcode.unit === 'export' &&
    subtarget.features.has('required-export-priority') &&
    `on ${subtarget.cpu} an export needs changes of priority, and there are no rules for those`,
];

/** What may end a function. One from a compiler may end in anything, as a shader that gets its epilogue later does. */
const STOPS = /^s_(endpgm|c?branch|set_?pc|swap_?pc|call|trap|sethalt|rfe|code_end|nop)/;

const ASSUMPTIONS: readonly (readonly [(instruction: Instruction) => boolean, string])[] = [
  [
    ({ opcode: { is } }) => is.barrier || is.atomic,
    'order between waves: whether an access must have ended at a barrier, an atomic or a fence',
  ],
  [({ opcode }) => opcode.is.direct, 'whether an LDS access needs the data of a load into LDS that is still under way'],
  [({ opcode }) => opcode.is.call, "whether what is called waits for all accesses, as LLVM's convention says"],
];

/** `hasRoutines`: it shares its registers with code that it calls, or that calls it, by no convention. */
export function subjectOf(fn: AssemblyFunction, hasRoutines: boolean, file: string, next?: AssemblyFunction): Subject {
  const { name, subtarget, isBareLoop } = fn;
  const decoder = new Decoder(subtarget, file);
  const blocks = fn.blocks.map(({ statements }) => statements.map((statement) => decoder.decode(statement)));
  const instructions = blocks.flat();
  const flow: Flow = {
    blocks,
    // A snippet is checked as it stands, and not as the loop that it is timed as.
    successors: fn.blocks.map(({ successors }, at) => successors.filter((next) => !isBareLoop || next > at)),
    entry: fn.isKernel || fn.owner !== undefined ? undefined : decoder.entry(fn.blocks[0].statements[0]),
  };
  const doubts = new Map(fn.gaps.map(({ message, line }) => [message, line]));
  if (!hasRules(subtarget)) {
    const message = `there are no rules for ${subtarget.cpu}`;
    const unjudged = [{ function: name, line: fn.blocks[0].line, message }];
    return { fn, decoder, flow, rules: [], unjudged, assumptions: [] };
  }
  const kinds = [...new Map(instructions.toReversed().map((it) => [it.opcode, it])).values()];
  const setRegs = instructions.filter(({ opcode }) => opcode.name.startsWith('s_setreg'));
  for (const instruction of [...kinds, ...setRegs]) {
    for (const doubt of DOUBTS) {
      const message = doubt(instruction, fn, hasRoutines);
      if (message && !doubts.has(message)) doubts.set(message, instruction.statement.line);
    }
  }
  const last = instructions.at(-1);
  if (next && last && fn.summary === undefined && !STOPS.test(last.opcode.name))
    doubts.set(`it has no end, and runs on into ${next.name}`, last.statement.line);
  const hasParameters = kinds.some(({ opcode }) => opcode.unit === 'parameter');
  return {
    fn,
    decoder,
    flow,
    rules: rulesOf(subtarget, { mayReplay: fn.mayReplay, callsDrain: !hasRoutines, hasParameters }),
    unjudged: [...doubts].map(([message, line]) => ({ function: name, line, message })).sort((a, b) => a.line - b.line),
    assumptions: ASSUMPTIONS.filter(([holds]) => kinds.some(holds)).map(([, text]) => text),
  };
}

export function subjectsOf(functions: readonly AssemblyFunction[], file: string): Subject[] {
  const owners = new Set(functions.map(({ owner }) => owner));
  return functions.map((fn, at) =>
    subjectOf(fn, fn.owner !== undefined || owners.has(fn.name), file, functions[at + 1]),
  );
}

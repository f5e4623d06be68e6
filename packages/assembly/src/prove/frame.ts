// What must hold around the instructions: the blocks, the directives, and the registers that a kernel is given.
import { File, isVector, nameOf, type Span, Special } from '../isa/registers.js';
import { type Found, leavesText, type Side, type Step } from './side.js';
import { REGISTERS } from './values.js';

/** Lines that only debuggers read, and counts of registers, which are checked against the code. */
const MAY_DIFFER =
  /^(- )?\.(loc\b|cfi_|amdhsa_(next_free_[sv]gpr|accum_offset)\b|[sva]gpr_count:|set\s+\S+\.(num_[va]gpr|numbered_sgpr)\s*,)/;
/** A directive, a line of metadata or an assignment, but no label. */
const DIRECTIVE = /^(- |\.[\w.$]+(\s|$)|\.\w+:\s+\S+$|[\w.$]+\s*=)/;

export function compareDirectives(texts: readonly string[], files: readonly string[]): Found[] {
  const [before, after] = texts.map((text) =>
    text.split(/\r\n?|\n/).flatMap((line, index) => {
      const code = line
        .replace(/("(?:[^"\\]|\\.)*")|(;|\/\/).*|\/\*.*?\*\//g, '$1')
        .trim()
        .replace(/\s+/g, ' ');
      const rest = code.replace(/^[\w.$]+: (?=\.\w+ )/, '');
      return DIRECTIVE.test(rest) && !MAY_DIFFER.test(rest) ? [{ code, line: index + 1 }] : [];
    }),
  );
  for (let at = 0; at < Math.max(before.length, after.length); at++) {
    const [was, is] = [before.at(at), after.at(at)];
    if (was?.code === is?.code) continue;
    const message =
      was && is
        ? `'${is.code}' stands where ${files[0]}:${was.line} has '${was.code}'`
        : `'${(was ?? is)?.code}' is not in ${files[was ? 1 : 0]}`;
    return [{ kind: 'structure', before: was?.line, after: is?.line, message }];
  }
  return [];
}

export function compareBlocks([before, after]: readonly [Side, Side]): Found[] {
  const [was, is] = [before.subject.fn.blocks, after.subject.fn.blocks];
  const waysOf = (side: Side, block: number): string => {
    const { successors, statements } = side.subject.fn.blocks[block];
    const leaves = side.blocks[block].at(-1)?.instruction.opcode.is.branch && leavesText(side, block);
    return `${successors} ${leaves ? statements.at(-1)?.operands : ''}`;
  };
  const at = is.findIndex((_, block) => block >= was.length || waysOf(after, block) !== waysOf(before, block));
  if (at < 0 && was.length === is.length) return [];
  const [first, second] = [was, is].map((blocks) => (blocks[at] ?? blocks[0]).statements.at(-1)?.line);
  const message = `control goes on from here in another way than from ${before.file}:${first}`;
  return [{ kind: 'structure', before: first, after: second, message }];
}

const textOf = (steps: readonly Step[]): string =>
  steps.map(({ name, instruction }) => `${name} ${instruction.statement.operands}`).join('\n');

/** How many instructions add a symbol's distance to the result of `s_getpc`. Their operands say how far behind it they lie. */
const ADDITIONS = 2;

const spansOf = ({ instruction }: Step): Span[] => [...instruction.sources, ...instruction.results];

function obstacleIn(block: readonly Step[], at: number, other: readonly Step[]): string | false {
  const { opcode, operands } = block[at].instruction;
  if (opcode.is.call) return 'what is called may use any register';
  if (opcode.name === 's_setvskip') return 's_setvskip turns other instructions off';
  if (opcode.is.branch && /^-?(\d+|0x[\da-f]+)$/.test(operands)) return 'this branch has a distance; give it a label';
  if (/\b[vsa]\[/.test(block[at].shape) || spansOf(block[at]).some((it) => (it.first % File.a) + it.count > REGISTERS))
    return `the registers of '${operands}' are not known`;
  if (!opcode.name.startsWith('s_getpc')) return false;
  const sum = block.slice(at, at + 1 + ADDITIONS);
  const isSymbolic = sum.length > ADDITIONS && sum.slice(1).every(({ shape }) => /@\w*rel32@/.test(shape));
  return (
    !(isSymbolic && textOf(other).includes(textOf(sum))) &&
    'this address depends on where the code lies; it is followed only if a symbol is added at once, as in the other file'
  );
}

/** In a function that has not changed: a number that is added to its address may reach across one that has. */
export function numericAddressesIn({ blocks }: Side): Found[] {
  const message = 'a number is added to this address, and other code of the file has changed';
  return blocks.flatMap((block) =>
    block
      .filter(({ name }, at) => name.startsWith('s_getpc') && !/@|\.l/.test(block[at + 1]?.shape ?? ''))
      .map(({ line }): Found => ({ kind: 'unfollowed', before: undefined, after: line, message })),
  );
}

/** What the proof cannot follow, beyond what the check of waits cannot. */
export function obstaclesIn(sides: readonly [Side, Side]): Found[] {
  const { fn } = sides[0].subject;
  const found = (side: number, line: number, message: string): Found => ({
    kind: 'unfollowed',
    before: side === 0 ? line : undefined,
    after: side === 1 ? line : undefined,
    message,
  });
  const { line } = sides[1].blocks[0][0];
  if (fn.subtarget.generation !== 9)
    return [found(1, line, `changes are followed on gfx9, not on ${fn.subtarget.cpu}`)];
  // Hardware that preloads the arguments skips the first 256 bytes.
  if (
    fn.descriptor?.get('user_sgpr_kernarg_preload_length') &&
    textOf(sides[0].blocks[0]) !== textOf(sides[1].blocks[0])
  )
    return [found(1, line, 'this block has changed, but is skipped where the arguments are preloaded')];
  for (const [side, { blocks }] of sides.entries()) {
    for (const [index, block] of blocks.entries()) {
      for (let at = 0; at < block.length; at++) {
        const message = obstacleIn(block, at, sides[1 - side].blocks[index]);
        if (message) return [found(side, block[at].line, message)];
      }
    }
  }
  return [];
}

/** By file, how many registers the code names and how many it may. */
function budgetOf({ subject: { fn }, blocks }: Side): { file: number; used: number; given: number }[] {
  const spans = blocks.flat().flatMap(spansOf);
  const vectors = fn.descriptor?.get('next_free_vgpr') ?? 0;
  const split = fn.descriptor?.get('accum_offset');
  const given = {
    [File.v]: Math.min(split ?? vectors, vectors),
    [File.a]: vectors - (split ?? 0),
    [File.s]: fn.descriptor?.get('next_free_sgpr') ?? 0,
  };
  return Object.values(File).map((file) => {
    const own = spans.filter(({ first }) => first >= file && first < Math.min(file + REGISTERS, Special.flat_scratch));
    const used = own.reduce((most, { first, count }) => Math.max(most, first + count - file), 0);
    return { file, used, given: Math.max(0, given[file]) };
  });
}

/** AGPRs that share a file with the VGPRs start at a multiple of this. */
const ACCUMULATOR_UNIT = 4;

/** What each of a function's `counts` must reach. */
function neededBy(side: Side): Map<string, number> {
  const [v, a, s] = budgetOf(side).map(({ used }) => used);
  const isStacked = a > 0 && side.subject.fn.subtarget.hasUnifiedRegisterFile;
  const total = isStacked ? Math.ceil(v / ACCUMULATOR_UNIT) * ACCUMULATOR_UNIT + a : Math.max(v, a);
  const symbols = { '.num_vgpr': v, '.num_agpr': a, '.numbered_sgpr': s };
  return new Map(Object.entries({ '.vgpr_count': total, '.agpr_count': a, '.sgpr_count': s, ...symbols }));
}

/** The runtime and callers go by these, so one that covered the registers still must. */
function checkCounts(sides: readonly [Side, Side]): Found[] {
  const [needed, needs] = sides.map(neededBy);
  const [before, after] = sides.map(({ subject }) => subject.fn);
  return [...needs].flatMap(([key, need]): Found[] => {
    const [was, is] = [before, after].map(({ counts }) => counts.get(key));
    if (was === undefined || was < Number(needed.get(key)) || (is ?? 0) >= need) return [];
    const message = `${after.name} needs a ${key} of ${need}, but has ${is ?? 'none'}`;
    return [{ kind: 'registers', before: undefined, after: after.blocks[0].line, message }];
  });
}

/** What the number of a tuple's first register must be a multiple of. */
function alignmentOf(span: Span, { instruction }: Step, { subject }: Side): number {
  if (span.count === 1 || span.first >= Special.flat_scratch) return 1;
  if (!isVector(span)) return span.count === 2 ? 2 : 4;
  return subject.fn.subtarget.hasUnifiedRegisterFile && instruction.opcode.name !== 'ds_read_b96_tr_b6' ? 2 : 1;
}

/** The first tuple that a renaming has put where no instruction can name it. */
function checkAlignment(sides: readonly [Side, Side]): Found[] {
  const [was, is] = sides.map((side) =>
    side.blocks.flat().flatMap((step) =>
      spansOf(step)
        .filter((span) => span.first % alignmentOf(span, step, side) !== 0)
        .map((span) => ({ step, span, key: `${step.shape} ${span.first}` })),
    ),
  );
  const known = new Set(was.map(({ key }) => key));
  const fresh = is.find(({ key }) => !known.has(key));
  if (fresh === undefined) return [];
  const { step, span } = fresh;
  const message = `${nameOf(span)} cannot be assembled: it must start at a multiple of ${alignmentOf(span, step, sides[1])}`;
  return [{ kind: 'registers', before: undefined, after: step.line, message }];
}

/** The lanes of one wave on each of a compute unit's SIMDs. */
const LANES_PER_ROUND = 256;

export function checkRegisters(sides: readonly [Side, Side]): Found[] {
  const [was, is] = sides.map(budgetOf);
  const steps = sides[1].blocks.flat();
  const found = (step: Step | undefined, message: string): Found[] =>
    step ? [{ kind: 'registers', before: undefined, after: step.line, message }] : [];
  const { subtarget, descriptor, resources } = sides[1].subject.fn;
  const beyond = is.flatMap(({ file, used, given }, at) => {
    if (used <= given || (used <= was[at].used && given >= was[at].given)) return [];
    const last = file + used - 1;
    const step = steps.find((each) => spansOf(each).some(({ first, count }) => first + count - 1 === last));
    const limit = descriptor ? `the ${given} that the descriptor gives` : `those that ${sides[0].file} uses`;
    return found(step, `${nameOf({ first: last, count: 1 })} is beyond ${limit}`);
  });
  const [held, holds] = sides.map(({ subject }) => subtarget.wavesWithVgprs(subject.fn.resources.vgprs));
  const size = resources.workgroupSizes[1];
  const fits = holds >= Math.min(held, Math.ceil(size / LANES_PER_ROUND));
  if (!fits) return found(steps[0], `with ${resources.vgprs} VGPRs, a workgroup of ${size} no longer fits`);
  return [...checkAlignment(sides), ...beyond, ...checkCounts(sides)];
}

// Proves from two texts alone that the second does what the first does. The argument, for each function:
// 1. Both have the same blocks, with the same successors, and the same directives (frame.ts).
// 2. The instructions of each block, but for waits and wait states, pair up so that each pair computes the same from the
//    same values (data-flow.ts). An access also takes the last store or barrier of its spaces as a value, so stores keep
//    their order and each load stays between the same two. Branches are among the pairs, so both take the same path.
// 3. That holds if instructions take effect in the order of the text. For registers the check of waits says that they
//    do. For memory, whatever had ended where that may matter still has (completion.ts).
// Where a loop is rotated, the same is proved twice, by way of a version between the two (rotation.ts).
import { checkAssembly } from '../check/index.js';
import { subjectsOf } from '../check/subject.js';
import { type Assembly, type ReadOptions, readAssembly } from '../read/index.js';
import { checkCompletion } from './completion.js';
import { pairByValues } from './data-flow.js';
import { checkRegisters, compareBlocks, compareDirectives, numericAddressesIn, obstaclesIn } from './frame.js';
import { linksOf } from './rotation.js';
import { type Difference, type Found, type Side, sideOf } from './side.js';

/** One of the two texts, with the options to read it by. */
export interface AssemblyText extends ReadOptions {
  readonly text: string;
}

/** The second text is proved to do what the first does if there are no `differences`. */
export interface Proof {
  readonly cpu: string;
  readonly functions: readonly string[];
  readonly differences: readonly Difference[];
  /** What the proof takes for granted of this code. */
  readonly assumptions: readonly string[];
}

const WHOLE_WAVES = 'a kernel with matrix instructions is launched in whole waves';

const startsWhole = ({ subject: { fn }, blocks }: Side): boolean =>
  fn.isKernel &&
  fn.resources.workgroupSizes[1] % fn.subtarget.wavefrontSize === 0 &&
  blocks.some((block) => block.some(({ instruction }) => instruction.opcode.is.mfma)) &&
  // A snippet may be cut from anywhere.
  blocks.some((block) => block.at(-1)?.instruction.opcode.is.end);

const codeOf = ({ blocks }: Side): string =>
  blocks.map((block) => block.map(({ name, instruction }) => `${name} ${instruction.statement.operands}`)).join('\n');

/** `hasChanged`: some function of the file has. */
function compare(sides: readonly [Side, Side], hasChanged: boolean): Found[] {
  const unjudged = sides[0].subject.unjudged.map(
    ({ line, message }): Found => ({ kind: 'unfollowed', before: line, after: undefined, message }),
  );
  // Those of the second version come with the check of its waits.
  if (sides[1].subject.unjudged.length > 0) return [];
  if (unjudged.length > 0) return unjudged;
  const links = linksOf(sides);
  const blocks = links.flatMap(compareBlocks);
  if (blocks.length > 0) return blocks.slice(0, 1);
  if (codeOf(sides[0]) === codeOf(sides[1]))
    return [...(hasChanged ? numericAddressesIn(sides[1]) : []), ...checkRegisters(sides)];
  const obstacles = links.flatMap(obstaclesIn);
  if (obstacles.length > 0) return obstacles.slice(0, 1);
  const early: Found[] = [];
  for (const link of links) {
    const pairs = pairByValues(link, startsWhole(sides[0]));
    if ('kind' in pairs) return [pairs];
    early.push(...checkCompletion(link, pairs));
  }
  return [...early, ...checkRegisters(sides)];
}

function unsafeIn(assembly: Assembly, file: string): Difference[] {
  const { problems, unjudged } = checkAssembly(assembly, { file });
  return [...unjudged.map((each) => ({ ...each, kind: 'unfollowed' as const })), ...problems].map(
    ({ kind, function: name, line, message }) => ({ kind, function: name, before: undefined, after: line, message }),
  );
}

/**
 * Proves that two texts of AMD GPU assembly have the same data flow but for the names of registers and the same memory
 * order, and that the waits of the second are safe. What it cannot follow is a difference too. Throws an
 * `AssemblyError`, with the file and line, for text that it cannot read.
 */
export function proveAssembly(before: string | AssemblyText, after: string | AssemblyText): Proof {
  const inputs = [before, after].map((input, side) => {
    const given = typeof input === 'string' ? { text: input } : input;
    return { ...given, file: given.file ?? ['<before>', '<after>'][side] };
  });
  const files = inputs.map(({ file }) => file);
  const assemblies = inputs.map((input) => readAssembly(input.text, input));
  const [first, second] = assemblies.map(({ functions }, side) =>
    subjectsOf(functions, files[side]).map((subject) => sideOf(subject, files[side])),
  );
  const hasChanged = first.map(codeOf).join() !== second.map(codeOf).join();
  const texts = inputs.map(({ text }) => text);
  const differences = compareDirectives(texts, files).map((found): Difference => ({ ...found, function: undefined }));
  for (let at = 0; at < Math.max(first.length, second.length); at++) {
    const [was, is] = [first.at(at)?.subject.fn, second.at(at)?.subject.fn];
    const name = (is ?? was)?.name;
    if (was?.name === is?.name && assemblies[0].cpu === assemblies[1].cpu) {
      for (const found of compare([first[at], second[at]], hasChanged)) differences.push({ ...found, function: name });
      continue;
    }
    const [had, has] = [was, is].map((fn) => (fn ? `${fn.name} for ${fn.subtarget.cpu}` : 'no more functions'));
    const message = `${files[1]} has ${has} where ${files[0]} has ${had}`;
    differences.push({
      kind: 'structure',
      function: name,
      before: was?.blocks[0].line,
      after: is?.blocks[0].line,
      message,
    });
    break;
  }
  return {
    cpu: assemblies[1].cpu,
    functions: second.map(({ subject }) => subject.fn.name),
    differences: [...differences, ...unsafeIn(assemblies[1], files[1])],
    assumptions: first.some(startsWhole) ? [WHOLE_WAVES] : [],
  };
}

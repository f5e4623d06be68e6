// Lets any strategy run on assembly. Each function becomes MIR after allocation, with the lines of the assembly and with
// what the proof asks of an order as edges. The order that a strategy gives the MIR is then put into the text, and proved.
import { AssemblyError, proveAssembly, type ReadOptions } from '@ms/assembly';
import { effectsOf, type Instruction } from '@ms/assembly/internal';
import { type MachineFunction, type MirModule, parseMir } from '@ms/mir';
import type { ParsedInstr } from '@ms/mir/internal';
import { type ScheduleOptions, type Strategy, schedule } from '@ms/scheduler';
import type { StrategyContext } from '@ms/strategies';
import { loadTarget, type Target } from '@ms/targets';
import { asMir } from './as-mir.js';
import type { Body, Item } from './body.js';
import { addressTakenIn, Draft, type Orders, obstacleIn } from './draft.js';
import { graphOf } from './graph.js';

/** Assembly as the scheduler, its measures and its explanations take it. */
export interface BoundAssembly {
  /** After allocation. Its instructions have the lines of the assembly. Schedule its functions in place. */
  readonly module: MirModule;
  readonly target: Target;
  /** For each function that cannot be reordered: its place, and why. */
  readonly warnings: readonly string[];
  /** The assembly in the order that `module` has now, with new waits. Throws an `AssemblyError` unless it is proved. */
  print(): string;
}

const TRIPLE = 'amdgcn-amd-amdhsa';

const isPadding = (instruction: Instruction): boolean => effectsOf(instruction).role === 'padding';

/** As after llc's allocation there are no waits, but for those that a barrier needs, which MIR could not tell. */
const shownOf = (block: readonly Instruction[]): Instruction[] =>
  block.filter((each, at) => !isPadding(each) || (each.limits && block[at + 1]?.opcode.is.barrier));

const quoted = (name: string): string => `"${name.replace(/["\\]/g, '_')}"`;

function mirOf(drafts: readonly Draft[], target: Target): string {
  const heads = drafts.map(({ subject: { fn } }, at) => {
    const sizes = fn.isKernel ? ` "amdgpu-flat-work-group-size"="${fn.resources.workgroupSizes}"` : '';
    return [
      `  define ${fn.isKernel ? 'amdgpu_kernel ' : ''}void @${quoted(fn.name)}() #${at} { ret void }`,
      `  attributes #${at} = { "target-cpu"="${target.cpu}"${sizes} }`,
    ];
  });
  const bodies = drafts.map(({ subject: { fn, flow } }) => [
    `---\nname: ${quoted(fn.name)}\nnoVRegs: true\nmachineFunctionInfo:`,
    `  isEntryFunction: ${fn.isKernel}\n  ldsSize: ${fn.resources.ldsBytes ?? 0}\nbody: |`,
    ...fn.blocks.flatMap(({ successors }, block) => [
      `  bb.${block}:\n    successors: ${successors.map((next) => `%bb.${next}`).join(', ')}`,
      ...shownOf(flow.blocks[block]).map(
        (instruction) => `    ${asMir({ instruction, effects: effectsOf(instruction) }, target, successors.at(-1))}`,
      ),
    ]),
    '...',
  ]);
  return ['--- |', `  target triple = "${TRIPLE}"`, ...heads.flat(), '...', ...bodies.flat(), ''].join('\n');
}

/** Gives the MIR of a function its lines and its edges. Returns how to read its order. */
function tie(fn: MachineFunction, draft: Draft, isMovable: boolean): () => Orders {
  const { flow, fn: own } = draft.subject;
  const items = new Map<unknown, Item>();
  const bodies: Body[] = [];
  Object.assign(fn, { line: own.blocks[0].line });
  fn.blocks.forEach((block, at) => {
    const shown = shownOf(flow.blocks[at]);
    const instrs = block.instructions as ParsedInstr[];
    // Where arguments are preloaded, the hardware skips the first block by its length.
    const isSkipped = at === 0 && own.descriptor?.get('user_sgpr_kernarg_preload_length');
    const hasAddress = shown.some(({ opcode }) => opcode.name.startsWith('s_getpc'));
    const body = isMovable && !isSkipped && !hasAddress ? draft.body(at) : undefined;
    Object.assign(block, { line: own.blocks[at].line });
    instrs.forEach((instr, place) => {
      const { line, mnemonic, operands } = shown[place].statement;
      const follows = place > 0 && (!body || isPadding(shown[place - 1])) ? [instrs[place - 1]] : [];
      Object.assign(instr, { line, assembly: { text: `${mnemonic} ${operands}`.trim(), follows } });
    });
    if (body === undefined) return;
    bodies.push(body);
    const moved = instrs.filter((_, place) => !isPadding(shown[place]));
    for (const [place, edges] of graphOf(body.items, body).entries()) {
      items.set(moved[place], body.items[place]);
      for (const next of edges.keys()) moved[next].assembly?.follows.push(moved[place]);
    }
  });
  return () =>
    new Map(
      bodies
        .map((body) => [body, fn.blocks[body.block].instructions.flatMap((instr) => items.get(instr) ?? [])] as const)
        .filter(([, order]) => order.some(({ index }, place) => index !== place)),
    );
}

/** Reads assembly for gfx90a, gfx942 or gfx950. Throws an `AssemblyError`, with the file and line, if it cannot. */
export async function bindAssembly(text: string, options: ReadOptions = {}): Promise<BoundAssembly> {
  const { file = '<assembly>' } = options;
  const drafts = Draft.all(text, options);
  const [{ subtarget }] = drafts[0].assembly.functions;
  if (!subtarget.hasUnifiedRegisterFile) throw new AssemblyError(`${file}: ${obstacleIn(drafts[0])}`);
  const target = await loadTarget({ triple: TRIPLE, cpu: subtarget.cpu });
  const module = parseMir(mirOf(drafts, target), { file });
  const taken = addressTakenIn(text, options);
  const obstacles = drafts.map((draft) =>
    taken === undefined ? obstacleIn(draft) : `the address on line ${taken} depends on where the code lies`,
  );
  const readers = drafts.map((draft, at) => tie(module.functions[at], draft, obstacles[at] === undefined));
  return {
    module,
    target,
    warnings: module.functions.flatMap(({ name, line }, at) =>
      obstacles[at] ? `${file}:${line}: ${name} keeps its order, since ${obstacles[at]}` : [],
    ),
    print() {
      const lines: (string | undefined)[] = [...drafts[0].lines];
      for (const [at, draft] of drafts.entries()) draft.edit(lines, readers[at]());
      const result = drafts[0].repaired(lines);
      const { differences } = proveAssembly({ ...options, text }, { ...options, file: 'the result', text: result });
      const stays = (name: string | undefined): boolean =>
        drafts.some(({ subject }, at) => subject.fn.name === name && obstacles[at] !== undefined);
      const wrong = differences.find((each) => each.kind !== 'unfollowed' || !stays(each.function));
      if (wrong) throw new AssemblyError(`${file}: the new order cannot be proved: ${wrong.message}`);
      return result;
    },
  };
}

/** A strategy, or a function that makes one for each function. */
export type AssemblyStrategy = Strategy | ((context: StrategyContext) => Strategy);

/**
 * Runs a strategy that works after allocation on each function of assembly, and gives the new text, with new waits and
 * proved to do the same.
 */
export async function scheduleAssembly(
  text: string,
  strategy: AssemblyStrategy,
  options: ReadOptions & Omit<ScheduleOptions, 'phase'> = {},
): Promise<string> {
  const { module, target, print } = await bindAssembly(text, options);
  const phase = 'post-ra';
  for (const fn of module.functions)
    schedule(fn, target, typeof strategy === 'function' ? strategy({ fn, target, phase }) : strategy, {
      ...options,
      phase,
    });
  return print();
}

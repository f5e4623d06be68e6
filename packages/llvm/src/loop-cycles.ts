import { LlvmError } from './error.js';
import { type Llvm, runTool } from './install.js';
import type { LlcOptions } from './ir.js';
import { llcArguments } from './llc.js';

/** The blocks of one loop, without those of the loops inside it. At depth 0, those that are in no loop. */
export interface LoopCycles {
  readonly depth: number;
  readonly isInnermost: boolean;
  /** The label of its first block, and how many blocks it has. */
  readonly header: string;
  readonly blocks: number;
  /** For one pass, among others that follow it. */
  readonly cycles: number;
}

const ITERATIONS = 4;
const BLOCK = /^(?=\.?LBB\d+_\d+:|(?:#|\/\/|;) %bb\.\d+:)/m;
const HEADER = /This (?:Inner )?Loop Header: Depth=(\d+)/;
const MEMBER = /in Loop: Header=BB\d+_(\d+) Depth=(\d+)/;
const NO_MODEL = /unable to find instruction-level scheduling information/;
/** llvm-mca hides one in the shadow of vector work, which a core does not. So each is taken to add a cycle. */
export const VSETVLI = /^\s+vseti?vli?\s/;
const INSTRUCTION = /^\t[a-z].*/gm;

/** By header. llc's comments say which loop each block is in. */
function loopsIn(body: string): (Omit<LoopCycles, 'cycles'> & { lines: string[] })[] {
  const loops = new Map<string, { depth: number; blocks: string[] }>();
  for (const block of body.split(BLOCK)) {
    const own = HEADER.exec(block)?.[1];
    const [, header = '', depth = 0] = own ? ['', /\d+(?=:)/.exec(block)?.[0], own] : (MEMBER.exec(block) ?? []);
    loops.set(header, { depth: Number(depth), blocks: [...(loops.get(header)?.blocks ?? []), block] });
  }
  return [...loops.values()]
    .map(({ depth, blocks }) => ({
      depth,
      isInnermost: blocks.some((block) => block.includes('Inner Loop Header')),
      header: blocks.find((block) => HEADER.test(block))?.split(':')[0] ?? '',
      blocks: blocks.length,
      lines: blocks.flatMap((block) => block.match(INSTRUCTION) ?? []),
    }))
    .filter(({ lines }) => lines.length > 0);
}

/** The cycles of one pass over each piece of code. On a processor that has no model, each instruction takes one. */
async function runMca(
  llvm: Llvm,
  pieces: readonly (readonly string[])[],
  iterations: number,
  more: readonly string[],
  options: LlcOptions,
): Promise<number[]> {
  const input = pieces.flatMap((lines) => ['# LLVM-MCA-BEGIN', ...lines, '# LLVM-MCA-END', '']).join('\n');
  const views = ['-all-views=false', '-summary-view', '-skip-unsupported-instructions=lack-sched'];
  const args = llcArguments({ ...options, flags: [`-iterations=${iterations}`, ...views, ...more] });
  try {
    const { stdout, stderr } = await runTool(llvm, 'llvm-mca', args, { ...options, input });
    const counts = Array.from(stdout.matchAll(/^Total Cycles: +(\d+)/gm), ([, count]) => Number(count) / iterations);
    if (counts.length < pieces.length) throw new LlvmError(`llvm-mca gave no cycle count: ${stderr}`);
    return counts;
  } catch (error) {
    if (!NO_MODEL.test(String(error))) throw error;
    return pieces.map((lines) => lines.filter((line) => line.startsWith('\t')).length);
  }
}

/** For each function of llc's assembly for a CPU, in their order: what llvm-mca estimates for each of its loops. */
export async function estimateLoops(
  llvm: Llvm,
  assembly: string,
  options: LlcOptions,
  iterations = ITERATIONS,
): Promise<LoopCycles[][]> {
  const bodies = assembly
    .split(/-- Begin function .*/)
    .slice(1)
    .filter((text) => text.includes('-- End function'));
  const functions = bodies.map((text) => loopsIn(text.split('-- End function')[0]));
  const pieces = functions.flat().map(({ lines }) => lines);
  const counts = (await runMca(llvm, pieces, iterations, ['-call-latency=1'], options)).values();
  return functions.map((loops) =>
    loops.map(({ lines, ...loop }) => ({
      ...loop,
      cycles: (counts.next().value as number) + lines.filter((line) => VSETVLI.test(line)).length,
    })),
  );
}

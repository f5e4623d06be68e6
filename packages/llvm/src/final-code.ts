import { type Llvm, runTool } from './install.js';
import { VSETVLI } from './loop-cycles.js';
import type { RunLimits } from './process.js';

/** One function after register allocation. A count is undefined where LLVM does not know it or the target has none. */
export interface FinalCode {
  readonly name: string;
  /** Its instructions and labels. */
  readonly assembly: string;
  readonly instructions: number;
  /** For a GPU kernel or shader, the vector registers spilled. For any other function, its stores to spill slots. */
  readonly spills: number;
  /** Scalar registers spilled, mostly to lanes of a VGPR. Known for kernels and shaders. */
  readonly sgprSpills: number | undefined;
  /** Copies to, from and between AGPRs, if it has any. */
  readonly accumulatorMoves?: number;
  /** On RISC-V: changes of the vector type or length, if it has any. */
  readonly vsetvlis?: number;
  /** All vector registers, AGPRs included, as they count towards occupancy. */
  readonly vgprs: number | undefined;
  readonly agprs: number | undefined;
  readonly sgprs: number | undefined;
  /** Per lane. Not all scratch memory is spills. */
  readonly scratchBytes: number | undefined;
  /** Per SIMD. Known for kernels and shaders. */
  readonly waves: number | undefined;
}

/** Makes llc report spill counts on standard error; the assembly has them only for HSA kernels. */
export const RESOURCE_REMARKS = '-pass-remarks-analysis=kernel-resource-usage';

/** The name is as in the assembly, without the mark that keeps it from being mangled. */
const FUNCTION_REMARK = /Function Name: \cA?(.*)/;

function count(text: string | undefined, label: string): number | undefined {
  const digits = text && new RegExp(` ${label}: (\\d+)$`, 'm').exec(text)?.[1];
  return digits ? Number(digits) : undefined;
}

/** Splits text at a marker that captures a function's name. */
function byFunction(text: string, marker: RegExp): Map<string, string> {
  const parts = text.split(marker).slice(1);
  return new Map(Array.from({ length: parts.length / 2 }, (_, i) => [parts[2 * i], parts[2 * i + 1]]));
}

/** Reads llc's assembly, with its comments, and the standard error of a run with {@link RESOURCE_REMARKS}. */
export function readFinalCode(assembly: string, stderr: string): FinalCode[] {
  const remarks = byFunction(stderr, FUNCTION_REMARK);
  return [...byFunction(assembly, /-- Begin function (.*)/)].flatMap(([name, text]) => {
    const [body, summary] = text.split('-- End function');
    if (summary === undefined) return [];
    const lines = body.split('\n').filter((line) => /^\s+[a-z]|^[\w.$]+:/.test(line));
    return {
      name,
      assembly: `${lines.join('\n')}\n`,
      instructions: lines.filter((line) => /^\s/.test(line)).length,
      spills: count(remarks.get(name), 'VGPRs Spill') ?? body.match(/-byte (?:Folded )?Spill/g)?.length ?? 0,
      sgprSpills: count(remarks.get(name), 'SGPRs Spill'),
      accumulatorMoves: body.match(/^\s+v_accvgpr_/gm)?.length,
      vsetvlis: lines.filter((line) => VSETVLI.test(line)).length || undefined,
      vgprs: count(summary, 'TotalNumVgprs') ?? count(summary, 'NumVgprs'),
      agprs: count(summary, 'NumAgprs'),
      sgprs: count(summary, 'TotalNumSgprs'),
      scratchBytes: count(summary, 'ScratchSize'),
      waves: count(summary, 'Occupancy'),
    };
  });
}

const SYMBOLIC_COUNT = /(?<=^; (?:TotalNum[SV]gprs|Num[AV]gprs|ScratchSize|Occupancy): )(?!\d+$).+/gm;

/** The counts of a function that calls an unknown one are expressions, known at the module's end. LLVM works them out. */
export async function withCountsResolved(llvm: Llvm, assembly: string, limits: RunLimits): Promise<string> {
  const expressions = assembly.match(SYMBOLIC_COUNT);
  if (!expressions) return assembly;
  const [, triple = 'amdgcn', cpu] = /\.(?:amdgcn_target|amd_amdgpu_isa) "(.*)-(gfx[\w-]+)/.exec(assembly) ?? [];
  const input = [...(assembly.match(/^\t\.set .*/gm) ?? []), ...expressions.map((it) => `.quad ${it}`), ''].join('\n');
  const { stdout } = await runTool(llvm, 'llvm-mc', [`-triple=${triple}`, ...(cpu ? [`-mcpu=${cpu}`] : [])], {
    ...limits,
    input,
  });
  const values = stdout.matchAll(/\.quad\t(.*)/g);
  return assembly.replace(SYMBOLIC_COUNT, (expression) => values.next().value?.[1] ?? expression);
}

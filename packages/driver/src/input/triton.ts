// Triton's IR names neither its processor, its launch, nor how it is compiled. Its cache has them in a file beside the IR.
import { existsSync, readFileSync } from 'node:fs';
import { checkFoundInputs } from '../destinations.js';
import { causeOf, InputError, onFile } from '../errors.js';

/** What the `.json` beside a file of Triton's says. */
export interface TritonLaunch {
  readonly file: string;
  readonly cpu: string;
  readonly lds?: number;
  readonly workgroupSize?: number;
  /** Whether multiplications and additions are contracted. */
  readonly fuses?: boolean;
  /** All workgroups must be resident at once. */
  readonly isCooperative: boolean;
}

const TRITON_FILE = /\.(llir|amdgcn|hsaco)$/;

/** The `.json` of the same name, if there is one. */
export function launchFileOf(input: string): string | undefined {
  const path = input.replace(/\.[^./]+$/, '.json');
  return path !== input && existsSync(path) ? path : undefined;
}

/** Undefined unless the file has Triton's `.json` beside it. One of another kind, such as a saved schedule, is no fault. */
export function tritonLaunchOf(input: string): TritonLaunch | undefined {
  const file = launchFileOf(input);
  if (file === undefined) return undefined;
  const refuse = (cause: string): never => {
    throw new InputError(`cannot take the launch from ${file}: ${cause}`);
  };
  let json: Record<string, unknown>;
  try {
    json = Object(JSON.parse(new TextDecoder().decode(readFileSync(file))));
  } catch (error) {
    return TRITON_FILE.test(input) ? refuse(causeOf(error)) : undefined;
  }
  const { arch, shared, num_warps: warps, warp_size: lanes, enable_fp_fusion: fuses } = json;
  if (arch === undefined || (shared === undefined && !TRITON_FILE.test(input))) return undefined;
  if (!String(arch).startsWith('gfx')) refuse(`it is for ${arch}, which is no AMD GPU`);
  const isCount = (value: unknown): boolean => value === undefined || (Number.isInteger(value) && Number(value) >= 0);
  if (![shared, warps, lanes].every(isCount) || typeof (fuses ?? true) !== 'boolean') {
    refuse("'shared', 'num_warps', 'warp_size' or 'enable_fp_fusion' is not as Triton writes it");
  }
  checkFoundInputs([file]);
  const workgroupSize = Number(warps) * Number(lanes) || undefined;
  return {
    file,
    cpu: String(arch),
    lds: shared as number | undefined,
    workgroupSize,
    fuses: fuses as boolean | undefined,
    isCooperative: json.launch_cooperative_grid === true,
  };
}

/** The most waves that the IR beside a file of Triton's allows, if it sets a limit. */
export function tritonWavesOf(input: string): number | undefined {
  const path = input.replace(TRITON_FILE, '.llir');
  const ir =
    TRITON_FILE.test(input) && existsSync(path) ? onFile('read', path, () => readFileSync(path, 'latin1')) : '';
  return Number(/"amdgpu-waves-per-eu"="\d+, ?(\d+)"/.exec(ir)?.[1]) || undefined;
}

/** Other compilers that are built on MLIR name their modules alike, so one of Triton's own marks must be there too. */
export const isTritonIr = (file: string, ir: string): boolean =>
  /^source_filename = "LLVMDialectModule"/m.test(ir) &&
  /^target triple = "amdgcn/m.test(ir) &&
  (TRITON_FILE.test(file) || /producer: "triton"|@global_smem|"amdgpu-waves-per-eu"="\d+, \d+"/.test(ir));

/** What Triton tells its own LLVM, unless its options say otherwise. */
export const TRITON_FLAGS = ['-O3', '-trap-unreachable', '-fp-contract=fast'];

export const tritonFeatures = (cpu = ''): string | undefined => (cpu.startsWith('gfx11') ? '-real-true16' : undefined);

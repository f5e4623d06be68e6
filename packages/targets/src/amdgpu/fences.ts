import type { Code } from '../code.js';
import type { Instr } from '../instr.js';

/** In this order LLVM numbers those that the module does not mention. */
const WAVE_SCOPES = ['singlethread', 'wavefront', 'wavefront-one-as', 'singlethread-one-as'];

/** The scope of an `ATOMIC_FENCE`, empty for the system. Undefined where LLVM takes it to wait for nothing, as within a wave. */
export function fenceScope({ fn, target }: Code, fence: Instr): string | undefined {
  const scope = [...new Set([...fn.syncScopes, ...WAVE_SCOPES])][fence.operands[1]?.value] ?? '';
  const spansUnits = target.features.has('tgsplit') || fn.attributes.has('amdgpu-tg-split');
  const waitsInWorkgroup = spansUnits || (target.gcn?.generation ?? 0) >= target.llvmRules.workgroupFenceFrom;
  return WAVE_SCOPES.includes(scope) || (scope === 'workgroup' && !waitsInWorkgroup) ? undefined : scope;
}

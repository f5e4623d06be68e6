export { fenceScope } from './amdgpu/fences.js';
export { HintKind, type HintMatcher, hintKindNames, hintKindsHeldBack, hintMatcher } from './amdgpu/hint-masks.js';
export { isDs, isExport, isFlat, isMfma, isSalu, isSmem, isTrans, isValu, isVmem, isWmma } from './amdgpu/kinds.js';
export { type BindOptions, bindFunction } from './bind/bind-function.js';
export { operandsOf } from './bundle-operands.js';
export type { Code, CounterRole, Target, WaveRules } from './code.js';
export { createTarget, type TargetRules } from './create-target.js';
export type { Block, Instr, InstrOperand, Lanes, VirtualReg } from './instr.js';
export { loadTarget, TargetError } from './load-target.js';
export { mayAlias } from './memory/index.js';
export { namedOperand } from './operands.js';
export { type LlvmRules, RULE_CHANGES, type RuleChange } from './releases.js';
export type {
  Address,
  Direction,
  FunctionLimits,
  GcnFunction,
  HazardRecognizer,
  RegionPolicy,
  TargetOptions,
} from './target.js';
export { targetOptionsOf } from './target-options.js';

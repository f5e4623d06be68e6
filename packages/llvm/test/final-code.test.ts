import { expect, test } from 'vitest';
import { readFinalCode } from '../src/final-code.js';

const ASSEMBLY = `\t.text
\t.p2align\t2                               ; -- Begin function helper
helper:                                 ; @helper
; %bb.0:
\tscratch_store_dword off, v40, s32       ; 4-byte Folded Spill
\ts_setpc_b64 s[30:31]
.Lfunc_end0:
                                        ; -- End function
; Function info:
; TotalNumSgprs: 38
; NumVgprs: 41
; ScratchSize: 8
\t.protected\tk                   ; -- Begin function k
k:
.LBB1_1:                                ; =>This Inner Loop Header: Depth=1
\ts_cbranch_scc1 .LBB1_1
\t.amdhsa_kernel k
\t\t.amdhsa_next_free_vgpr 136
\t.end_amdhsa_kernel
                                        ; -- End function
; Kernel info:
; TotalNumSgprs: k.numbered_sgpr+6
; NumVgprs: 120
; NumAgprs: 16
; TotalNumVgprs: 136
; ScratchSize: 12
; Occupancy: 3
`;
const REMARKS = ['Function Name: k', '    SGPRs Spill: 5', '    VGPRs Spill: 2']
  .map((text) => `remark: <unknown>:0:0: ${text}\n`)
  .join('');

test('each function gets its own figures, and one that LLVM leaves symbolic is unknown', () => {
  const [helper, kernel] = readFinalCode(ASSEMBLY, REMARKS);
  expect(helper).toMatchObject({ name: 'helper', instructions: 2, spills: 1, vgprs: 41, sgprs: 38, waves: undefined });
  expect(kernel).toMatchObject({
    name: 'k',
    spills: 2,
    sgprSpills: 5,
    vgprs: 136,
    agprs: 16,
    sgprs: undefined,
    waves: 3,
  });
  expect(kernel.assembly).not.toContain('amdhsa');
  expect(kernel.instructions).toBe(1);
});

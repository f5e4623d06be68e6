/** A kernel in which LLVM moves the second load above the first add. Its first instruction is on line 8. */
export const SMALL = `# RUN: llc -mtriple=amdgcn -mcpu=gfx900 -run-pass=machine-scheduler %s -o - | FileCheck %s
---
name: small
tracksRegLiveness: true
body: |
  bb.0:
    liveins: $vgpr0_vgpr1
    %0:vreg_64 = COPY $vgpr0_vgpr1
    %1:vgpr_32 = GLOBAL_LOAD_DWORD %0, 0, 0, implicit $exec :: (load (s32), addrspace 1)
    %2:vgpr_32 = V_ADD_U32_e32 1, %1, implicit $exec
    %3:vgpr_32 = GLOBAL_LOAD_DWORD %0, 4, 0, implicit $exec :: (load (s32), addrspace 1)
    %4:vgpr_32 = V_ADD_U32_e32 %2, %3, implicit $exec
    GLOBAL_STORE_DWORD %0, %4, 0, 0, implicit $exec :: (store (s32), addrspace 1)
    S_ENDPGM 0
...
`;

/** Exchanges a line, counted from 1, with the next. */
export function swapLines(text, line) {
  const lines = text.split('\n');
  return lines.toSpliced(line - 1, 2, lines[line], lines[line - 1]).join('\n');
}

/** In the order that llc-22 gives. */
export const SMALL_SCHEDULED = swapLines(SMALL, 10);

export const renamed = (text, name) => text.replace('name: small', `name: ${name}`);

/** A file of several functions. */
export const functionsNamed = (...names) => names.map((name) => renamed(SMALL, name)).join('');

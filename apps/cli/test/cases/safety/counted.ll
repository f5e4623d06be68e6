; The wait leaves one load under way, so it ends the first load only while that is the older.
target triple = "amdgcn-amd-amdhsa"
@a = addrspace(3) global [128 x i32] poison
define amdgpu_kernel void @k(ptr addrspace(1) noalias %in, ptr addrspace(1) noalias %out) #0 {
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %first = getelementptr i32, ptr addrspace(1) %in, i32 %t
  %second = getelementptr i32, ptr addrspace(1) %first, i32 4096
  call void @llvm.amdgcn.global.load.lds(ptr addrspace(1) %first, ptr addrspace(3) @a, i32 4, i32 0, i32 0), !alias.scope !2, !noalias !4
  call void @llvm.amdgcn.global.load.lds(ptr addrspace(1) %second, ptr addrspace(3) @a, i32 4, i32 256, i32 0), !alias.scope !4, !noalias !2
  call void @llvm.amdgcn.s.waitcnt(i32 3953)
  call void @llvm.amdgcn.s.barrier()
  %mine = getelementptr i32, ptr addrspace(3) @a, i32 %t
  %value = load i32, ptr addrspace(3) %mine, !alias.scope !2, !noalias !4
  store i32 %value, ptr addrspace(1) %out
  ret void
}
attributes #0 = { "target-cpu"="gfx942" }
!0 = distinct !{!0}
!1 = distinct !{!1, !0}
!2 = !{!1}
!3 = distinct !{!3, !0}
!4 = !{!3}

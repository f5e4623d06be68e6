target triple = "amdgcn-amd-amdhsa"
define amdgpu_kernel void @k(ptr addrspace(1) %out, <4 x half> %a, i32 %n) "amdgpu-flat-work-group-size"="256,256" {
entry:
  br label %loop
loop:
  %i = phi i32 [0, %entry], [%next, %loop]
  %sum = phi <4 x float> [zeroinitializer, %entry], [%scaled, %loop]
  %product = call <4 x float> @llvm.amdgcn.mfma.f32.16x16x16f16(<4 x half> %a, <4 x half> %a, <4 x float> %sum, i32 0, i32 0, i32 0)
  %scaled = fmul <4 x float> %product, %product
  %next = add i32 %i, 1
  %more = icmp slt i32 %next, %n
  br i1 %more, label %loop, label %end
end:
  store <4 x float> %scaled, ptr addrspace(1) %out
  ret void
}

; ModuleID = 'gemm_mfma.cl'
source_filename = "gemm_mfma.cl"
target datalayout = "e-m:e-p:64:64-p1:64:64-p2:32:32-p3:32:32-p4:64:64-p5:32:32-p6:32:32-p7:160:256:256:32-p8:128:128:128:48-p9:192:256:256:32-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-v2048:2048-n32:64-S32-A5-G1-ni:7:8:9"
target triple = "amdgcn-amd-amdhsa"

@gemm.sa = internal unnamed_addr addrspace(3) global [2 x [5120 x half]] undef, align 16
@gemm.sb = internal unnamed_addr addrspace(3) global [2 x [5120 x half]] undef, align 16

; Function Attrs: convergent nofree norecurse nounwind
define protected amdgpu_kernel void @gemm(ptr addrspace(1) noalias noundef readonly align 2 captures(none) %0, ptr addrspace(1) noalias noundef readonly align 2 captures(none) %1, ptr addrspace(1) noalias noundef writeonly align 4 captures(none) %2, i32 noundef %3, i32 noundef %4) local_unnamed_addr #0 !kernel_arg_addr_space !9 !kernel_arg_access_qual !10 !kernel_arg_type !11 !kernel_arg_base_type !11 !kernel_arg_type_qual !12 !reqd_work_group_size !13 {
  tail call void @llvm.experimental.noalias.scope.decl(metadata !14)
  tail call void @llvm.experimental.noalias.scope.decl(metadata !17)
  tail call void @llvm.experimental.noalias.scope.decl(metadata !19)
  %6 = tail call i32 @llvm.amdgcn.workitem.id.x()
  %7 = tail call i32 @llvm.amdgcn.workgroup.id.y()
  %8 = shl i32 %7, 7
  %9 = tail call i32 @llvm.amdgcn.workgroup.id.x()
  %10 = shl i32 %9, 7
  %11 = lshr i32 %6, 2
  %12 = shl nuw nsw i32 %6, 3
  %13 = and i32 %12, 24
  %14 = add i32 %8, %11
  %15 = mul i32 %4, %14
  %16 = zext i32 %15 to i64
  %17 = getelementptr inbounds nuw half, ptr addrspace(1) %0, i64 %16
  %18 = zext nneg i32 %13 to i64
  %19 = getelementptr inbounds nuw half, ptr addrspace(1) %17, i64 %18
  %20 = add i32 %10, %11
  %21 = mul i32 %4, %20
  %22 = zext i32 %21 to i64
  %23 = getelementptr inbounds nuw half, ptr addrspace(1) %1, i64 %22
  %24 = getelementptr inbounds nuw half, ptr addrspace(1) %23, i64 %18
  %25 = load <8 x half>, ptr addrspace(1) %19, align 16, !tbaa !21, !alias.scope !14, !noalias !22, !amdgpu.noclobber !23
  %26 = mul nuw nsw i32 %11, 40
  %27 = add nuw nsw i32 %26, %13
  %28 = getelementptr inbounds nuw half, ptr addrspace(3) @gemm.sa, i32 %27
  store <8 x half> %25, ptr addrspace(3) %28, align 16, !tbaa !21, !noalias !24
  %29 = load <8 x half>, ptr addrspace(1) %24, align 16, !tbaa !21, !alias.scope !17, !noalias !25, !amdgpu.noclobber !23
  %30 = getelementptr inbounds nuw half, ptr addrspace(3) @gemm.sb, i32 %27
  store <8 x half> %29, ptr addrspace(3) %30, align 16, !tbaa !21, !noalias !24
  %31 = shl nsw i32 %4, 6
  %32 = sext i32 %31 to i64
  %33 = getelementptr inbounds half, ptr addrspace(1) %19, i64 %32
  %34 = load <8 x half>, ptr addrspace(1) %33, align 16, !tbaa !21, !alias.scope !14, !noalias !22, !amdgpu.noclobber !23
  %35 = mul nuw nsw i32 %11, 40
  %36 = add nuw nsw i32 %35, 2560
  %37 = add nuw nsw i32 %36, %13
  %38 = getelementptr inbounds nuw half, ptr addrspace(3) @gemm.sa, i32 %37
  store <8 x half> %34, ptr addrspace(3) %38, align 16, !tbaa !21, !noalias !24
  %39 = getelementptr inbounds half, ptr addrspace(1) %24, i64 %32
  %40 = load <8 x half>, ptr addrspace(1) %39, align 16, !tbaa !21, !alias.scope !17, !noalias !25, !amdgpu.noclobber !23
  %41 = getelementptr inbounds nuw half, ptr addrspace(3) @gemm.sb, i32 %37
  store <8 x half> %40, ptr addrspace(3) %41, align 16, !tbaa !21, !noalias !24
  %42 = lshr i32 %6, 1
  %43 = and i32 %42, 448
  %44 = and i32 %6, 95
  %45 = lshr i32 %6, 3
  %46 = and i32 %45, 4
  %47 = getelementptr half, ptr addrspace(3) @gemm.sa, i32 %46
  %48 = getelementptr half, ptr addrspace(3) @gemm.sb, i32 %46
  %49 = icmp slt i32 %4, 32
  br i1 %49, label %61, label %50

50:                                               ; preds = %5
  %51 = and i32 %6, 31
  %52 = or disjoint i32 %51, %43
  %53 = shl i32 %4, 6
  %54 = sext i32 %53 to i64
  %55 = mul nuw nsw i32 %52, 80
  %56 = mul nuw nsw i32 %44, 80
  %57 = mul nuw nsw i32 %52, 80
  %58 = add nuw nsw i32 %57, 2560
  %59 = mul nuw nsw i32 %44, 80
  %60 = add nuw nsw i32 %59, 2560
  br label %420

61:                                               ; preds = %420, %5
  %62 = phi <16 x float> [ zeroinitializer, %5 ], [ %541, %420 ]
  %63 = phi <16 x float> [ zeroinitializer, %5 ], [ %540, %420 ]
  %64 = phi <16 x float> [ zeroinitializer, %5 ], [ %537, %420 ]
  %65 = phi <16 x float> [ zeroinitializer, %5 ], [ %534, %420 ]
  %66 = add i32 %43, %8
  %67 = or disjoint i32 %44, %10
  %68 = or disjoint i32 %66, %46
  %69 = extractelement <16 x float> %65, i64 0
  %70 = mul i32 %68, %3
  %71 = add i32 %67, %70
  %72 = zext i32 %71 to i64
  %73 = getelementptr inbounds nuw float, ptr addrspace(1) %2, i64 %72
  store float %69, ptr addrspace(1) %73, align 4, !tbaa !26, !alias.scope !19, !noalias !28
  %74 = or disjoint i32 %66, %46
  %75 = or disjoint i32 %74, 1
  %76 = extractelement <16 x float> %65, i64 1
  %77 = mul i32 %75, %3
  %78 = add i32 %67, %77
  %79 = zext i32 %78 to i64
  %80 = getelementptr inbounds nuw float, ptr addrspace(1) %2, i64 %79
  store float %76, ptr addrspace(1) %80, align 4, !tbaa !26, !alias.scope !19, !noalias !28
  %81 = or disjoint i32 %66, %46
  %82 = or disjoint i32 %81, 2
  %83 = extractelement <16 x float> %65, i64 2
  %84 = mul i32 %82, %3
  %85 = add i32 %67, %84
  %86 = zext i32 %85 to i64
  %87 = getelementptr inbounds nuw float, ptr addrspace(1) %2, i64 %86
  store float %83, ptr addrspace(1) %87, align 4, !tbaa !26, !alias.scope !19, !noalias !28
  %88 = or disjoint i32 %66, %46
  %89 = or disjoint i32 %88, 3
  %90 = extractelement <16 x float> %65, i64 3
  %91 = mul i32 %89, %3
  %92 = add i32 %67, %91
  %93 = zext i32 %92 to i64
  %94 = getelementptr inbounds nuw float, ptr addrspace(1) %2, i64 %93
  store float %90, ptr addrspace(1) %94, align 4, !tbaa !26, !alias.scope !19, !noalias !28
  %95 = or disjoint i32 %66, %46
  %96 = or disjoint i32 %95, 8
  %97 = extractelement <16 x float> %65, i64 4
  %98 = mul i32 %96, %3
  %99 = add i32 %67, %98
  %100 = zext i32 %99 to i64
  %101 = getelementptr inbounds nuw float, ptr addrspace(1) %2, i64 %100
  store float %97, ptr addrspace(1) %101, align 4, !tbaa !26, !alias.scope !19, !noalias !28
  %102 = or disjoint i32 %66, %46
  %103 = or disjoint i32 %102, 9
  %104 = extractelement <16 x float> %65, i64 5
  %105 = mul i32 %103, %3
  %106 = add i32 %67, %105
  %107 = zext i32 %106 to i64
  %108 = getelementptr inbounds nuw float, ptr addrspace(1) %2, i64 %107
  store float %104, ptr addrspace(1) %108, align 4, !tbaa !26, !alias.scope !19, !noalias !28
  %109 = or disjoint i32 %66, %46
  %110 = or disjoint i32 %109, 10
  %111 = extractelement <16 x float> %65, i64 6
  %112 = mul i32 %110, %3
  %113 = add i32 %67, %112
  %114 = zext i32 %113 to i64
  %115 = getelementptr inbounds nuw float, ptr addrspace(1) %2, i64 %114
  store float %111, ptr addrspace(1) %115, align 4, !tbaa !26, !alias.scope !19, !noalias !28
  %116 = or disjoint i32 %66, %46
  %117 = or disjoint i32 %116, 11
  %118 = extractelement <16 x float> %65, i64 7
  %119 = mul i32 %117, %3
  %120 = add i32 %67, %119
  %121 = zext i32 %120 to i64
  %122 = getelementptr inbounds nuw float, ptr addrspace(1) %2, i64 %121
  store float %118, ptr addrspace(1) %122, align 4, !tbaa !26, !alias.scope !19, !noalias !28
  %123 = or disjoint i32 %66, %46
  %124 = or disjoint i32 %123, 16
  %125 = extractelement <16 x float> %65, i64 8
  %126 = mul i32 %124, %3
  %127 = add i32 %67, %126
  %128 = zext i32 %127 to i64
  %129 = getelementptr inbounds nuw float, ptr addrspace(1) %2, i64 %128
  store float %125, ptr addrspace(1) %129, align 4, !tbaa !26, !alias.scope !19, !noalias !28
  %130 = or disjoint i32 %66, %46
  %131 = or disjoint i32 %130, 17
  %132 = extractelement <16 x float> %65, i64 9
  %133 = mul i32 %131, %3
  %134 = add i32 %67, %133
  %135 = zext i32 %134 to i64
  %136 = getelementptr inbounds nuw float, ptr addrspace(1) %2, i64 %135
  store float %132, ptr addrspace(1) %136, align 4, !tbaa !26, !alias.scope !19, !noalias !28
  %137 = or disjoint i32 %66, %46
  %138 = or disjoint i32 %137, 18
  %139 = extractelement <16 x float> %65, i64 10
  %140 = mul i32 %138, %3
  %141 = add i32 %67, %140
  %142 = zext i32 %141 to i64
  %143 = getelementptr inbounds nuw float, ptr addrspace(1) %2, i64 %142
  store float %139, ptr addrspace(1) %143, align 4, !tbaa !26, !alias.scope !19, !noalias !28
  %144 = or disjoint i32 %66, %46
  %145 = or disjoint i32 %144, 19
  %146 = extractelement <16 x float> %65, i64 11
  %147 = mul i32 %145, %3
  %148 = add i32 %67, %147
  %149 = zext i32 %148 to i64
  %150 = getelementptr inbounds nuw float, ptr addrspace(1) %2, i64 %149
  store float %146, ptr addrspace(1) %150, align 4, !tbaa !26, !alias.scope !19, !noalias !28
  %151 = or disjoint i32 %66, %46
  %152 = or disjoint i32 %151, 24
  %153 = extractelement <16 x float> %65, i64 12
  %154 = mul i32 %152, %3
  %155 = add i32 %67, %154
  %156 = zext i32 %155 to i64
  %157 = getelementptr inbounds nuw float, ptr addrspace(1) %2, i64 %156
  store float %153, ptr addrspace(1) %157, align 4, !tbaa !26, !alias.scope !19, !noalias !28
  %158 = or disjoint i32 %66, %46
  %159 = or disjoint i32 %158, 25
  %160 = extractelement <16 x float> %65, i64 13
  %161 = mul i32 %159, %3
  %162 = add i32 %67, %161
  %163 = zext i32 %162 to i64
  %164 = getelementptr inbounds nuw float, ptr addrspace(1) %2, i64 %163
  store float %160, ptr addrspace(1) %164, align 4, !tbaa !26, !alias.scope !19, !noalias !28
  %165 = or disjoint i32 %66, %46
  %166 = or disjoint i32 %165, 26
  %167 = extractelement <16 x float> %65, i64 14
  %168 = mul i32 %166, %3
  %169 = add i32 %67, %168
  %170 = zext i32 %169 to i64
  %171 = getelementptr inbounds nuw float, ptr addrspace(1) %2, i64 %170
  store float %167, ptr addrspace(1) %171, align 4, !tbaa !26, !alias.scope !19, !noalias !28
  %172 = or disjoint i32 %66, %46
  %173 = or disjoint i32 %172, 27
  %174 = extractelement <16 x float> %65, i64 15
  %175 = mul i32 %173, %3
  %176 = add i32 %67, %175
  %177 = zext i32 %176 to i64
  %178 = getelementptr inbounds nuw float, ptr addrspace(1) %2, i64 %177
  store float %174, ptr addrspace(1) %178, align 4, !tbaa !26, !alias.scope !19, !noalias !28
  %179 = or disjoint i32 %67, 32
  %180 = extractelement <16 x float> %64, i64 0
  %181 = add i32 %179, %70
  %182 = zext i32 %181 to i64
  %183 = getelementptr inbounds nuw float, ptr addrspace(1) %2, i64 %182
  store float %180, ptr addrspace(1) %183, align 4, !tbaa !26, !alias.scope !19, !noalias !28
  %184 = extractelement <16 x float> %64, i64 1
  %185 = add i32 %179, %77
  %186 = zext i32 %185 to i64
  %187 = getelementptr inbounds nuw float, ptr addrspace(1) %2, i64 %186
  store float %184, ptr addrspace(1) %187, align 4, !tbaa !26, !alias.scope !19, !noalias !28
  %188 = extractelement <16 x float> %64, i64 2
  %189 = add i32 %179, %84
  %190 = zext i32 %189 to i64
  %191 = getelementptr inbounds nuw float, ptr addrspace(1) %2, i64 %190
  store float %188, ptr addrspace(1) %191, align 4, !tbaa !26, !alias.scope !19, !noalias !28
  %192 = extractelement <16 x float> %64, i64 3
  %193 = add i32 %179, %91
  %194 = zext i32 %193 to i64
  %195 = getelementptr inbounds nuw float, ptr addrspace(1) %2, i64 %194
  store float %192, ptr addrspace(1) %195, align 4, !tbaa !26, !alias.scope !19, !noalias !28
  %196 = extractelement <16 x float> %64, i64 4
  %197 = add i32 %179, %98
  %198 = zext i32 %197 to i64
  %199 = getelementptr inbounds nuw float, ptr addrspace(1) %2, i64 %198
  store float %196, ptr addrspace(1) %199, align 4, !tbaa !26, !alias.scope !19, !noalias !28
  %200 = extractelement <16 x float> %64, i64 5
  %201 = add i32 %179, %105
  %202 = zext i32 %201 to i64
  %203 = getelementptr inbounds nuw float, ptr addrspace(1) %2, i64 %202
  store float %200, ptr addrspace(1) %203, align 4, !tbaa !26, !alias.scope !19, !noalias !28
  %204 = extractelement <16 x float> %64, i64 6
  %205 = add i32 %179, %112
  %206 = zext i32 %205 to i64
  %207 = getelementptr inbounds nuw float, ptr addrspace(1) %2, i64 %206
  store float %204, ptr addrspace(1) %207, align 4, !tbaa !26, !alias.scope !19, !noalias !28
  %208 = extractelement <16 x float> %64, i64 7
  %209 = add i32 %179, %119
  %210 = zext i32 %209 to i64
  %211 = getelementptr inbounds nuw float, ptr addrspace(1) %2, i64 %210
  store float %208, ptr addrspace(1) %211, align 4, !tbaa !26, !alias.scope !19, !noalias !28
  %212 = extractelement <16 x float> %64, i64 8
  %213 = add i32 %179, %126
  %214 = zext i32 %213 to i64
  %215 = getelementptr inbounds nuw float, ptr addrspace(1) %2, i64 %214
  store float %212, ptr addrspace(1) %215, align 4, !tbaa !26, !alias.scope !19, !noalias !28
  %216 = extractelement <16 x float> %64, i64 9
  %217 = add i32 %179, %133
  %218 = zext i32 %217 to i64
  %219 = getelementptr inbounds nuw float, ptr addrspace(1) %2, i64 %218
  store float %216, ptr addrspace(1) %219, align 4, !tbaa !26, !alias.scope !19, !noalias !28
  %220 = extractelement <16 x float> %64, i64 10
  %221 = add i32 %179, %140
  %222 = zext i32 %221 to i64
  %223 = getelementptr inbounds nuw float, ptr addrspace(1) %2, i64 %222
  store float %220, ptr addrspace(1) %223, align 4, !tbaa !26, !alias.scope !19, !noalias !28
  %224 = extractelement <16 x float> %64, i64 11
  %225 = add i32 %179, %147
  %226 = zext i32 %225 to i64
  %227 = getelementptr inbounds nuw float, ptr addrspace(1) %2, i64 %226
  store float %224, ptr addrspace(1) %227, align 4, !tbaa !26, !alias.scope !19, !noalias !28
  %228 = extractelement <16 x float> %64, i64 12
  %229 = add i32 %179, %154
  %230 = zext i32 %229 to i64
  %231 = getelementptr inbounds nuw float, ptr addrspace(1) %2, i64 %230
  store float %228, ptr addrspace(1) %231, align 4, !tbaa !26, !alias.scope !19, !noalias !28
  %232 = extractelement <16 x float> %64, i64 13
  %233 = add i32 %179, %161
  %234 = zext i32 %233 to i64
  %235 = getelementptr inbounds nuw float, ptr addrspace(1) %2, i64 %234
  store float %232, ptr addrspace(1) %235, align 4, !tbaa !26, !alias.scope !19, !noalias !28
  %236 = extractelement <16 x float> %64, i64 14
  %237 = add i32 %179, %168
  %238 = zext i32 %237 to i64
  %239 = getelementptr inbounds nuw float, ptr addrspace(1) %2, i64 %238
  store float %236, ptr addrspace(1) %239, align 4, !tbaa !26, !alias.scope !19, !noalias !28
  %240 = extractelement <16 x float> %64, i64 15
  %241 = add i32 %179, %175
  %242 = zext i32 %241 to i64
  %243 = getelementptr inbounds nuw float, ptr addrspace(1) %2, i64 %242
  store float %240, ptr addrspace(1) %243, align 4, !tbaa !26, !alias.scope !19, !noalias !28
  %244 = or disjoint i32 %66, %46
  %245 = or disjoint i32 %244, 32
  %246 = extractelement <16 x float> %63, i64 0
  %247 = mul i32 %245, %3
  %248 = add i32 %67, %247
  %249 = zext i32 %248 to i64
  %250 = getelementptr inbounds nuw float, ptr addrspace(1) %2, i64 %249
  store float %246, ptr addrspace(1) %250, align 4, !tbaa !26, !alias.scope !19, !noalias !28
  %251 = or disjoint i32 %66, %46
  %252 = or disjoint i32 %251, 33
  %253 = extractelement <16 x float> %63, i64 1
  %254 = mul i32 %252, %3
  %255 = add i32 %67, %254
  %256 = zext i32 %255 to i64
  %257 = getelementptr inbounds nuw float, ptr addrspace(1) %2, i64 %256
  store float %253, ptr addrspace(1) %257, align 4, !tbaa !26, !alias.scope !19, !noalias !28
  %258 = or disjoint i32 %66, %46
  %259 = or disjoint i32 %258, 34
  %260 = extractelement <16 x float> %63, i64 2
  %261 = mul i32 %259, %3
  %262 = add i32 %67, %261
  %263 = zext i32 %262 to i64
  %264 = getelementptr inbounds nuw float, ptr addrspace(1) %2, i64 %263
  store float %260, ptr addrspace(1) %264, align 4, !tbaa !26, !alias.scope !19, !noalias !28
  %265 = or disjoint i32 %66, %46
  %266 = or disjoint i32 %265, 35
  %267 = extractelement <16 x float> %63, i64 3
  %268 = mul i32 %266, %3
  %269 = add i32 %67, %268
  %270 = zext i32 %269 to i64
  %271 = getelementptr inbounds nuw float, ptr addrspace(1) %2, i64 %270
  store float %267, ptr addrspace(1) %271, align 4, !tbaa !26, !alias.scope !19, !noalias !28
  %272 = or disjoint i32 %66, %46
  %273 = or disjoint i32 %272, 40
  %274 = extractelement <16 x float> %63, i64 4
  %275 = mul i32 %273, %3
  %276 = add i32 %67, %275
  %277 = zext i32 %276 to i64
  %278 = getelementptr inbounds nuw float, ptr addrspace(1) %2, i64 %277
  store float %274, ptr addrspace(1) %278, align 4, !tbaa !26, !alias.scope !19, !noalias !28
  %279 = or disjoint i32 %66, %46
  %280 = or disjoint i32 %279, 41
  %281 = extractelement <16 x float> %63, i64 5
  %282 = mul i32 %280, %3
  %283 = add i32 %67, %282
  %284 = zext i32 %283 to i64
  %285 = getelementptr inbounds nuw float, ptr addrspace(1) %2, i64 %284
  store float %281, ptr addrspace(1) %285, align 4, !tbaa !26, !alias.scope !19, !noalias !28
  %286 = or disjoint i32 %66, %46
  %287 = or disjoint i32 %286, 42
  %288 = extractelement <16 x float> %63, i64 6
  %289 = mul i32 %287, %3
  %290 = add i32 %67, %289
  %291 = zext i32 %290 to i64
  %292 = getelementptr inbounds nuw float, ptr addrspace(1) %2, i64 %291
  store float %288, ptr addrspace(1) %292, align 4, !tbaa !26, !alias.scope !19, !noalias !28
  %293 = or disjoint i32 %66, %46
  %294 = or disjoint i32 %293, 43
  %295 = extractelement <16 x float> %63, i64 7
  %296 = mul i32 %294, %3
  %297 = add i32 %67, %296
  %298 = zext i32 %297 to i64
  %299 = getelementptr inbounds nuw float, ptr addrspace(1) %2, i64 %298
  store float %295, ptr addrspace(1) %299, align 4, !tbaa !26, !alias.scope !19, !noalias !28
  %300 = or disjoint i32 %66, %46
  %301 = or disjoint i32 %300, 48
  %302 = extractelement <16 x float> %63, i64 8
  %303 = mul i32 %301, %3
  %304 = add i32 %67, %303
  %305 = zext i32 %304 to i64
  %306 = getelementptr inbounds nuw float, ptr addrspace(1) %2, i64 %305
  store float %302, ptr addrspace(1) %306, align 4, !tbaa !26, !alias.scope !19, !noalias !28
  %307 = or disjoint i32 %66, %46
  %308 = or disjoint i32 %307, 49
  %309 = extractelement <16 x float> %63, i64 9
  %310 = mul i32 %308, %3
  %311 = add i32 %67, %310
  %312 = zext i32 %311 to i64
  %313 = getelementptr inbounds nuw float, ptr addrspace(1) %2, i64 %312
  store float %309, ptr addrspace(1) %313, align 4, !tbaa !26, !alias.scope !19, !noalias !28
  %314 = or disjoint i32 %66, %46
  %315 = or disjoint i32 %314, 50
  %316 = extractelement <16 x float> %63, i64 10
  %317 = mul i32 %315, %3
  %318 = add i32 %67, %317
  %319 = zext i32 %318 to i64
  %320 = getelementptr inbounds nuw float, ptr addrspace(1) %2, i64 %319
  store float %316, ptr addrspace(1) %320, align 4, !tbaa !26, !alias.scope !19, !noalias !28
  %321 = or disjoint i32 %66, %46
  %322 = or disjoint i32 %321, 51
  %323 = extractelement <16 x float> %63, i64 11
  %324 = mul i32 %322, %3
  %325 = add i32 %67, %324
  %326 = zext i32 %325 to i64
  %327 = getelementptr inbounds nuw float, ptr addrspace(1) %2, i64 %326
  store float %323, ptr addrspace(1) %327, align 4, !tbaa !26, !alias.scope !19, !noalias !28
  %328 = or disjoint i32 %66, %46
  %329 = or disjoint i32 %328, 56
  %330 = extractelement <16 x float> %63, i64 12
  %331 = mul i32 %329, %3
  %332 = add i32 %67, %331
  %333 = zext i32 %332 to i64
  %334 = getelementptr inbounds nuw float, ptr addrspace(1) %2, i64 %333
  store float %330, ptr addrspace(1) %334, align 4, !tbaa !26, !alias.scope !19, !noalias !28
  %335 = or disjoint i32 %66, %46
  %336 = or disjoint i32 %335, 57
  %337 = extractelement <16 x float> %63, i64 13
  %338 = mul i32 %336, %3
  %339 = add i32 %67, %338
  %340 = zext i32 %339 to i64
  %341 = getelementptr inbounds nuw float, ptr addrspace(1) %2, i64 %340
  store float %337, ptr addrspace(1) %341, align 4, !tbaa !26, !alias.scope !19, !noalias !28
  %342 = or disjoint i32 %66, %46
  %343 = or disjoint i32 %342, 58
  %344 = extractelement <16 x float> %63, i64 14
  %345 = mul i32 %343, %3
  %346 = add i32 %67, %345
  %347 = zext i32 %346 to i64
  %348 = getelementptr inbounds nuw float, ptr addrspace(1) %2, i64 %347
  store float %344, ptr addrspace(1) %348, align 4, !tbaa !26, !alias.scope !19, !noalias !28
  %349 = or disjoint i32 %66, %46
  %350 = or disjoint i32 %349, 59
  %351 = extractelement <16 x float> %63, i64 15
  %352 = mul i32 %350, %3
  %353 = add i32 %67, %352
  %354 = zext i32 %353 to i64
  %355 = getelementptr inbounds nuw float, ptr addrspace(1) %2, i64 %354
  store float %351, ptr addrspace(1) %355, align 4, !tbaa !26, !alias.scope !19, !noalias !28
  %356 = extractelement <16 x float> %62, i64 0
  %357 = add i32 %179, %247
  %358 = zext i32 %357 to i64
  %359 = getelementptr inbounds nuw float, ptr addrspace(1) %2, i64 %358
  store float %356, ptr addrspace(1) %359, align 4, !tbaa !26, !alias.scope !19, !noalias !28
  %360 = extractelement <16 x float> %62, i64 1
  %361 = add i32 %179, %254
  %362 = zext i32 %361 to i64
  %363 = getelementptr inbounds nuw float, ptr addrspace(1) %2, i64 %362
  store float %360, ptr addrspace(1) %363, align 4, !tbaa !26, !alias.scope !19, !noalias !28
  %364 = extractelement <16 x float> %62, i64 2
  %365 = add i32 %179, %261
  %366 = zext i32 %365 to i64
  %367 = getelementptr inbounds nuw float, ptr addrspace(1) %2, i64 %366
  store float %364, ptr addrspace(1) %367, align 4, !tbaa !26, !alias.scope !19, !noalias !28
  %368 = extractelement <16 x float> %62, i64 3
  %369 = add i32 %179, %268
  %370 = zext i32 %369 to i64
  %371 = getelementptr inbounds nuw float, ptr addrspace(1) %2, i64 %370
  store float %368, ptr addrspace(1) %371, align 4, !tbaa !26, !alias.scope !19, !noalias !28
  %372 = extractelement <16 x float> %62, i64 4
  %373 = add i32 %179, %275
  %374 = zext i32 %373 to i64
  %375 = getelementptr inbounds nuw float, ptr addrspace(1) %2, i64 %374
  store float %372, ptr addrspace(1) %375, align 4, !tbaa !26, !alias.scope !19, !noalias !28
  %376 = extractelement <16 x float> %62, i64 5
  %377 = add i32 %179, %282
  %378 = zext i32 %377 to i64
  %379 = getelementptr inbounds nuw float, ptr addrspace(1) %2, i64 %378
  store float %376, ptr addrspace(1) %379, align 4, !tbaa !26, !alias.scope !19, !noalias !28
  %380 = extractelement <16 x float> %62, i64 6
  %381 = add i32 %179, %289
  %382 = zext i32 %381 to i64
  %383 = getelementptr inbounds nuw float, ptr addrspace(1) %2, i64 %382
  store float %380, ptr addrspace(1) %383, align 4, !tbaa !26, !alias.scope !19, !noalias !28
  %384 = extractelement <16 x float> %62, i64 7
  %385 = add i32 %179, %296
  %386 = zext i32 %385 to i64
  %387 = getelementptr inbounds nuw float, ptr addrspace(1) %2, i64 %386
  store float %384, ptr addrspace(1) %387, align 4, !tbaa !26, !alias.scope !19, !noalias !28
  %388 = extractelement <16 x float> %62, i64 8
  %389 = add i32 %179, %303
  %390 = zext i32 %389 to i64
  %391 = getelementptr inbounds nuw float, ptr addrspace(1) %2, i64 %390
  store float %388, ptr addrspace(1) %391, align 4, !tbaa !26, !alias.scope !19, !noalias !28
  %392 = extractelement <16 x float> %62, i64 9
  %393 = add i32 %179, %310
  %394 = zext i32 %393 to i64
  %395 = getelementptr inbounds nuw float, ptr addrspace(1) %2, i64 %394
  store float %392, ptr addrspace(1) %395, align 4, !tbaa !26, !alias.scope !19, !noalias !28
  %396 = extractelement <16 x float> %62, i64 10
  %397 = add i32 %179, %317
  %398 = zext i32 %397 to i64
  %399 = getelementptr inbounds nuw float, ptr addrspace(1) %2, i64 %398
  store float %396, ptr addrspace(1) %399, align 4, !tbaa !26, !alias.scope !19, !noalias !28
  %400 = extractelement <16 x float> %62, i64 11
  %401 = add i32 %179, %324
  %402 = zext i32 %401 to i64
  %403 = getelementptr inbounds nuw float, ptr addrspace(1) %2, i64 %402
  store float %400, ptr addrspace(1) %403, align 4, !tbaa !26, !alias.scope !19, !noalias !28
  %404 = extractelement <16 x float> %62, i64 12
  %405 = add i32 %179, %331
  %406 = zext i32 %405 to i64
  %407 = getelementptr inbounds nuw float, ptr addrspace(1) %2, i64 %406
  store float %404, ptr addrspace(1) %407, align 4, !tbaa !26, !alias.scope !19, !noalias !28
  %408 = extractelement <16 x float> %62, i64 13
  %409 = add i32 %179, %338
  %410 = zext i32 %409 to i64
  %411 = getelementptr inbounds nuw float, ptr addrspace(1) %2, i64 %410
  store float %408, ptr addrspace(1) %411, align 4, !tbaa !26, !alias.scope !19, !noalias !28
  %412 = extractelement <16 x float> %62, i64 14
  %413 = add i32 %179, %345
  %414 = zext i32 %413 to i64
  %415 = getelementptr inbounds nuw float, ptr addrspace(1) %2, i64 %414
  store float %412, ptr addrspace(1) %415, align 4, !tbaa !26, !alias.scope !19, !noalias !28
  %416 = extractelement <16 x float> %62, i64 15
  %417 = add i32 %179, %352
  %418 = zext i32 %417 to i64
  %419 = getelementptr inbounds nuw float, ptr addrspace(1) %2, i64 %418
  store float %416, ptr addrspace(1) %419, align 4, !tbaa !26, !alias.scope !19, !noalias !28
  ret void

420:                                              ; preds = %50, %420
  %421 = phi <16 x float> [ zeroinitializer, %50 ], [ %541, %420 ]
  %422 = phi <16 x float> [ zeroinitializer, %50 ], [ %540, %420 ]
  %423 = phi <16 x float> [ zeroinitializer, %50 ], [ %537, %420 ]
  %424 = phi <16 x float> [ zeroinitializer, %50 ], [ %534, %420 ]
  %425 = phi i32 [ 0, %50 ], [ %545, %420 ]
  %426 = phi i32 [ 32, %50 ], [ %557, %420 ]
  fence syncscope("workgroup") release, !noalias !24
  tail call void @llvm.amdgcn.s.barrier(), !noalias !24
  fence syncscope("workgroup") acquire, !noalias !24
  %427 = icmp slt i32 %426, %4
  %428 = select i1 %427, i32 %426, i32 0
  %429 = zext nneg i32 %428 to i64
  %430 = getelementptr half, ptr addrspace(1) %19, i64 %429
  %431 = getelementptr half, ptr addrspace(1) %24, i64 %429
  %432 = load <8 x half>, ptr addrspace(1) %430, align 16, !tbaa !21, !alias.scope !14, !noalias !22, !amdgpu.noclobber !23
  %433 = load <8 x half>, ptr addrspace(1) %431, align 16, !tbaa !21, !alias.scope !17, !noalias !25, !amdgpu.noclobber !23
  %434 = getelementptr half, ptr addrspace(1) %430, i64 %54
  %435 = load <8 x half>, ptr addrspace(1) %434, align 16, !tbaa !21, !alias.scope !14, !noalias !22, !amdgpu.noclobber !23
  %436 = getelementptr half, ptr addrspace(1) %431, i64 %54
  %437 = load <8 x half>, ptr addrspace(1) %436, align 16, !tbaa !21, !alias.scope !17, !noalias !25, !amdgpu.noclobber !23
  %438 = getelementptr [5120 x half], ptr addrspace(3) %47, i32 %425
  %439 = getelementptr [5120 x half], ptr addrspace(3) %48, i32 %425
  %440 = getelementptr inbounds nuw i8, ptr addrspace(3) %438, i32 %55
  %441 = load <4 x half>, ptr addrspace(3) %440, align 8, !tbaa !21, !noalias !24
  %442 = getelementptr inbounds nuw i8, ptr addrspace(3) %439, i32 %56
  %443 = load <4 x half>, ptr addrspace(3) %442, align 8, !tbaa !21, !noalias !24
  %444 = getelementptr inbounds nuw i8, ptr addrspace(3) %438, i32 %58
  %445 = load <4 x half>, ptr addrspace(3) %444, align 8, !tbaa !21, !noalias !24
  %446 = shufflevector <4 x half> %441, <4 x half> %445, <8 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7>
  %447 = getelementptr inbounds nuw i8, ptr addrspace(3) %439, i32 %60
  %448 = load <4 x half>, ptr addrspace(3) %447, align 8, !tbaa !21, !noalias !24
  %449 = shufflevector <4 x half> %443, <4 x half> %448, <8 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7>
  %450 = bitcast <8 x half> %446 to <2 x i64>
  %451 = bitcast <8 x half> %449 to <2 x i64>
  %452 = extractelement <2 x i64> %451, i64 0
  %453 = bitcast i64 %452 to <4 x half>
  %454 = extractelement <2 x i64> %450, i64 0
  %455 = bitcast i64 %454 to <4 x half>
  %456 = tail call <16 x float> @llvm.amdgcn.mfma.f32.32x32x8f16(<4 x half> %455, <4 x half> %453, <16 x float> %424, i32 0, i32 0, i32 0)
  %457 = extractelement <2 x i64> %451, i64 1
  %458 = bitcast i64 %457 to <4 x half>
  %459 = tail call <16 x float> @llvm.amdgcn.mfma.f32.32x32x8f16(<4 x half> %455, <4 x half> %458, <16 x float> %423, i32 0, i32 0, i32 0)
  %460 = extractelement <2 x i64> %450, i64 1
  %461 = bitcast i64 %460 to <4 x half>
  %462 = tail call <16 x float> @llvm.amdgcn.mfma.f32.32x32x8f16(<4 x half> %461, <4 x half> %453, <16 x float> %422, i32 0, i32 0, i32 0)
  %463 = tail call <16 x float> @llvm.amdgcn.mfma.f32.32x32x8f16(<4 x half> %461, <4 x half> %458, <16 x float> %421, i32 0, i32 0, i32 0)
  %464 = getelementptr inbounds nuw i8, ptr addrspace(3) %438, i32 16
  %465 = getelementptr inbounds nuw i8, ptr addrspace(3) %439, i32 16
  %466 = getelementptr inbounds nuw i8, ptr addrspace(3) %464, i32 %55
  %467 = load <4 x half>, ptr addrspace(3) %466, align 8, !tbaa !21, !noalias !24
  %468 = getelementptr inbounds nuw i8, ptr addrspace(3) %465, i32 %56
  %469 = load <4 x half>, ptr addrspace(3) %468, align 8, !tbaa !21, !noalias !24
  %470 = getelementptr inbounds nuw i8, ptr addrspace(3) %464, i32 %58
  %471 = load <4 x half>, ptr addrspace(3) %470, align 8, !tbaa !21, !noalias !24
  %472 = shufflevector <4 x half> %467, <4 x half> %471, <8 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7>
  %473 = getelementptr inbounds nuw i8, ptr addrspace(3) %465, i32 %60
  %474 = load <4 x half>, ptr addrspace(3) %473, align 8, !tbaa !21, !noalias !24
  %475 = shufflevector <4 x half> %469, <4 x half> %474, <8 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7>
  %476 = bitcast <8 x half> %472 to <2 x i64>
  %477 = bitcast <8 x half> %475 to <2 x i64>
  %478 = extractelement <2 x i64> %477, i64 0
  %479 = bitcast i64 %478 to <4 x half>
  %480 = extractelement <2 x i64> %476, i64 0
  %481 = bitcast i64 %480 to <4 x half>
  %482 = tail call <16 x float> @llvm.amdgcn.mfma.f32.32x32x8f16(<4 x half> %481, <4 x half> %479, <16 x float> %456, i32 0, i32 0, i32 0)
  %483 = extractelement <2 x i64> %477, i64 1
  %484 = bitcast i64 %483 to <4 x half>
  %485 = tail call <16 x float> @llvm.amdgcn.mfma.f32.32x32x8f16(<4 x half> %481, <4 x half> %484, <16 x float> %459, i32 0, i32 0, i32 0)
  %486 = extractelement <2 x i64> %476, i64 1
  %487 = bitcast i64 %486 to <4 x half>
  %488 = tail call <16 x float> @llvm.amdgcn.mfma.f32.32x32x8f16(<4 x half> %487, <4 x half> %479, <16 x float> %462, i32 0, i32 0, i32 0)
  %489 = tail call <16 x float> @llvm.amdgcn.mfma.f32.32x32x8f16(<4 x half> %487, <4 x half> %484, <16 x float> %463, i32 0, i32 0, i32 0)
  %490 = getelementptr inbounds nuw i8, ptr addrspace(3) %438, i32 32
  %491 = getelementptr inbounds nuw i8, ptr addrspace(3) %439, i32 32
  %492 = getelementptr inbounds nuw i8, ptr addrspace(3) %490, i32 %55
  %493 = load <4 x half>, ptr addrspace(3) %492, align 8, !tbaa !21, !noalias !24
  %494 = getelementptr inbounds nuw i8, ptr addrspace(3) %491, i32 %56
  %495 = load <4 x half>, ptr addrspace(3) %494, align 8, !tbaa !21, !noalias !24
  %496 = getelementptr inbounds nuw i8, ptr addrspace(3) %490, i32 %58
  %497 = load <4 x half>, ptr addrspace(3) %496, align 8, !tbaa !21, !noalias !24
  %498 = shufflevector <4 x half> %493, <4 x half> %497, <8 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7>
  %499 = getelementptr inbounds nuw i8, ptr addrspace(3) %491, i32 %60
  %500 = load <4 x half>, ptr addrspace(3) %499, align 8, !tbaa !21, !noalias !24
  %501 = shufflevector <4 x half> %495, <4 x half> %500, <8 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7>
  %502 = bitcast <8 x half> %498 to <2 x i64>
  %503 = bitcast <8 x half> %501 to <2 x i64>
  %504 = extractelement <2 x i64> %503, i64 0
  %505 = bitcast i64 %504 to <4 x half>
  %506 = extractelement <2 x i64> %502, i64 0
  %507 = bitcast i64 %506 to <4 x half>
  %508 = tail call <16 x float> @llvm.amdgcn.mfma.f32.32x32x8f16(<4 x half> %507, <4 x half> %505, <16 x float> %482, i32 0, i32 0, i32 0)
  %509 = extractelement <2 x i64> %503, i64 1
  %510 = bitcast i64 %509 to <4 x half>
  %511 = tail call <16 x float> @llvm.amdgcn.mfma.f32.32x32x8f16(<4 x half> %507, <4 x half> %510, <16 x float> %485, i32 0, i32 0, i32 0)
  %512 = extractelement <2 x i64> %502, i64 1
  %513 = bitcast i64 %512 to <4 x half>
  %514 = tail call <16 x float> @llvm.amdgcn.mfma.f32.32x32x8f16(<4 x half> %513, <4 x half> %505, <16 x float> %488, i32 0, i32 0, i32 0)
  %515 = tail call <16 x float> @llvm.amdgcn.mfma.f32.32x32x8f16(<4 x half> %513, <4 x half> %510, <16 x float> %489, i32 0, i32 0, i32 0)
  %516 = getelementptr inbounds nuw i8, ptr addrspace(3) %438, i32 48
  %517 = getelementptr inbounds nuw i8, ptr addrspace(3) %439, i32 48
  %518 = getelementptr inbounds nuw i8, ptr addrspace(3) %516, i32 %55
  %519 = load <4 x half>, ptr addrspace(3) %518, align 8, !tbaa !21, !noalias !24
  %520 = getelementptr inbounds nuw i8, ptr addrspace(3) %517, i32 %56
  %521 = load <4 x half>, ptr addrspace(3) %520, align 8, !tbaa !21, !noalias !24
  %522 = getelementptr inbounds nuw i8, ptr addrspace(3) %516, i32 %58
  %523 = load <4 x half>, ptr addrspace(3) %522, align 8, !tbaa !21, !noalias !24
  %524 = shufflevector <4 x half> %519, <4 x half> %523, <8 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7>
  %525 = getelementptr inbounds nuw i8, ptr addrspace(3) %517, i32 %60
  %526 = load <4 x half>, ptr addrspace(3) %525, align 8, !tbaa !21, !noalias !24
  %527 = shufflevector <4 x half> %521, <4 x half> %526, <8 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7>
  %528 = bitcast <8 x half> %524 to <2 x i64>
  %529 = bitcast <8 x half> %527 to <2 x i64>
  %530 = extractelement <2 x i64> %529, i64 0
  %531 = bitcast i64 %530 to <4 x half>
  %532 = extractelement <2 x i64> %528, i64 0
  %533 = bitcast i64 %532 to <4 x half>
  %534 = tail call <16 x float> @llvm.amdgcn.mfma.f32.32x32x8f16(<4 x half> %533, <4 x half> %531, <16 x float> %508, i32 0, i32 0, i32 0)
  %535 = extractelement <2 x i64> %529, i64 1
  %536 = bitcast i64 %535 to <4 x half>
  %537 = tail call <16 x float> @llvm.amdgcn.mfma.f32.32x32x8f16(<4 x half> %533, <4 x half> %536, <16 x float> %511, i32 0, i32 0, i32 0)
  %538 = extractelement <2 x i64> %528, i64 1
  %539 = bitcast i64 %538 to <4 x half>
  %540 = tail call <16 x float> @llvm.amdgcn.mfma.f32.32x32x8f16(<4 x half> %539, <4 x half> %531, <16 x float> %514, i32 0, i32 0, i32 0)
  %541 = tail call <16 x float> @llvm.amdgcn.mfma.f32.32x32x8f16(<4 x half> %539, <4 x half> %536, <16 x float> %515, i32 0, i32 0, i32 0)
  %542 = shufflevector <8 x half> %432, <8 x half> %435, <16 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7, i32 8, i32 9, i32 10, i32 11, i32 12, i32 13, i32 14, i32 15>
  %543 = shufflevector <8 x half> %433, <8 x half> %437, <16 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7, i32 8, i32 9, i32 10, i32 11, i32 12, i32 13, i32 14, i32 15>
  %544 = bitcast <16 x half> %542 to <2 x i128>
  %545 = xor i32 %425, 1
  %546 = getelementptr inbounds nuw [5120 x half], ptr addrspace(3) @gemm.sa, i32 %545
  %547 = bitcast <16 x half> %543 to <2 x i128>
  %548 = getelementptr inbounds nuw [5120 x half], ptr addrspace(3) @gemm.sb, i32 %545
  %549 = extractelement <2 x i128> %544, i64 0
  %550 = getelementptr inbounds nuw half, ptr addrspace(3) %546, i32 %27
  store i128 %549, ptr addrspace(3) %550, align 16, !tbaa !21, !noalias !24
  %551 = extractelement <2 x i128> %547, i64 0
  %552 = getelementptr inbounds nuw half, ptr addrspace(3) %548, i32 %27
  store i128 %551, ptr addrspace(3) %552, align 16, !tbaa !21, !noalias !24
  %553 = extractelement <2 x i128> %544, i64 1
  %554 = getelementptr inbounds nuw half, ptr addrspace(3) %546, i32 %37
  store i128 %553, ptr addrspace(3) %554, align 16, !tbaa !21, !noalias !24
  %555 = extractelement <2 x i128> %547, i64 1
  %556 = getelementptr inbounds nuw half, ptr addrspace(3) %548, i32 %37
  store i128 %555, ptr addrspace(3) %556, align 16, !tbaa !21, !noalias !24
  %557 = add nuw nsw i32 %426, 32
  %558 = icmp sgt i32 %557, %4
  br i1 %558, label %61, label %420, !llvm.loop !29
}

; Function Attrs: mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare noundef range(i32 0, 1024) i32 @llvm.amdgcn.workitem.id.x() #1

; Function Attrs: mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare noundef i32 @llvm.amdgcn.workgroup.id.y() #1

; Function Attrs: mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare noundef i32 @llvm.amdgcn.workgroup.id.x() #1

; Function Attrs: convergent mustprogress nocallback nocreateundeforpoison nofree nosync nounwind willreturn memory(none)
declare <16 x float> @llvm.amdgcn.mfma.f32.32x32x8f16(<4 x half>, <4 x half>, <16 x float>, i32 immarg, i32 immarg, i32 immarg) #2

; Function Attrs: convergent mustprogress nocallback nofree nounwind willreturn
declare void @llvm.amdgcn.s.barrier() #3

; Function Attrs: nocallback nofree nosync nounwind willreturn memory(inaccessiblemem: readwrite)
declare void @llvm.experimental.noalias.scope.decl(metadata) #4

attributes #0 = { convergent nofree norecurse nounwind "amdgpu-agpr-alloc"="0" "amdgpu-flat-work-group-size"="256,256" "amdgpu-no-cluster-id-x" "amdgpu-no-cluster-id-y" "amdgpu-no-cluster-id-z" "amdgpu-no-completion-action" "amdgpu-no-default-queue" "amdgpu-no-dispatch-id" "amdgpu-no-dispatch-ptr" "amdgpu-no-flat-scratch-init" "amdgpu-no-heap-ptr" "amdgpu-no-hostcall-ptr" "amdgpu-no-implicitarg-ptr" "amdgpu-no-lds-kernel-id" "amdgpu-no-multigrid-sync-arg" "amdgpu-no-queue-ptr" "amdgpu-no-workgroup-id-x" "amdgpu-no-workgroup-id-z" "amdgpu-no-workitem-id-x" "amdgpu-no-workitem-id-y" "amdgpu-no-workitem-id-z" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="gfx942" "target-features"="+16-bit-insts,+atomic-buffer-global-pk-add-f16-insts,+atomic-ds-pk-add-16-insts,+atomic-fadd-rtn-insts,+atomic-flat-pk-add-16-insts,+atomic-fmin-fmax-global-f64,+atomic-global-pk-add-bf16-inst,+ci-insts,+cube-insts,+cvt-pknorm-vop2-insts,+dl-insts,+dot1-insts,+dot10-insts,+dot2-insts,+dot3-insts,+dot4-insts,+dot5-insts,+dot6-insts,+dot7-insts,+dpp,+fp8-conversion-insts,+fp8-insts,+gfx8-insts,+gfx9-insts,+gfx90a-insts,+gfx940-insts,+lerp-inst,+mai-insts,+qsad-insts,+s-memrealtime,+s-memtime-inst,+sad-insts,+wavefrontsize64,+xf32-insts" "uniform-work-group-size"="false" }
attributes #1 = { mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none) }
attributes #2 = { convergent mustprogress nocallback nocreateundeforpoison nofree nosync nounwind willreturn memory(none) }
attributes #3 = { convergent mustprogress nocallback nofree nounwind willreturn }
attributes #4 = { nocallback nofree nosync nounwind willreturn memory(inaccessiblemem: readwrite) }

!llvm.module.flags = !{!0, !1, !2}
!opencl.ocl.version = !{!3}
!llvm.ident = !{!4}
!llvm.errno.tbaa = !{!5}

!0 = !{i32 1, !"amdhsa_code_object_version", i32 600}
!1 = !{i32 1, !"wchar_size", i32 4}
!2 = !{i32 8, !"PIC Level", i32 2}
!3 = !{i32 2, i32 0}
!4 = !{!"Debian clang version 22.1.8 (1~deb12u1)"}
!5 = !{!6, !6, i64 0}
!6 = !{!"int", !7, i64 0}
!7 = !{!"omnipotent char", !8, i64 0}
!8 = !{!"Simple C/C++ TBAA"}
!9 = !{i32 1, i32 1, i32 1, i32 0, i32 0}
!10 = !{!"none", !"none", !"none", !"none", !"none"}
!11 = !{!"half*", !"half*", !"float*", !"int", !"int"}
!12 = !{!"restrict const", !"restrict const", !"restrict", !"", !""}
!13 = !{i32 256, i32 1, i32 1}
!14 = !{!15}
!15 = distinct !{!15, !16, !"__clang_ocl_kern_imp_gemm: argument 0"}
!16 = distinct !{!16, !"__clang_ocl_kern_imp_gemm"}
!17 = !{!18}
!18 = distinct !{!18, !16, !"__clang_ocl_kern_imp_gemm: argument 1"}
!19 = !{!20}
!20 = distinct !{!20, !16, !"__clang_ocl_kern_imp_gemm: argument 2"}
!21 = !{!7, !7, i64 0}
!22 = !{!18, !20}
!23 = !{}
!24 = !{!15, !18, !20}
!25 = !{!15, !20}
!26 = !{!27, !27, i64 0}
!27 = !{!"float", !7, i64 0}
!28 = !{!15, !18}
!29 = distinct !{!29, !30}
!30 = !{!"llvm.loop.unroll.disable"}

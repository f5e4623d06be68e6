	.amdgcn_target "amdgcn-amd-amdhsa--gfx942"
	.amdhsa_code_object_version 6
	.text
	.protected	gemm                    ; -- Begin function gemm
	.globl	gemm
	.p2align	8
	.type	gemm,@function
gemm:                                   ; @gemm
; %bb.0:
	s_load_dwordx8 s[4:11], s[0:1], 0x0
	s_lshl_b32 s12, s3, 7
	v_lshrrev_b32_e32 v1, 2, v0
	v_lshlrev_b32_e32 v2, 3, v0
	v_and_b32_e32 v6, 24, v2
	v_or_b32_e32 v2, s12, v1
	s_waitcnt lgkmcnt(0)
	v_mul_lo_u32 v2, s11, v2
	v_mov_b32_e32 v3, 0
	s_lshl_b32 s13, s2, 7
	v_lshl_add_u64 v[4:5], v[2:3], 1, s[4:5]
	v_lshlrev_b32_e32 v2, 1, v6
	v_lshl_add_u64 v[64:65], v[4:5], 0, v[2:3]
	v_or_b32_e32 v4, s13, v1
	v_mul_lo_u32 v4, s11, v4
	v_mov_b32_e32 v5, v3
	s_lshl_b32 s0, s11, 6
	v_lshl_add_u64 v[4:5], v[4:5], 1, s[6:7]
	s_ashr_i32 s1, s0, 31
	v_lshl_add_u64 v[66:67], v[4:5], 0, v[2:3]
	global_load_dwordx4 v[8:11], v[64:65], off
	global_load_dwordx4 v[12:15], v[66:67], off
	s_lshl_b64 s[0:1], s[0:1], 1
	v_lshl_add_u64 v[2:3], v[64:65], 0, s[0:1]
	global_load_dwordx4 v[16:19], v[2:3], off
	v_lshl_add_u64 v[2:3], v[66:67], 0, s[0:1]
	global_load_dwordx4 v[20:23], v[2:3], off
	v_lshrrev_b32_e32 v2, 1, v0
	v_lshrrev_b32_e32 v3, 3, v0
	v_mul_u32_u24_e32 v1, 40, v1
	v_and_b32_e32 v68, 0x5f, v0
	v_and_b32_e32 v70, 64, v2
	v_and_b32_e32 v69, 4, v3
	v_add_lshl_u32 v71, v1, v6, 1
	s_cmp_lt_i32 s11, 32
	s_mov_b32 s4, 32
	s_waitcnt vmcnt(3)
	ds_write_b128 v71, v[8:11]
	s_waitcnt vmcnt(2)
	ds_write_b128 v71, v[12:15] offset:20480
	s_waitcnt vmcnt(1)
	ds_write_b128 v71, v[16:19] offset:5120
	s_waitcnt vmcnt(0)
	ds_write_b128 v71, v[20:23] offset:25600
	s_cbranch_scc1 .LBB0_3
; %bb.1:
	v_and_or_b32 v0, v0, 31, v70
	v_lshlrev_b32_e32 v72, 1, v69
	v_mul_u32_u24_e32 v73, 0x50, v0
	v_mul_u32_u24_e32 v74, 0x50, v68
	s_mov_b32 s3, 0
	v_mov_b32_e32 v48, 0
	v_mov_b32_e32 v49, 0
	v_mov_b32_e32 v50, 0
	v_mov_b32_e32 v51, 0
	v_mov_b32_e32 v52, 0
	v_mov_b32_e32 v53, 0
	v_mov_b32_e32 v54, 0
	v_mov_b32_e32 v55, 0
	v_mov_b32_e32 v56, 0
	v_mov_b32_e32 v57, 0
	v_mov_b32_e32 v58, 0
	v_mov_b32_e32 v59, 0
	v_mov_b32_e32 v60, 0
	v_mov_b32_e32 v61, 0
	v_mov_b32_e32 v62, 0
	v_mov_b32_e32 v63, 0
	v_mov_b32_e32 v32, 0
	v_mov_b32_e32 v33, 0
	v_mov_b32_e32 v34, 0
	v_mov_b32_e32 v35, 0
	v_mov_b32_e32 v36, 0
	v_mov_b32_e32 v37, 0
	v_mov_b32_e32 v38, 0
	v_mov_b32_e32 v39, 0
	v_mov_b32_e32 v40, 0
	v_mov_b32_e32 v41, 0
	v_mov_b32_e32 v42, 0
	v_mov_b32_e32 v43, 0
	v_mov_b32_e32 v44, 0
	v_mov_b32_e32 v45, 0
	v_mov_b32_e32 v46, 0
	v_mov_b32_e32 v47, 0
	v_mov_b32_e32 v16, 0
	v_mov_b32_e32 v17, 0
	v_mov_b32_e32 v18, 0
	v_mov_b32_e32 v19, 0
	v_mov_b32_e32 v20, 0
	v_mov_b32_e32 v21, 0
	v_mov_b32_e32 v22, 0
	v_mov_b32_e32 v23, 0
	v_mov_b32_e32 v24, 0
	v_mov_b32_e32 v25, 0
	v_mov_b32_e32 v26, 0
	v_mov_b32_e32 v27, 0
	v_mov_b32_e32 v28, 0
	v_mov_b32_e32 v29, 0
	v_mov_b32_e32 v30, 0
	v_mov_b32_e32 v31, 0
	v_mov_b32_e32 v0, 0
	v_mov_b32_e32 v1, 0
	v_mov_b32_e32 v2, 0
	v_mov_b32_e32 v3, 0
	v_mov_b32_e32 v4, 0
	v_mov_b32_e32 v5, 0
	v_mov_b32_e32 v6, 0
	v_mov_b32_e32 v7, 0
	v_mov_b32_e32 v8, 0
	v_mov_b32_e32 v9, 0
	v_mov_b32_e32 v10, 0
	v_mov_b32_e32 v11, 0
	v_mov_b32_e32 v12, 0
	v_mov_b32_e32 v13, 0
	v_mov_b32_e32 v14, 0
	v_mov_b32_e32 v15, 0
	s_mov_b32 s5, 0
.LBB0_2:                                ; =>This Inner Loop Header: Depth=1
	s_cmp_lt_i32 s4, s11
	s_cselect_b32 s2, s4, 0
	s_lshl_b64 s[6:7], s[2:3], 1
	v_lshl_add_u64 v[76:77], v[64:65], 0, s[6:7]
	v_lshl_add_u64 v[78:79], v[66:67], 0, s[6:7]
	v_lshl_add_u64 v[80:81], v[76:77], 0, s[0:1]
	v_lshl_add_u64 v[82:83], v[78:79], 0, s[0:1]
	s_waitcnt lgkmcnt(0)
	s_barrier
	global_load_dwordx4 v[104:107], v[76:77], off
	global_load_dwordx4 v[108:111], v[78:79], off
	global_load_dwordx4 v[112:115], v[80:81], off
	global_load_dwordx4 v[116:119], v[82:83], off
	s_mul_i32 s2, s5, 0x2800
	v_or_b32_e32 v75, s2, v72
	v_add_u32_e32 v92, v75, v73
	v_add_u32_e32 v75, v75, v74
	v_add_u32_e32 v93, 0x800, v92
	v_add_u32_e32 v100, 0x5800, v75
	ds_read2_b64 v[76:79], v93 offset0:64 offset1:66
	ds_read2_b64 v[80:83], v92 offset1:2
	v_add_u32_e32 v75, 0x5000, v75
	ds_read2_b64 v[84:87], v100 offset0:64 offset1:66
	ds_read2_b64 v[88:91], v75 offset1:2
	s_waitcnt lgkmcnt(0)
	v_mfma_f32_32x32x8_f16 v[48:63], v[80:81], v[88:89], v[48:63]
	s_xor_b32 s5, s5, 1
	s_add_i32 s4, s4, 32
	s_mul_i32 s2, s5, 0x2800
	s_cmp_gt_i32 s4, s11
	v_mfma_f32_32x32x8_f16 v[32:47], v[80:81], v[84:85], v[32:47]
	v_mfma_f32_32x32x8_f16 v[16:31], v[76:77], v[88:89], v[16:31]
	v_mfma_f32_32x32x8_f16 v[0:15], v[76:77], v[84:85], v[0:15]
	v_mfma_f32_32x32x8_f16 v[48:63], v[82:83], v[90:91], v[48:63]
	v_mfma_f32_32x32x8_f16 v[32:47], v[82:83], v[86:87], v[32:47]
	ds_read2_b64 v[80:83], v92 offset0:4 offset1:6
	ds_read2_b64 v[92:95], v93 offset0:68 offset1:70
	ds_read2_b64 v[96:99], v75 offset0:4 offset1:6
	ds_read2_b64 v[100:103], v100 offset0:68 offset1:70
	v_add_u32_e32 v75, s2, v71
	s_waitcnt vmcnt(3)
	ds_write_b128 v75, v[104:107]
	s_waitcnt vmcnt(2)
	ds_write_b128 v75, v[108:111] offset:20480
	s_waitcnt vmcnt(1)
	ds_write_b128 v75, v[112:115] offset:5120
	s_waitcnt vmcnt(0)
	ds_write_b128 v75, v[116:119] offset:25600
	v_mfma_f32_32x32x8_f16 v[16:31], v[78:79], v[90:91], v[16:31]
	v_mfma_f32_32x32x8_f16 v[0:15], v[78:79], v[86:87], v[0:15]
	s_waitcnt lgkmcnt(5)
	v_mfma_f32_32x32x8_f16 v[48:63], v[80:81], v[96:97], v[48:63]
	s_waitcnt lgkmcnt(4)
	v_mfma_f32_32x32x8_f16 v[32:47], v[80:81], v[100:101], v[32:47]
	v_mfma_f32_32x32x8_f16 v[16:31], v[92:93], v[96:97], v[16:31]
	v_mfma_f32_32x32x8_f16 v[0:15], v[92:93], v[100:101], v[0:15]
	v_mfma_f32_32x32x8_f16 v[48:63], v[82:83], v[98:99], v[48:63]
	v_mfma_f32_32x32x8_f16 v[32:47], v[82:83], v[102:103], v[32:47]
	v_mfma_f32_32x32x8_f16 v[16:31], v[94:95], v[98:99], v[16:31]
	v_mfma_f32_32x32x8_f16 v[0:15], v[94:95], v[102:103], v[0:15]
	s_cbranch_scc0 .LBB0_2
	s_branch .LBB0_4
.LBB0_3:
	v_mov_b32_e32 v15, 0
	v_mov_b32_e32 v14, 0
	v_mov_b32_e32 v13, 0
	v_mov_b32_e32 v12, 0
	v_mov_b32_e32 v11, 0
	v_mov_b32_e32 v10, 0
	v_mov_b32_e32 v9, 0
	v_mov_b32_e32 v8, 0
	v_mov_b32_e32 v7, 0
	v_mov_b32_e32 v6, 0
	v_mov_b32_e32 v5, 0
	v_mov_b32_e32 v4, 0
	v_mov_b32_e32 v3, 0
	v_mov_b32_e32 v2, 0
	v_mov_b32_e32 v1, 0
	v_mov_b32_e32 v0, 0
	v_mov_b32_e32 v31, 0
	v_mov_b32_e32 v30, 0
	v_mov_b32_e32 v29, 0
	v_mov_b32_e32 v28, 0
	v_mov_b32_e32 v27, 0
	v_mov_b32_e32 v26, 0
	v_mov_b32_e32 v25, 0
	v_mov_b32_e32 v24, 0
	v_mov_b32_e32 v23, 0
	v_mov_b32_e32 v22, 0
	v_mov_b32_e32 v21, 0
	v_mov_b32_e32 v20, 0
	v_mov_b32_e32 v19, 0
	v_mov_b32_e32 v18, 0
	v_mov_b32_e32 v17, 0
	v_mov_b32_e32 v16, 0
	v_mov_b32_e32 v47, 0
	v_mov_b32_e32 v46, 0
	v_mov_b32_e32 v45, 0
	v_mov_b32_e32 v44, 0
	v_mov_b32_e32 v43, 0
	v_mov_b32_e32 v42, 0
	v_mov_b32_e32 v41, 0
	v_mov_b32_e32 v40, 0
	v_mov_b32_e32 v39, 0
	v_mov_b32_e32 v38, 0
	v_mov_b32_e32 v37, 0
	v_mov_b32_e32 v36, 0
	v_mov_b32_e32 v35, 0
	v_mov_b32_e32 v34, 0
	v_mov_b32_e32 v33, 0
	v_mov_b32_e32 v32, 0
	v_mov_b32_e32 v63, 0
	v_mov_b32_e32 v62, 0
	v_mov_b32_e32 v61, 0
	v_mov_b32_e32 v60, 0
	v_mov_b32_e32 v59, 0
	v_mov_b32_e32 v58, 0
	v_mov_b32_e32 v57, 0
	v_mov_b32_e32 v56, 0
	v_mov_b32_e32 v55, 0
	v_mov_b32_e32 v54, 0
	v_mov_b32_e32 v53, 0
	v_mov_b32_e32 v52, 0
	v_mov_b32_e32 v51, 0
	v_mov_b32_e32 v50, 0
	v_mov_b32_e32 v49, 0
	v_mov_b32_e32 v48, 0
.LBB0_4:                                ; %Flow293
	v_add_u32_e32 v65, s12, v70
	v_or_b32_e32 v64, s13, v68
	v_or_b32_e32 v65, v65, v69
	v_mad_u64_u32 v[64:65], s[0:1], v65, s10, v[64:65]
	v_mov_b32_e32 v65, 0
	v_lshl_add_u64 v[66:67], v[64:65], 2, s[8:9]
	global_store_dword v[66:67], v48, off
	v_add_u32_e32 v66, s10, v64
	v_mov_b32_e32 v67, v65
	v_lshl_add_u64 v[68:69], v[66:67], 2, s[8:9]
	global_store_dword v[68:69], v49, off
	v_add_u32_e32 v48, s10, v66
	v_mov_b32_e32 v49, v65
	v_lshl_add_u64 v[68:69], v[48:49], 2, s[8:9]
	global_store_dword v[68:69], v50, off
	v_add_u32_e32 v68, s10, v48
	v_mov_b32_e32 v69, v65
	v_lshl_add_u64 v[70:71], v[68:69], 2, s[8:9]
	s_mul_i32 s0, s10, 5
	global_store_dword v[70:71], v51, off
	v_add_u32_e32 v50, s0, v68
	v_mov_b32_e32 v51, v65
	v_lshl_add_u64 v[70:71], v[50:51], 2, s[8:9]
	global_store_dword v[70:71], v52, off
	v_add_u32_e32 v70, s10, v50
	v_mov_b32_e32 v71, v65
	v_lshl_add_u64 v[72:73], v[70:71], 2, s[8:9]
	global_store_dword v[72:73], v53, off
	v_add_u32_e32 v52, s10, v70
	v_mov_b32_e32 v53, v65
	v_lshl_add_u64 v[72:73], v[52:53], 2, s[8:9]
	global_store_dword v[72:73], v54, off
	v_add_u32_e32 v72, s10, v52
	v_mov_b32_e32 v73, v65
	v_lshl_add_u64 v[74:75], v[72:73], 2, s[8:9]
	global_store_dword v[74:75], v55, off
	v_add_u32_e32 v54, s0, v72
	v_mov_b32_e32 v55, v65
	v_lshl_add_u64 v[74:75], v[54:55], 2, s[8:9]
	global_store_dword v[74:75], v56, off
	v_add_u32_e32 v74, s10, v54
	v_mov_b32_e32 v75, v65
	v_lshl_add_u64 v[76:77], v[74:75], 2, s[8:9]
	global_store_dword v[76:77], v57, off
	v_add_u32_e32 v56, s10, v74
	v_mov_b32_e32 v57, v65
	v_lshl_add_u64 v[76:77], v[56:57], 2, s[8:9]
	global_store_dword v[76:77], v58, off
	v_add_u32_e32 v76, s10, v56
	v_mov_b32_e32 v77, v65
	v_lshl_add_u64 v[78:79], v[76:77], 2, s[8:9]
	global_store_dword v[78:79], v59, off
	v_add_u32_e32 v58, s0, v76
	v_mov_b32_e32 v59, v65
	v_lshl_add_u64 v[78:79], v[58:59], 2, s[8:9]
	global_store_dword v[78:79], v60, off
	v_add_u32_e32 v78, s10, v58
	v_mov_b32_e32 v79, v65
	v_lshl_add_u64 v[80:81], v[78:79], 2, s[8:9]
	global_store_dword v[80:81], v61, off
	v_add_u32_e32 v60, s10, v78
	v_mov_b32_e32 v61, v65
	v_lshl_add_u64 v[80:81], v[60:61], 2, s[8:9]
	global_store_dword v[80:81], v62, off
	v_add_u32_e32 v80, s10, v60
	v_mov_b32_e32 v81, v65
	v_lshl_add_u64 v[82:83], v[80:81], 2, s[8:9]
	v_add_u32_e32 v64, 32, v64
	global_store_dword v[82:83], v63, off
	v_lshl_add_u64 v[62:63], v[64:65], 2, s[8:9]
	v_add_u32_e32 v64, 32, v66
	global_store_dword v[62:63], v32, off
	v_lshl_add_u64 v[62:63], v[64:65], 2, s[8:9]
	v_add_u32_e32 v64, 32, v48
	global_store_dword v[62:63], v33, off
	v_lshl_add_u64 v[32:33], v[64:65], 2, s[8:9]
	v_add_u32_e32 v64, 32, v68
	global_store_dword v[32:33], v34, off
	v_lshl_add_u64 v[32:33], v[64:65], 2, s[8:9]
	v_add_u32_e32 v64, 32, v50
	global_store_dword v[32:33], v35, off
	v_lshl_add_u64 v[32:33], v[64:65], 2, s[8:9]
	v_add_u32_e32 v64, 32, v70
	global_store_dword v[32:33], v36, off
	v_lshl_add_u64 v[32:33], v[64:65], 2, s[8:9]
	v_add_u32_e32 v64, 32, v52
	global_store_dword v[32:33], v37, off
	v_lshl_add_u64 v[32:33], v[64:65], 2, s[8:9]
	v_add_u32_e32 v64, 32, v72
	global_store_dword v[32:33], v38, off
	v_lshl_add_u64 v[32:33], v[64:65], 2, s[8:9]
	v_add_u32_e32 v64, 32, v54
	global_store_dword v[32:33], v39, off
	v_lshl_add_u64 v[32:33], v[64:65], 2, s[8:9]
	v_add_u32_e32 v64, 32, v74
	global_store_dword v[32:33], v40, off
	v_lshl_add_u64 v[32:33], v[64:65], 2, s[8:9]
	v_add_u32_e32 v64, 32, v56
	global_store_dword v[32:33], v41, off
	v_lshl_add_u64 v[32:33], v[64:65], 2, s[8:9]
	v_add_u32_e32 v64, 32, v76
	global_store_dword v[32:33], v42, off
	v_lshl_add_u64 v[32:33], v[64:65], 2, s[8:9]
	v_add_u32_e32 v64, 32, v58
	global_store_dword v[32:33], v43, off
	v_lshl_add_u64 v[32:33], v[64:65], 2, s[8:9]
	v_add_u32_e32 v64, 32, v78
	global_store_dword v[32:33], v44, off
	v_lshl_add_u64 v[32:33], v[64:65], 2, s[8:9]
	v_add_u32_e32 v64, 32, v60
	global_store_dword v[32:33], v45, off
	v_lshl_add_u64 v[32:33], v[64:65], 2, s[8:9]
	v_add_u32_e32 v64, 32, v80
	global_store_dword v[32:33], v46, off
	v_lshl_add_u64 v[32:33], v[64:65], 2, s[8:9]
	v_add_u32_e32 v64, s0, v80
	global_store_dword v[32:33], v47, off
	v_lshl_add_u64 v[32:33], v[64:65], 2, s[8:9]
	global_store_dword v[32:33], v16, off
	v_add_u32_e32 v32, s10, v64
	v_mov_b32_e32 v33, v65
	v_lshl_add_u64 v[34:35], v[32:33], 2, s[8:9]
	global_store_dword v[34:35], v17, off
	v_add_u32_e32 v16, s10, v32
	v_mov_b32_e32 v17, v65
	v_lshl_add_u64 v[34:35], v[16:17], 2, s[8:9]
	global_store_dword v[34:35], v18, off
	v_add_u32_e32 v34, s10, v16
	v_mov_b32_e32 v35, v65
	v_lshl_add_u64 v[36:37], v[34:35], 2, s[8:9]
	global_store_dword v[36:37], v19, off
	v_add_u32_e32 v18, s0, v34
	v_mov_b32_e32 v19, v65
	v_lshl_add_u64 v[36:37], v[18:19], 2, s[8:9]
	global_store_dword v[36:37], v20, off
	v_add_u32_e32 v36, s10, v18
	v_mov_b32_e32 v37, v65
	v_lshl_add_u64 v[38:39], v[36:37], 2, s[8:9]
	global_store_dword v[38:39], v21, off
	v_add_u32_e32 v20, s10, v36
	v_mov_b32_e32 v21, v65
	v_lshl_add_u64 v[38:39], v[20:21], 2, s[8:9]
	global_store_dword v[38:39], v22, off
	v_add_u32_e32 v38, s10, v20
	v_mov_b32_e32 v39, v65
	v_lshl_add_u64 v[40:41], v[38:39], 2, s[8:9]
	global_store_dword v[40:41], v23, off
	v_add_u32_e32 v22, s0, v38
	v_mov_b32_e32 v23, v65
	v_lshl_add_u64 v[40:41], v[22:23], 2, s[8:9]
	global_store_dword v[40:41], v24, off
	v_add_u32_e32 v40, s10, v22
	v_mov_b32_e32 v41, v65
	v_lshl_add_u64 v[42:43], v[40:41], 2, s[8:9]
	global_store_dword v[42:43], v25, off
	v_add_u32_e32 v24, s10, v40
	v_mov_b32_e32 v25, v65
	v_lshl_add_u64 v[42:43], v[24:25], 2, s[8:9]
	global_store_dword v[42:43], v26, off
	v_add_u32_e32 v42, s10, v24
	v_mov_b32_e32 v43, v65
	v_lshl_add_u64 v[44:45], v[42:43], 2, s[8:9]
	global_store_dword v[44:45], v27, off
	v_add_u32_e32 v26, s0, v42
	v_mov_b32_e32 v27, v65
	v_lshl_add_u64 v[44:45], v[26:27], 2, s[8:9]
	global_store_dword v[44:45], v28, off
	v_add_u32_e32 v44, s10, v26
	v_mov_b32_e32 v45, v65
	v_lshl_add_u64 v[46:47], v[44:45], 2, s[8:9]
	global_store_dword v[46:47], v29, off
	v_add_u32_e32 v28, s10, v44
	v_mov_b32_e32 v29, v65
	v_lshl_add_u64 v[46:47], v[28:29], 2, s[8:9]
	global_store_dword v[46:47], v30, off
	v_add_u32_e32 v46, s10, v28
	v_mov_b32_e32 v47, v65
	v_lshl_add_u64 v[48:49], v[46:47], 2, s[8:9]
	v_add_u32_e32 v64, 32, v64
	global_store_dword v[48:49], v31, off
	v_lshl_add_u64 v[30:31], v[64:65], 2, s[8:9]
	v_add_u32_e32 v64, 32, v32
	global_store_dword v[30:31], v0, off
	v_lshl_add_u64 v[30:31], v[64:65], 2, s[8:9]
	v_add_u32_e32 v64, 32, v16
	global_store_dword v[30:31], v1, off
	v_lshl_add_u64 v[0:1], v[64:65], 2, s[8:9]
	v_add_u32_e32 v64, 32, v34
	global_store_dword v[0:1], v2, off
	v_lshl_add_u64 v[0:1], v[64:65], 2, s[8:9]
	v_add_u32_e32 v64, 32, v18
	global_store_dword v[0:1], v3, off
	v_lshl_add_u64 v[0:1], v[64:65], 2, s[8:9]
	v_add_u32_e32 v64, 32, v36
	global_store_dword v[0:1], v4, off
	v_lshl_add_u64 v[0:1], v[64:65], 2, s[8:9]
	v_add_u32_e32 v64, 32, v20
	global_store_dword v[0:1], v5, off
	v_lshl_add_u64 v[0:1], v[64:65], 2, s[8:9]
	v_add_u32_e32 v64, 32, v38
	global_store_dword v[0:1], v6, off
	v_lshl_add_u64 v[0:1], v[64:65], 2, s[8:9]
	v_add_u32_e32 v64, 32, v22
	global_store_dword v[0:1], v7, off
	v_lshl_add_u64 v[0:1], v[64:65], 2, s[8:9]
	v_add_u32_e32 v64, 32, v40
	global_store_dword v[0:1], v8, off
	v_lshl_add_u64 v[0:1], v[64:65], 2, s[8:9]
	v_add_u32_e32 v64, 32, v24
	global_store_dword v[0:1], v9, off
	v_lshl_add_u64 v[0:1], v[64:65], 2, s[8:9]
	v_add_u32_e32 v64, 32, v42
	global_store_dword v[0:1], v10, off
	v_lshl_add_u64 v[0:1], v[64:65], 2, s[8:9]
	v_add_u32_e32 v64, 32, v26
	global_store_dword v[0:1], v11, off
	v_lshl_add_u64 v[0:1], v[64:65], 2, s[8:9]
	v_add_u32_e32 v64, 32, v44
	global_store_dword v[0:1], v12, off
	v_lshl_add_u64 v[0:1], v[64:65], 2, s[8:9]
	v_add_u32_e32 v64, 32, v28
	global_store_dword v[0:1], v13, off
	v_lshl_add_u64 v[0:1], v[64:65], 2, s[8:9]
	v_add_u32_e32 v64, 32, v46
	global_store_dword v[0:1], v14, off
	v_lshl_add_u64 v[0:1], v[64:65], 2, s[8:9]
	global_store_dword v[0:1], v15, off
	s_endpgm
	.section	.rodata,"a",@progbits
	.p2align	6, 0x0
	.amdhsa_kernel gemm
		.amdhsa_group_segment_fixed_size 40960
		.amdhsa_private_segment_fixed_size 0
		.amdhsa_kernarg_size 32
		.amdhsa_user_sgpr_count 2
		.amdhsa_user_sgpr_dispatch_ptr 0
		.amdhsa_user_sgpr_queue_ptr 0
		.amdhsa_user_sgpr_kernarg_segment_ptr 1
		.amdhsa_user_sgpr_dispatch_id 0
		.amdhsa_user_sgpr_kernarg_preload_length 0
		.amdhsa_user_sgpr_kernarg_preload_offset 0
		.amdhsa_user_sgpr_private_segment_size 0
		.amdhsa_uses_dynamic_stack 0
		.amdhsa_enable_private_segment 0
		.amdhsa_system_sgpr_workgroup_id_x 1
		.amdhsa_system_sgpr_workgroup_id_y 1
		.amdhsa_system_sgpr_workgroup_id_z 0
		.amdhsa_system_sgpr_workgroup_info 0
		.amdhsa_system_vgpr_workitem_id 0
		.amdhsa_next_free_vgpr 257
		.amdhsa_next_free_sgpr 96
		.amdhsa_accum_offset 120
		.amdhsa_reserve_vcc 0
		.amdhsa_float_round_mode_32 0
		.amdhsa_float_round_mode_16_64 0
		.amdhsa_float_denorm_mode_32 3
		.amdhsa_float_denorm_mode_16_64 3
		.amdhsa_dx10_clamp 1
		.amdhsa_ieee_mode 1
		.amdhsa_fp16_overflow 0
		.amdhsa_tg_split 0
		.amdhsa_exception_fp_ieee_invalid_op 0
		.amdhsa_exception_fp_denorm_src 0
		.amdhsa_exception_fp_ieee_div_zero 0
		.amdhsa_exception_fp_ieee_overflow 0
		.amdhsa_exception_fp_ieee_underflow 0
		.amdhsa_exception_fp_ieee_inexact 0
		.amdhsa_exception_int_div_zero 0
	.end_amdhsa_kernel
	.text
.Lfunc_end0:
	.size	gemm, .Lfunc_end0-gemm
                                        ; -- End function
	.set gemm.num_vgpr, 120
	.set gemm.num_agpr, 0
	.set gemm.numbered_sgpr, 14
	.set gemm.num_named_barrier, 0
	.set gemm.private_seg_size, 0
	.set gemm.uses_vcc, 0
	.set gemm.uses_flat_scratch, 0
	.set gemm.has_dyn_sized_stack, 0
	.set gemm.has_recursion, 0
	.set gemm.has_indirect_call, 0
	.section	.AMDGPU.csdata,"",@progbits
; Kernel info:
; codeLenInByte = 2644
; TotalNumSgprs: 20
; NumVgprs: 120
; NumAgprs: 0
; TotalNumVgprs: 120
; ScratchSize: 0
; MemoryBound: 0
; FloatMode: 240
; IeeeMode: 1
; LDSByteSize: 40960 bytes/workgroup (compile time only)
; SGPRBlocks: 12
; VGPRBlocks: 32
; NumSGPRsForWavesPerEU: 102
; NumVGPRsForWavesPerEU: 257
; AccumOffset: 120
; Occupancy: 1
; WaveLimiterHint : 0
; COMPUTE_PGM_RSRC2:SCRATCH_EN: 0
; COMPUTE_PGM_RSRC2:USER_SGPR: 2
; COMPUTE_PGM_RSRC2:TRAP_HANDLER: 0
; COMPUTE_PGM_RSRC2:TGID_X_EN: 1
; COMPUTE_PGM_RSRC2:TGID_Y_EN: 1
; COMPUTE_PGM_RSRC2:TGID_Z_EN: 0
; COMPUTE_PGM_RSRC2:TIDIG_COMP_CNT: 0
; COMPUTE_PGM_RSRC3_GFX90A:ACCUM_OFFSET: 29
; COMPUTE_PGM_RSRC3_GFX90A:TG_SPLIT: 0
	.text
	.p2alignl 6, 3212836864
	.fill 256, 4, 3212836864
	.section	.AMDGPU.gpr_maximums,"",@progbits
	.set amdgpu.max_num_vgpr, 0
	.set amdgpu.max_num_agpr, 0
	.set amdgpu.max_num_sgpr, 0
	.set amdgpu.max_num_named_barrier, 0
	.text
	.ident	"Debian clang version 22.1.8 (1~deb12u1)"
	.section	".note.GNU-stack","",@progbits
	.amdgpu_metadata
---
amdhsa.kernels:
  - .agpr_count:     0
    .args:
      - .actual_access:  read_only
        .address_space:  global
        .is_const:       true
        .is_restrict:    true
        .offset:         0
        .size:           8
        .type_name:      'half*'
        .value_kind:     global_buffer
      - .actual_access:  read_only
        .address_space:  global
        .is_const:       true
        .is_restrict:    true
        .offset:         8
        .size:           8
        .type_name:      'half*'
        .value_kind:     global_buffer
      - .actual_access:  write_only
        .address_space:  global
        .is_restrict:    true
        .offset:         16
        .size:           8
        .type_name:      'float*'
        .value_kind:     global_buffer
      - .offset:         24
        .size:           4
        .type_name:      int
        .value_kind:     by_value
      - .offset:         28
        .size:           4
        .type_name:      int
        .value_kind:     by_value
    .group_segment_fixed_size: 40960
    .kernarg_segment_align: 8
    .kernarg_segment_size: 32
    .language:       OpenCL C
    .language_version:
      - 2
      - 0
    .max_flat_workgroup_size: 256
    .name:           gemm
    .private_segment_fixed_size: 0
    .reqd_workgroup_size:
      - 256
      - 1
      - 1
    .sgpr_count:     20
    .sgpr_spill_count: 0
    .symbol:         gemm.kd
    .uses_dynamic_stack: false
    .vgpr_count:     120
    .vgpr_spill_count: 0
    .wavefront_size: 64
amdhsa.target:   amdgcn-amd-amdhsa--gfx942
amdhsa.version:
  - 1
  - 2
...

	.end_amdgpu_metadata

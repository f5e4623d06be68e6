	.attribute	4, 16
	.attribute	5, "rv64i2p1_m2p0_a2p1_f2p2_d2p2_c2p0_zicsr2p0_zifencei2p0_zmmul1p0_zaamo1p0_zalrsc1p0_zca1p0_zcd1p0"
	.file	"-"
	.text
	.globl	gather                          # -- Begin function gather
	.p2align	1
	.type	gather,@function
gather:                                 # @gather
	.cfi_startproc
# %bb.0:
	blez	a3, .LBB0_8
# %bb.1:                                # %.preheader
	slli	a3, a3, 2
	lui	a4, 19
	add	a7, a0, a3
	lw	a3, 0(a2)
	slli	a3, a3, 2
	addi	a6, a4, -47
	add	t2, a1, a3
	addi	a2, a2, 4
	addi	t0, a0, 4
	beq	t0, a7, .LBB0_7
# %bb.2:
	lw	a3, 0(t2)
	addi	a5, a2, 4
	lw	a4, 0(a2)
	slli	a3, a3, 2
	slli	a4, a4, 2
	add	t1, a1, a3
	add	t2, a1, a4
	addi	a3, t0, 4
	beq	a3, a7, .LBB0_6
# %bb.3:
	lw	a2, 0(t2)
	lw	a4, 0(t1)
	slli	t1, a2, 2
	lw	a2, 0(a5)
	add	t1, t1, a1
	slli	a2, a2, 2
	addi	a5, a5, 4
	add	t2, a1, a2
	addi	a2, a3, 4
	beq	a2, a7, .LBB0_5
.LBB0_4:                                # =>This Inner Loop Header: Depth=1
	lw	t4, 0(a5)
	mul	t5, a4, a6
	lw	a4, 0(t2)
	mv	t3, a0
	mv	a0, t0
	mv	t0, a3
	mv	a3, a2
	slli	t2, t4, 2
	slli	a2, a4, 2
	addi	a5, a5, 4
	add	t2, t2, a1
	lw	a4, 0(t1)
	add	t1, a1, a2
	addi	a2, a3, 4
	sw	t5, 0(t3)
	bne	a2, a7, .LBB0_4
.LBB0_5:
	mul	a2, a4, a6
	sw	a2, 0(a0)
	mv	a0, t0
	mv	t0, a3
.LBB0_6:
	lw	a2, 0(t1)
	mul	a2, a2, a6
	sw	a2, 0(a0)
	mv	a0, t0
.LBB0_7:
	lw	a2, 0(t2)
	slli	a2, a2, 2
	add	a1, a1, a2
	lw	a1, 0(a1)
	mul	a1, a1, a6
	sw	a1, 0(a0)
.LBB0_8:
	ret
.Lfunc_end0:
	.size	gather, .Lfunc_end0-gather
	.cfi_endproc
                                        # -- End function
	.section	".note.GNU-stack","",@progbits

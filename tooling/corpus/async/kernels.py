"""Triton and Gluon kernels that load straight into LDS. Triton does so on gfx942 for 32 bits a lane only."""

import triton
import triton.language as tl
from triton.experimental import gluon
from triton.experimental.gluon import language as gl

from corpus_files import specialized, write_files


@triton.jit
def gemm(
    A: tl.tensor,
    B: tl.tensor,
    C: tl.tensor,
    K: tl.tensor,
    sa: tl.tensor,
    sb: tl.tensor,
    sc: tl.tensor,
    BM: tl.constexpr,
    BN: tl.constexpr,
    BK: tl.constexpr,
) -> None:
    m = tl.program_id(0) * BM + tl.arange(0, BM)
    n = tl.program_id(1) * BN + tl.arange(0, BN)
    k = tl.arange(0, BK)
    a = A + m[:, None] * sa + k[None, :]
    b = B + n[None, :] * sb + k[:, None]
    acc = tl.zeros((BM, BN), tl.float32)
    for _ in range(K // BK):
        acc = tl.dot(tl.load(a), tl.load(b), acc)
        a += BK
        b += BK
    tl.store(C + m[:, None] * sc + n[None, :], acc.to(tl.float16))


@triton.jit
def attention(
    Q: tl.tensor,
    K: tl.tensor,
    V: tl.tensor,
    Out: tl.tensor,
    S: tl.tensor,
    scale: tl.tensor,
    BM: tl.constexpr,
    BN: tl.constexpr,
    D: tl.constexpr,
) -> None:
    m = tl.program_id(0) * BM + tl.arange(0, BM)
    d = tl.arange(0, D)
    q = tl.load(Q + m[:, None] * D + d[None, :])
    mi = tl.full((BM,), -1e30, tl.float32)
    li = tl.zeros((BM,), tl.float32)
    acc = tl.zeros((BM, D), tl.float32)
    for o in range(0, S, BN):
        n = o + tl.arange(0, BN)
        s = tl.dot(q, tl.load(K + n[None, :] * D + d[:, None]))
        mn = tl.maximum(mi, tl.max(s, 1) * scale)
        p = tl.exp2(s * scale - mn[:, None])
        al = tl.exp2(mi - mn)
        li = li * al + tl.sum(p, 1)
        acc = tl.dot(p.to(tl.float16), tl.load(V + n[:, None] * D + d[None, :]), acc * al[:, None])
        mi = mn
    tl.store(Out + m[:, None] * D + d[None, :], (acc / li[:, None]).to(tl.float16))


@gluon.jit
def gluon_gemm(
    A: tl.tensor, B: tl.tensor, C: tl.tensor, K: tl.tensor, sa: tl.tensor, sb: tl.tensor, sc: tl.tensor
) -> None:
    la: gl.constexpr = gl.BlockedLayout([1, 8], [8, 8], [4, 1], [1, 0])
    lb: gl.constexpr = gl.BlockedLayout([8, 1], [8, 8], [1, 4], [0, 1])
    mf: gl.constexpr = gl.amd.AMDMFMALayout(version=4, instr_shape=[16, 16, 32], transposed=True, warps_per_cta=[2, 2])
    da: gl.constexpr = gl.DotOperandLayout(0, mf, 8)
    db: gl.constexpr = gl.DotOperandLayout(1, mf, 8)
    ta = gl.allocate_shared_memory(gl.float16, [2, 256, 64], gl.SwizzledSharedLayout(8, 2, 8, [1, 0]))
    tb = gl.allocate_shared_memory(gl.float16, [2, 64, 256], gl.SwizzledSharedLayout(8, 2, 8, [0, 1]))
    oa = gl.arange(0, 256, gl.SliceLayout(1, la))[:, None] * sa + gl.arange(0, 64, gl.SliceLayout(0, la))[None, :]
    ob = gl.arange(0, 256, gl.SliceLayout(0, lb))[None, :] * sb + gl.arange(0, 64, gl.SliceLayout(1, lb))[:, None]
    A += gl.program_id(0) * 256 * sa
    B += gl.program_id(1) * 256 * sb
    gl.amd.cdna4.async_copy.buffer_load_to_shared(ta.index(0), A, oa)
    gl.amd.cdna4.async_copy.buffer_load_to_shared(tb.index(0), B, ob)
    gl.amd.cdna4.async_copy.commit_group()
    acc = gl.zeros((256, 256), gl.float32, mf)
    for k in range(K // 64):
        A += 64
        B += 64
        gl.amd.cdna4.async_copy.buffer_load_to_shared(ta.index(1 - k % 2), A, oa)
        gl.amd.cdna4.async_copy.buffer_load_to_shared(tb.index(1 - k % 2), B, ob)
        gl.amd.cdna4.async_copy.commit_group()
        gl.amd.cdna4.async_copy.wait_group(1)
        a = gl.amd.cdna4.async_copy.load_shared_relaxed(ta.index(k % 2), da)
        b = gl.amd.cdna4.async_copy.load_shared_relaxed(tb.index(k % 2), db)
        acc = gl.amd.cdna4.mfma(a, b, acc)
    oc = gl.arange(0, 256, gl.SliceLayout(1, mf))[:, None] * sc + gl.arange(0, 256, gl.SliceLayout(0, mf))[None, :]
    gl.amd.cdna4.buffer_store(acc.to(gl.float16), C + gl.program_id(0) * 256 * sc + gl.program_id(1) * 256, oc)


if __name__ == "__main__":
    triton.knobs.amd.use_async_copy = True
    for m, n, k, warps in (64, 64, 32, 4), (128, 128, 32, 4), (128, 128, 64, 4), (256, 128, 64, 8):
        source = specialized(gemm, {"*fp16": "A B C"}, dict(BM=m, BN=n, BK=k))
        write_files(f"gemm{m}x{n}x{k}", "gfx950", source, num_warps=warps)
        # The largest takes more LDS than gfx942 has.
        if m < 256:
            write_files(f"gemm{m}x{n}x{k}", "gfx942", source, num_warps=warps)
    source = specialized(attention, {"*fp16": "Q K V Out", "fp32": "scale"}, dict(BM=128, BN=64, D=64))
    write_files("attention", "gfx950", source, num_warps=4, waves_per_eu=2)
    write_files("gluon-gemm", "gfx950", specialized(gluon_gemm, {"*fp16": "A B C"}, {}))

// Kernels that load straight into LDS, or that hide loads, waits and MFMAs in inline assembly. KERNEL names the one to
// build. The waits are right for the order in which they are written.
typedef _Float16 half4 __attribute__((ext_vector_type(4)));
typedef float float4 __attribute__((ext_vector_type(4)));
#define LDS __attribute__((address_space(3)))
#define BODY static inline __attribute__((device, always_inline)) void
#define MFMA(a, b, c) __builtin_amdgcn_mfma_f32_16x16x16f16(a, b, c, 0, 0, 0)

constexpr int THREADS = 256, STEPS = 4, TILE = 2 * STEPS * THREADS;
__attribute__((shared)) half4 tiles[2][TILE];

// Operands of s_waitcnt on gfx9 that wait for one counter.
constexpr int VMCNT_0 = 0x0f70, LGKMCNT_0 = 0xc07f;

BODY fetch(const half4 *from, half4 *to, unsigned lane) {
  unsigned wave = __builtin_amdgcn_readfirstlane(lane & ~63);
#pragma unroll
  for (int i = 0; i < 2 * TILE; i += THREADS)
    __builtin_amdgcn_global_load_lds((float *)from + i + lane, (LDS float *)to + i + wave, 4, 0, 0);
}

BODY multiply(const half4 *tile, float4 (&sums)[STEPS], unsigned lane) {
#pragma unroll
  for (int i = 0; i < STEPS; i++)
#pragma unroll
    for (int j = 0; j < STEPS; j++)
      sums[j] = MFMA(tile[i * THREADS + lane], tile[(STEPS + j) * THREADS + (lane ^ 64)], sums[j]);
}

BODY stage(const half4 *__restrict next, half4 *__restrict filled, const half4 *__restrict used, float4 (&sums)[STEPS],
           unsigned lane) {
  fetch(next, filled, lane);
  multiply(used, sums, lane);
}

// One tile is multiplied while the next is on its way into LDS.
BODY lds_dma(const half4 *in, float4 (&sums)[STEPS], unsigned lane, int count) {
  fetch(in, tiles[0], lane);
#pragma nounroll
  for (int i = 0; i < count; i++) {
    __builtin_amdgcn_s_waitcnt(VMCNT_0 & LGKMCNT_0);
    __builtin_amdgcn_s_barrier();
    stage(in + (i + 1) * TILE, tiles[~i & 1], tiles[i & 1], sums, lane);
  }
}

BODY fill(const half4 *in, unsigned lane) {
  for (int i = lane; i < TILE; i += THREADS) tiles[0][i] = in[i];
  __builtin_amdgcn_fence(__ATOMIC_SEQ_CST, "workgroup");
  __builtin_amdgcn_s_barrier();
}

BODY read(half4 &value, unsigned index) {
  asm volatile("ds_read_b64 %0, %1" : "=v"(value) : "v"((LDS half4 *)&tiles[0][index % TILE]) : "memory");
}

// Reads in inline assembly, with waits that each leave the later reads under way.
BODY inline_lds(const half4 *in, float4 (&sums)[STEPS], unsigned lane, int count) {
  fill(in, lane);
#pragma nounroll
  for (int i = 0; i < count; i++) {
    half4 a, b, c, d;
    read(a, lane + i), read(b, lane + 2 * i), read(c, lane + 3 * i), read(d, lane + 4 * i);
    asm volatile("s_waitcnt lgkmcnt(2)" ::: "memory");
    sums[0] = MFMA(a, b, sums[0]), sums[1] = MFMA(b, a, sums[1]);
    __builtin_amdgcn_s_waitcnt(LGKMCNT_0);
    sums[2] = MFMA(c, d, sums[2]), sums[3] = MFMA(d, a, sums[3]);
  }
}

// Loads in inline assembly, with work between them and their wait.
BODY inline_global(const half4 *in, float4 (&sums)[STEPS], unsigned lane, int count) {
  fill(in, lane);
#pragma nounroll
  for (int i = 0; i < count; i++) {
    half4 a, b;
    asm volatile("global_load_dwordx2 %0, %1, off" : "=v"(a) : "v"(in + i * TILE + lane) : "memory");
    asm volatile("global_load_dwordx2 %0, %1, off offset:2048" : "=v"(b) : "v"(in + i * TILE + lane) : "memory");
    multiply(tiles[0], sums, lane);
    asm volatile("s_waitcnt vmcnt(1)" ::: "memory");
    sums[0] = MFMA(a, a, sums[0]), sums[1] = MFMA(a * a, a, sums[1]);
    asm volatile("s_waitcnt vmcnt(0)" ::: "memory");
    __builtin_amdgcn_sched_barrier(0);
    sums[2] = MFMA(a, b, sums[2]), sums[3] = MFMA(b + a, b, sums[3]);
  }
}

// MFMAs in inline assembly, whose wait states the compiler does not know.
BODY inline_mfma(const half4 *in, float4 (&sums)[STEPS], unsigned lane, int count) {
#pragma nounroll
  for (int i = 0; i < count; i++) {
#pragma unroll
    for (int j = 0; j < STEPS; j++) {
      half4 a = in[(i * STEPS + j) * THREADS + lane];
      asm("v_mfma_f32_16x16x16_f16 %0, %1, %2, %0" : "+v"(sums[j]) : "v"(a), "v"(a * a));
      sums[j] *= 0.5f;
    }
  }
}

extern "C" __attribute__((global, amdgpu_flat_work_group_size(THREADS, THREADS))) void
kernel(const half4 *in, float4 *out, int count) {
  unsigned lane = __builtin_amdgcn_workitem_id_x();
  float4 sums[STEPS] = {};
  KERNEL(in, sums, lane, count);
  for (int j = 0; j < STEPS; j++) out[j * THREADS + lane] = sums[j];
}

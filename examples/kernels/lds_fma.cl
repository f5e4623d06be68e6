// Reads 198 values from LDS, combines them in threes by FMA and stores the 66 results.
// Nothing ties the reads together, so a scheduler may issue them all at once (few stalls, many registers)
// or three at a time (the opposite). One wave per execution unit leaves it free to choose.
#define RESULTS 66

__attribute__((amdgpu_waves_per_eu(1, 1), amdgpu_flat_work_group_size(1, 256)))
kernel void lds_fma(local const float *restrict in, global float *restrict out) {
  float results[RESULTS];
  _Pragma("unroll") for (int i = 0; i < RESULTS; i++)
    results[i] = __builtin_fmaf(in[9 * i], in[9 * i + 3], in[9 * i + 6]);
  _Pragma("unroll") for (int i = 0; i < RESULTS; i++) out[2 * i] = results[i];
}

// O = softmax(Q * K^T) * V in half precision, for gfx942, without the matrix of scores ever in memory.
// A wave owns 32 queries, with heads of 32. It takes 32 keys a trip, and rescales its sums when the maximum grows.
// V is stored transposed. Each lane holds one query, so the scores are computed as K * Q^T.
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
typedef half h4 __attribute__((ext_vector_type(4)));
typedef float f16v __attribute__((ext_vector_type(16)));
#define UNROLL _Pragma("unroll")

// The other 16 keys of a query are in the other half of the wave.
static inline float partner(float x, uint lane) {
  return as_float(__builtin_amdgcn_ds_bpermute((lane ^ 32) * 4, as_int(x)));
}

kernel __attribute__((reqd_work_group_size(256, 1, 1)))
void attention(global const h4 *restrict Q, global const h4 *restrict K, global const h4 *restrict Vt,
               global f16v *restrict O, uint keys) {
  uint t = __builtin_amdgcn_workitem_id_x(), lane = t & 63, row = lane & 31, side = lane >> 5;
  uint query = __builtin_amdgcn_workgroup_id_x() * 128 + (t >> 6) * 32 + row;
  h4 q[4];
  UNROLL for (int i = 0; i < 4; i++) q[i] = Q[query * 8 + 2 * i + side];
  f16v out = 0;
  float most = -1e30f, sum = 0;
  uint n = 0;
  _Pragma("nounroll") do {
    f16v s = 0;
    UNROLL for (int i = 0; i < 4; i++)
      s = __builtin_amdgcn_mfma_f32_32x32x8f16((K + (n + row) * 8 + side)[2 * i], q[i], s, 0, 0, 0);
    float next = most;
    UNROLL for (int e = 0; e < 16; e++) next = __builtin_fmaxf(next, s[e]);
    next = __builtin_fmaxf(next, partner(next, lane));
    float scale = __builtin_amdgcn_exp2f(most - next);
    most = next;
    sum *= scale;
    out *= scale;
    UNROLL for (int i = 0; i < 4; i++) {
      h4 p;
      UNROLL for (int e = 0; e < 4; e++) {
        float weight = __builtin_amdgcn_exp2f(s[4 * i + e] - most);
        sum += weight;
        p[e] = weight;
      }
      out = __builtin_amdgcn_mfma_f32_32x32x8f16((Vt + (row * keys + n) / 4 + side)[2 * i], p, out, 0, 0, 0);
    }
  } while ((n += 32) < keys);
  O[query * 2 + side] = out * __builtin_amdgcn_rcpf(sum + partner(sum, lane));
}

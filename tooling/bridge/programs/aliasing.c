// Pointers that really overlap, at every width, through the stack, globals and structures.
#include "runtime.h"

static u32 table[16];
typedef struct { u64 key; u32 low, high; u8 tag[8]; } Record;
typedef u32 Vector __attribute__((vector_size(16), aligned(4), may_alias));

NOINLINE u32 chain(u32 *a, u32 *b, u32 *c) {
  u32 first = *b;
  *a = 10;
  u32 second = *b;
  *c = 200;
  u32 third = *a;
  *b = 3000;
  return first + second + third + *c;
}

NOINLINE u64 widths(u64 *wide, u8 *bytes) {
  *wide = 0x0807060504030201;
  u64 before = bytes[2];
  bytes[3] = 0xaa;
  u64 middle = *wide;
  bytes[7] = (u8)before;
  bytes[0] = (u8)(middle >> 24);
  return *wide;
}

NOINLINE void stencil(u32 *to, u32 *from) {
  _Pragma("unroll") for (int i = 0; i < 8; i++) to[i] = from[i] * 3 + from[i + 1] + table[i];
}

NOINLINE void vectors(u32 *p, u32 *q) {
  Vector a = *(Vector *)p, b = *(Vector *)(p + 5);
  *(Vector *)(q + 1) = a + b;
  p[3] += 7;
  *(Vector *)(p + 2) = *(Vector *)q * b;
  q[4] ^= p[5];
  *(Vector *)(p + 6) = *(Vector *)(p + 3) - a;
}

NOINLINE u64 records(Record *x, Record *y, u64 at) {
  Record saved = *x;
  y->low = saved.high + 1;
  x->high = y->low * 2;
  y->tag[at] = (u8)x->low;
  saved.tag[at ^ 1] = x->tag[3];
  y->key += x->high;
  x[1] = saved;
  return y[1].key + x->key + y[1].tag[2];
}

NOINLINE u32 on_stack(u64 i, u64 j) {
  u32 local[8];
  _Pragma("unroll") for (int k = 0; k < 8; k++) local[k] = (u32)i + k;
  local[i] = 100;
  u32 seen = local[3] + local[j];
  local[j] = 1000;
  local[5] = local[i] + 1;
  return seen + local[3] + local[j + 2];
}

NOINLINE double apart(double *restrict out, const double *restrict in, double *other) {
  _Pragma("unroll") for (int i = 0; i < 6; i++) out[i] = in[i] * in[i + 1] + out[(i + 5) % 6];
  *other = out[2];
  return out[5] - *other;
}

void run(void) {
  u32 cell = 1;
  expect(chain(&cell, hide(&cell), hide(&cell)), 1 + 10 + 200 + 3000);
  u64 wide;
  expect(widths(&wide, hide(&wide)), 0x03070605aa0302aa);
  expect(on_stack(opaque(3), opaque(3)), 200 + 1000 + 1001);

  for (u32 i = 0; i < 16; i++) table[i] = (u32)opaque(i * i + 1);
  for (int shift = 0; shift < 3; shift++) {
    stencil(hide(table + shift), hide(table + 1));
    vectors(hide(table + shift), hide(table + 2));
    show(checksum(table, sizeof table));
  }

  Record pair[2] = {{5, 6, 7, {1, 2, 3, 4}}, {1, 1, 1, {1, 1, 1, 1, 1, 1, 1, 1}}};
  expect(records(pair, hide(pair), opaque(3)), 5 + 21 + 8);
  show(checksum(pair, sizeof pair));

  double in[7], out[6], other;
  for (int i = 0; i < 7; i++) in[i] = out[i % 6] = (double)opaque(i + 1);
  expect((u64)apart(hide(out), hide(in), &other), 20 + 30 + 42);
}

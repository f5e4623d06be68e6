// Calls with arguments on the stack, variable arguments, a growing frame, and more live values than registers.
#include "runtime.h"

static u64 counter;
typedef struct { u64 a, b, c; double d; } Large;

NOINLINE u64 bump(u64 by) { return counter += by; }

NOINLINE u64 many(u64 a, u32 b, u64 c, u8 d, u64 e, u64 f, u64 g, u16 h, u64 i, u32 j, double x, float y) {
  return a + 2 * b + 3 * c + 4 * d + 5 * e + 6 * f + 7 * g + 8 * h + 9 * i + 10 * j + (u64)(x * y);
}

NOINLINE u64 variable(int count, ...) {
  __builtin_va_list args;
  __builtin_va_start(args, count);
  u64 sum = 0;
  for (int i = 0; i < count; i++) sum = sum * 10 + __builtin_va_arg(args, u64);
  sum += (u64)__builtin_va_arg(args, double);
  __builtin_va_end(args);
  return sum;
}

NOINLINE Large rotate(Large in) { return (Large){in.b, in.c + counter, (u64)in.d, (double)in.a}; }

NOINLINE u64 around(u64 (*callee)(u64)) {
  counter = 1;
  u64 a = callee(2), b = counter;
  counter *= 10;
  u64 c = bump(b);
  counter += a;
  return callee(c) + b;
}

NOINLINE u64 growing(u64 count) {
  u64 first[count];
  for (u64 i = 0; i < count; i++) first[i] = opaque(i + 1);
  u64 *second = __builtin_alloca(8 * count);
  second[0] = first[count - 1];
  second[count - 1] = first[1];
  first[1] = bump(0) * 0 + second[0];
  return *(u64 *)hide(second) + second[count - 1] + first[1];
}

NOINLINE u64 crowded(u64 *seeds) {
  u64 v[34];
  _Pragma("unroll") for (int i = 0; i < 34; i++) v[i] = seeds[i & 7] * (2 * i + 3) + i;
  seeds[3] = bump(v[5]);
  u64 mixed = 0;
  _Pragma("unroll") for (int i = 0; i < 34; i++) mixed = (mixed << 5 | mixed >> 59) + (v[i] ^ v[33 - i] >> 3);
  return mixed + seeds[3];
}

void run(void) {
  u64 n = opaque(1);
  expect(many(n, n + 1, n + 2, n + 3, n + 4, n + 5, n + 6, n + 7, n + 8, n + 9, n * 1.5, n * 4.0f), 385 + 6);
  expect(variable(9, n, n + 1, n + 2, n + 3, n + 4, n + 5, n + 6, n + 7, n + 8, n * 11.0), 123456800);
  expect(around(hide(bump)), 69 + 3);
  Large turned = rotate(rotate((Large){n, n + 1, n + 2, n * 4.0}));
  expect(turned.a * 1000000 + turned.b * 1000 + turned.c * 10 + (u64)turned.d, 72073012);
  expect(growing(opaque(5)), 5 + 2 + 5);
  u64 seeds[8];
  for (int i = 0; i < 8; i++) seeds[i] = opaque(0x9e3779b97f4a7c15 * (i + 1));
  show(crowded(seeds));
}

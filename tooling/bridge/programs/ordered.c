// Volatile and atomic accesses keep their order even where their types say that they cannot alias.
#include "runtime.h"

static union { u64 wide; u32 half[2]; u16 quarter[4]; float real[2]; } port;

NOINLINE u64 volatiles(volatile u64 *wide, volatile u32 *half, volatile u16 *quarter, volatile float *real) {
  *wide = 0x0004000300020001;
  u64 a = half[1];
  quarter[2] = 9;
  u64 b = half[1];
  real[0] = 1.0f;
  u64 c = quarter[1];
  half[0] = 5;
  quarter[1] = 6;
  return a + b + c + *wide;
}

NOINLINE u64 atomics(u64 *wide, u32 *half) {
  __atomic_store_n(wide, 0x100000001, __ATOMIC_SEQ_CST);
  u64 a = __atomic_fetch_add(half + 1, 2, __ATOMIC_SEQ_CST);
  u64 b = __atomic_exchange_n(wide, 0x700000005, __ATOMIC_ACQ_REL);
  u32 expected = 5;
  u64 c = __atomic_compare_exchange_n(half, &expected, 8, 0, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST);
  __atomic_store_n(half + 1, 2, __ATOMIC_SEQ_CST);
  u64 d = __atomic_load_n(wide, __ATOMIC_SEQ_CST);
  __atomic_fetch_xor(half, 3, __ATOMIC_SEQ_CST);
  return a + b + c + d + __atomic_load_n(wide, __ATOMIC_ACQUIRE);
}

NOINLINE u64 fences(u32 *whole, float *real, u64 *counter) {
  *whole = 7;
  __atomic_thread_fence(__ATOMIC_SEQ_CST);
  *real = 2.0f;
  __atomic_signal_fence(__ATOMIC_SEQ_CST);
  u64 a = *whole;
  __atomic_thread_fence(__ATOMIC_ACQ_REL);
  *real = 4.0f;
  __atomic_fetch_add(counter, a, __ATOMIC_SEQ_CST);
  return a + *whole;
}

NOINLINE u32 ring(volatile u32 *slots, u32 *head, u32 *tail) {
  u32 sum = 0;
  _Pragma("unroll") for (u32 i = 1; i <= 5; i++) {
    slots[*head & 3] = i * i + sum;
    __atomic_store_n(head, *head + 1, __ATOMIC_RELEASE);
    sum += slots[(__atomic_load_n(tail, __ATOMIC_RELAXED) - 1) & 3];
  }
  return sum;
}

void run(void) {
  expect(volatiles(hide(&port), hide(&port), hide(&port), hide(&port)), 0x40003 + 0x40009 + 0x3f80 + 0x0004000900060005);
  expect(atomics(hide(&port), hide(&port)), 1 + 0x300000001 + 1 + 0x200000008 + 0x20000000b);
  u64 counter = 1;
  expect(fences(hide(&port), hide(&port), hide(&counter)), 0x40000000ul + 0x40800000);
  expect(counter, 0x40000001);
  u32 slots[4], head = 0;
  expect(ring(hide(slots), &head, hide(&head)), 141);
  show(checksum(slots, sizeof slots));
}

// The programs use no C library, so that they link for any target in a few milliseconds.
typedef unsigned char u8;
typedef unsigned short u16;
typedef unsigned int u32;
typedef unsigned long u64;

#define NOINLINE __attribute__((noinline))

// The program's entry.
void run(void);
// Prints a value, for comparison with a plain compile.
void show(u64 value);
// Prints a value, and ends the program with status 1 unless it is the expected one.
void expect(u64 value, u64 expected);
// These give back their argument, but the optimizer cannot know that.
u64 opaque(u64 value);
void *hide(void *pointer);
u64 checksum(const void *data, u64 bytes);

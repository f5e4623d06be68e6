/**
 * Arrays of integers that are used again for each region. Most regions have a few instructions, and making a typed
 * array costs more than scheduling one of them.
 */
export class Scratch {
  private readonly arrays: Int32Array[] = [];
  private taken = 0;

  /** Takes back every array. */
  reset(): this {
    this.taken = 0;
    return this;
  }

  /** An array that starts with `length` zeros, and may be longer. */
  zeros(length: number): Int32Array {
    const array = this.any(length);
    for (let i = 0; i < length; i++) array[i] = 0;
    return array;
  }

  /** An array of at least this length, with any contents. */
  any(length: number): Int32Array {
    const index = this.taken++;
    if (index === this.arrays.length || this.arrays[index].length < length) {
      this.arrays[index] = new Int32Array(2 * length + 64);
    }
    return this.arrays[index];
  }
}

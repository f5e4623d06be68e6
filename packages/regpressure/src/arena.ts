const CHUNK_BYTES = 1 << 16;

let chunk = new ArrayBuffer(0);
let used = 0;

/** A new array of zeros. Short ones are cut from a shared buffer, as a buffer each would cost ten times as much. */
export function ints(length: number): Int32Array {
  const bytes = length * Int32Array.BYTES_PER_ELEMENT;
  if (bytes > CHUNK_BYTES / 4) return new Int32Array(length);
  if (used + bytes > chunk.byteLength) {
    chunk = new ArrayBuffer(CHUNK_BYTES);
    used = 0;
  }
  used += bytes;
  return new Int32Array(chunk, used - bytes, length);
}

export function copyOf(source: Int32Array): Int32Array {
  const copy = ints(source.length);
  for (let i = 0; i < source.length; i++) copy[i] = source[i];
  return copy;
}

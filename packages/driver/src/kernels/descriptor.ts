// A kernel's descriptor: its bytes, and the directives that give those bytes again.
import { open } from 'node:fs/promises';
import type { ObjectHeader } from './object-header.js';

export const DESCRIPTOR_BYTES = 64;
/** Where the distance to the code lies, which the linker fills in. */
const ENTRY = [16, 24] as const;
const RSRC2 = 52;

/** On gfx8 and gfx9 the assembler adds this many to `next_free_sgpr`, which may be at most `ADDRESSABLE_SGPRS`. */
const RESERVED_SGPRS = 6;
const ADDRESSABLE_SGPRS = 102;

/** By kernel, with zeros for the distance to its code. */
export async function readDescriptors(path: string, { kernels, symbols }: ObjectHeader): Promise<Map<string, Buffer>> {
  const descriptors = new Map<string, Buffer>();
  const file = await open(path);
  try {
    for (const name of kernels) {
      const { address = 0, section } = symbols.get(`${name}.kd`) ?? {};
      if (section === undefined) continue;
      const bytes = Buffer.alloc(DESCRIPTOR_BYTES);
      await file.read(bytes, 0, DESCRIPTOR_BYTES, section.offset + address - section.address);
      descriptors.set(name, bytes.fill(0, ...ENTRY));
    }
  } finally {
    await file.close();
  }
  return descriptors;
}

/**
 * Corrects llvm-objdump's block for llvm-mc. The first leaves out the count of user SGPRs, and says that no SGPR is
 * reserved, which the second refuses with XNACK and ignores from gfx942 on.
 */
export function asAssembled(block: string, bytes: Buffer | undefined, target: string): string {
  const userSgprs = bytes && (bytes[RSRC2] >> 1) & (target.startsWith('gfx125') ? 63 : 31);
  const count = userSgprs && !block.includes('user_sgpr_count') ? `\t.amdhsa_user_sgpr_count ${userSgprs}\n` : '';
  const counted = block.replace(/^(?=\.end_)/m, count).replace(/\t\.amdhsa_reserve_xnack_mask 0\n/, '');
  if (!/^gfx[89]/.test(target)) return counted;
  return counted
    .replace(/\t\.amdhsa_reserve_\w+ 0\n/g, '')
    .replace(/(?<=next_free_sgpr )\d+/, (all) => `${Math.min(Number(all) - RESERVED_SGPRS, ADDRESSABLE_SGPRS)}`);
}

import { File } from '../program.js';

const FILE_SIZE = 2048;
const SPECIAL: Readonly<Record<string, number>> = { vcc: 0, m0: 1 };

export const VCC = File.special + SPECIAL.vcc;

const REGISTER = /(?<![\w.$:])(?:(acc|[vsa])(?:(\d+)|\[\s*(\d+)\s*(?::\s*(\d+)\s*)?\])|(vcc|m0)(?:_lo|_hi)?)(?![\w$])/g;

/** The 32-bit registers that some text names. */
export function registersIn(text: string): number[] {
  const registers: number[] = [];
  for (const [, file, single, from = single, to = from, special] of text.toLowerCase().matchAll(REGISTER)) {
    if (special) registers.push(File.special + SPECIAL[special]);
    const base = File[file?.[0] as 'v' | 'a' | 's'];
    for (let number = Number(from); number <= Math.min(Number(to), FILE_SIZE - 1); number++)
      registers.push(base + number);
  }
  return registers;
}

const NO_RESULT =
  /^s_(cmp|bitcmp|setreg|sendmsg$)|_(store|write)|^exp|^v_cmpx|^ds_(?!read|load|b?permute|swizzle|.*rtn)/;
const READS_RESULT = /mac_|macc|_dot\d+c_|_dot2acc|^v_(swmmac|writelane|swap)|^s_(addk|mulk|cmov)/;
const TWO_RESULTS = /^v_(\w+_co_|div_scale|mad_[iu]64|(add|sub|subrev)b?c?_u32\b.*\bvcc)/;

/** What one instruction, or one half of a dual one, reads and writes. */
export function effectsOf(mnemonic: string, operands: string): { reads: number[]; writes: number[] } {
  const parts = operands.split(',');
  const writesNothing = NO_RESULT.test(mnemonic) && !/^v_(accvgpr_write|writelane)/.test(mnemonic);
  const results = writesNothing ? 0 : TWO_RESULTS.test(`${mnemonic} ${parts[1]}`) ? 2 : 1;
  const writes = registersIn(parts.slice(0, results).join());
  const reads = registersIn(parts.slice(results).join());
  if (READS_RESULT.test(mnemonic)) reads.push(...writes);
  if (mnemonic === 'v_dual_cndmask_b32' || mnemonic.startsWith('v_div_fmas')) reads.push(VCC);
  return { reads, writes };
}

import type { Llvm } from '@ms/llvm';
import { FOLLOWS_22 } from '../tables/choose.js';
import { note } from '../warnings.js';

const found = new Map<string, Promise<Llvm>>();

/** Looks for LLVM once, for as long as the environment stays the same. */
export async function installedLlvm(): Promise<Llvm> {
  const key = `${process.env.MS_LLVM_BIN} ${process.env.PATH}`;
  const search = found.get(key) ?? import('@ms/llvm').then(({ findLlvm }) => findLlvm());
  found.set(key, search);
  const llvm = await search;
  // The MIR of an earlier release shows where it is from, and gets its note when it is read.
  if (Number.parseInt(llvm.version, 10) > 22) note(`this is LLVM ${llvm.version}; ${FOLLOWS_22}`);
  return llvm;
}

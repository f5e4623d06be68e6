import { closeSync, openSync, readSync, statSync } from 'node:fs';

/** Read as Latin-1: bitcode, bare or in a wrapper; or, after any comments, what a line of IR starts with. */
const IR_START =
  /^(?:BC\xc0\xde|\xde\xc0\cW\v|(?:\xef\xbb\xbf)?(?:\s|;.*\n)*(?:(?:source_filename|target|define|declare|attributes|module)\s|[@%$!]\S+ *=))/;
const HEAD_BYTES = 2 ** 16;

function headOf(path: string): string {
  // A pipe can be read only once.
  if (!statSync(path).isFile()) return '';
  const head = Buffer.alloc(HEAD_BYTES);
  const file = openSync(path, 'r');
  try {
    return head.toString('latin1', 0, readSync(file, head));
  } finally {
    closeSync(file);
  }
}

/** Whether a file holds LLVM IR or bitcode, by its ending or else by its content. */
export function isIr(path: string): boolean {
  if (/\.(ll|llir|bc)$/i.test(path)) return true;
  if (path.endsWith('.mir')) return false;
  try {
    return IR_START.test(headOf(path));
  } catch {
    // Whoever reads the file reports that.
    return false;
  }
}

import { getSystemErrorMap } from 'node:util';

/** A file that cannot be used. */
export class InputError extends Error {
  override name = 'InputError';
}

/** The system's words for a failed file operation, without the call and path that Node adds. */
export function causeOf(error: unknown): string {
  const { code, errno, message } = error as NodeJS.ErrnoException;
  if (code === 'EISDIR') return 'it is a folder';
  return getSystemErrorMap().get(errno ?? 0)?.[1] ?? message ?? String(error);
}

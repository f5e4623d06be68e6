import { failureOf } from '@ms/driver/internal/errors';
import type { Warning } from '@ms/driver/internal/warnings';

export { causeOf, InputError, UsageError } from '@ms/driver/internal/errors';
export { warn } from '@ms/driver/internal/warnings';

/** Prints the message, and sets the exit status: 2 for a wrong command line, and 1 for anything else. */
export function reportError(error: unknown): void {
  const { message, code } = failureOf(error);
  process.stderr.write(`ms: error: ${message}\n`);
  process.exitCode = Math.max(Number(process.exitCode ?? 0), code === 'usage' ? 2 : 1);
}

export const formatWarning = ({ level, message }: Warning): string =>
  level === 'llc' ? message : `ms: ${level}: ${message}\n`;

export const printWarning = (warning: Warning): void => void process.stderr.write(formatWarning(warning));

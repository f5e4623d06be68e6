/** `needs-assembler`: the text is valid, but only an assembler can tell what it stands for. */
export type AssemblyErrorCode = 'invalid' | 'not-assembly' | 'no-processor' | 'needs-assembler';

/** Assembly that cannot be read. The message starts with the file and, where there is one, the line. */
export class AssemblyError extends Error {
  override name = 'AssemblyError';

  constructor(
    message: string,
    readonly code: AssemblyErrorCode = 'invalid',
  ) {
    super(message);
  }
}

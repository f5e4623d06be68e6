/** LLVM is missing or unusable, or one of its programs failed. The message is meant for the user. */
export class LlvmError extends Error {
  override readonly name = 'LlvmError';

  constructor(
    message: string,
    readonly code: 'input' | 'timeout' = 'input',
  ) {
    super(message);
  }
}

/** A processor that is not known, or a machine model with a mistake in it. The message is meant for users. */
export class ModelError extends Error {
  override readonly name = 'ModelError';
}

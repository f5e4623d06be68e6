/** Where in the input something is. */
export interface Place {
  readonly file?: string | undefined;
  /** From 1. */
  readonly line?: number | undefined;
}

/** Bad input. The message is `file:line: reason`. Recognise it by `name`: a plug-in may bring its own copy. */
export class MirError extends Error {
  override readonly name = 'MirError';
  readonly reason: string;
  readonly file: string | undefined;
  readonly line: number | undefined;

  constructor(reason: string, { file, line }: Place = {}) {
    const place = [file, line].filter((part) => part !== undefined).join(':');
    super(place ? `${place}: ${reason}` : reason);
    this.reason = reason;
    this.file = file;
    this.line = line;
  }
}

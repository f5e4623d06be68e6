import { createReadStream } from 'node:fs';
import { text } from 'node:stream/consumers';
import { causeOf, InputError } from '../errors.js';
import type { Source } from '../input.js';

export async function readText(path: string): Promise<Source> {
  const file = path === '-' ? '<stdin>' : path;
  try {
    return { file, text: await text(path === '-' ? process.stdin : createReadStream(path)) };
  } catch (error) {
    throw new InputError(`cannot read ${file}: ${causeOf(error)}`);
  }
}

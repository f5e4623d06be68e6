import { unescapeString } from '../text/chars.js';
import type { IrType } from './layout.js';
import { nameOf, type Tokens } from './tokens.js';
import type { Promises } from './values.js';

export interface Parameter {
  readonly name: string;
  readonly type: IrType;
  readonly promises: Promises;
}

/** What follows `define` or `declare`. */
export interface Signature {
  readonly callingConvention: string;
  readonly result: Promises;
  readonly parameters: readonly Parameter[];
  /** The tokens between the parameters and the body. */
  readonly trailer: readonly string[];
}

const CALLING_CONVENTION = /^(?:\w*cc\d*|(?:amdgpu|aarch64|ptx|spir)_\w+)$/;
/** Words after the parameters that are not attributes, and whose operand follows them. */
const HEADER_CLAUSES = new Set(['align', 'section', 'partition', 'gc']);

export function readSignature(tokens: Tokens): Signature {
  tokens.next();
  while (tokens.peek()[0] === '!') tokens.index += 2;
  const result: Promises = {};
  tokens.resultAttributes(result);
  const callingConvention = tokens.list.slice(0, tokens.index).find((token) => CALLING_CONVENTION.test(token)) ?? 'ccc';
  while (tokens.next()[0] !== '@');
  tokens.expect('(');

  const parameters: Parameter[] = [];
  let nextNumber = 0;
  while (!tokens.accept(')')) {
    if (tokens.accept('...')) continue;
    const type = tokens.type();
    const promises: Promises = {};
    tokens.parameterAttributes(promises);
    const name = tokens.peek()[0] === '%' ? nameOf(tokens.next()) : String(nextNumber);
    if (/^\d+$/.test(name)) nextNumber = Number(name) + 1;
    parameters.push({ name, type, promises });
    tokens.accept(',');
  }
  const body = tokens.list.indexOf('{', tokens.index);
  return {
    callingConvention,
    result,
    parameters,
    trailer: tokens.list.slice(tokens.index, body < 0 ? undefined : body),
  };
}

/** Adds the attributes among `tokens` to `attributes`. An attribute's value is what follows `=` or stands in `()`. */
export function addAttributes(tokens: readonly string[], attributes: Map<string, string>): void {
  const unquote = (token = '') => (token[0] === '"' ? unescapeString(token.slice(1, -1)) : token);
  for (let index = 0; index < tokens.length; index++) {
    const token = tokens[index];
    if (token === 'personality' || token === 'prefix' || token === 'prologue') return;
    if (HEADER_CLAUSES.has(token)) index++;
    else if (tokens[index + 1] === '=') {
      attributes.set(unquote(token), unquote(tokens[index + 2]));
      index += 2;
    } else if (tokens[index + 1] === '(') {
      const close = tokens.indexOf(')', index);
      if (close < 0) return;
      attributes.set(token, tokens.slice(index + 2, close).join(''));
      index = close;
    } else if (/^["a-z]/.test(token) && !token.endsWith('unnamed_addr')) attributes.set(unquote(token), '');
  }
}

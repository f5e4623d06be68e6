// A clang build prints no assembly that could be checked, so the plug-in sends each GPU function's final code.
import { type Answer, encodeEdits, type FinalRequest } from '@ms/llvm/internal';
import { makeSafe } from '../build/safety.js';
import type { Context } from '../call.js';

export async function finish({ name, cpu, features, assembly }: FinalRequest, { signal }: Context): Promise<Answer> {
  const symbol = name.replace(/\W|^\d/g, '_');
  const head = [`.type ${symbol},@function`, `${symbol}:`];
  const body = assembly.split('\n').slice(0, -1);
  // Code that cannot be reached may leave the last block without an end.
  const text = [...head, ...body, 's_endpgm\n'].join('\n');
  const { edits, remarks, unjudged } = await makeSafe(text, { file: "clang's code", cpu, features }, { signal });
  const inBody = edits
    .map((edit) => ({ ...edit, line: edit.line - head.length }))
    .filter(({ line }) => line <= body.length);
  // Nobody sees the text that the lines are counted in.
  const [note, warning] = ['note', 'warning'].map((wanted) =>
    remarks.find(({ level }) => level === wanted)?.message.replace(/ on line \d+/g, ''),
  );
  // The plug-in shows a warning once, so what holds for every function goes without a name.
  const ofProcessor = unjudged.find(({ message }) => message.endsWith(cpu));
  const warn = ofProcessor ? `clang's code is not known to be safe: ${ofProcessor.message}` : warning;
  return { edits: encodeEdits(inBody), print: note && `ms: note: ${note}\n`, warn };
}

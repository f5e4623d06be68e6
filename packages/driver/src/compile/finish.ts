// A clang build prints no assembly that could be checked, so the plug-in sends each GPU function's final code.
import { type Answer, encodeEdits, type FinalRequest } from '@ms/llvm/internal';
import { makeSafe } from '../build/safety.js';

export async function finish({ name, cpu, features, assembly }: FinalRequest): Promise<Answer> {
  const { edits, remarks } = await makeSafe(assembly, { file: "clang's code", cpu, features });
  const lines = (level: string): string[] => remarks.flatMap((it) => (it.level === level ? it.message : []));
  return {
    edits: encodeEdits(edits),
    print: lines('note').map((line) => `ms: note: ${line}\n`).join('') || undefined,
    warn: lines('warning')[0],
  };
}

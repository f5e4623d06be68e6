import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { onTestFinished } from 'vitest';

export const example = (name) => fileURLToPath(new URL(`../../../examples/${name}`, import.meta.url));

/** A folder outside the checkout that holds these files, and goes when the test ends. */
export function scratch(files = {}) {
  const folder = mkdtempSync(join(tmpdir(), 'ms-test-'));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  for (const [name, contents] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), contents);
  }
  return folder;
}

/** Loads, each of which is stored at once. Any order that starts them sooner is faster, and takes more registers. */
export function copies(name, count) {
  const pairs = Array.from({ length: count }, (_, at) => [
    `%${at + 1}:vgpr_32 = GLOBAL_LOAD_DWORD %0, ${4 * at}, 0, implicit $exec :: (dereferenceable invariant load (s32), addrspace 1)`,
    `GLOBAL_STORE_DWORD %0, %${at + 1}, ${4 * at + 64}, 0, implicit $exec :: (store (s32), addrspace 1)`,
  ]);
  const body = ['liveins: $vgpr0_vgpr1', '%0:vreg_64 = COPY $vgpr0_vgpr1', ...pairs.flat(), 'S_ENDPGM 0'];
  const head = `# RUN: llc -mtriple=amdgcn -mcpu=gfx900\n---\nname: ${name}\ntracksRegLiveness: true\nbody: |\n  bb.0:\n`;
  return `${head}${body.map((line) => `    ${line}\n`).join('')}...\n`;
}

import { expect, test } from 'vitest';
import { assemble } from '../src/assemble.js';
import { findLlvm } from '../src/index.js';

test('a byte order mark changes nothing in the object', async () => {
  const llvm = await findLlvm();
  const objectOf = (text) => assemble(llvm, text, { triple: 'amdgcn-amd-amdhsa', cpu: 'gfx942' });
  expect(await objectOf('\ufeffs_endpgm\n')).toEqual(await objectOf('s_endpgm\n'));
});

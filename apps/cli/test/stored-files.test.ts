import { parseRecord } from '@ms/driver/internal/batch/records';
import { parseSaved } from '@ms/driver/internal/build/saved';
import fc from 'fast-check';
import { expect, test } from 'vitest';

const RECORD =
  '{"version":1,"file":"a.mir","strategy":"default","function":"a","metrics":{"waves":8},"options":{"seed":1}}';
const SAVED = `{"format":"ms-schedule","version":1,"llvm":"22.1.8","cpu":"gfx90a","functions":[
  {"name":"g","fingerprint":"b","preRa":{"fingerprint":"b","rematerialized":[0],"order":[1,0,2]}}]}`;
const TOKENS = ['', 'null', '-1', '2', '0.5', '1e999', '[]', '{}', '"x"', '"error"', '"__proto__"', ',', '}'];

test.each([
  ['batch record', RECORD, (text) => parseRecord(text, 'stored:1')],
  ['saved schedule', SAVED, (text) => parseSaved('stored', text)],
])('a damaged %s is read, or refused by name', (_, original, read) => {
  const tokens = original.match(/"[^"]*"|\d+|\S/g);
  const outcomes = new Set();
  const damaged = fc.property(fc.nat(tokens.length - 1), fc.constantFrom(...TOKENS), (at, token) => {
    try {
      read(tokens.with(at, token).join(''));
      outcomes.add('read');
    } catch (error) {
      expect(error).toMatchObject({ name: 'InputError', message: expect.stringMatching(/^stored[: ]/) });
      outcomes.add('refused');
    }
  });
  fc.assert(damaged, { seed: 1, numRuns: 500 });
  expect(outcomes.size).toBe(2);
});

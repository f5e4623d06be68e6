import { describe, expect, test } from 'vitest';
import { ownKernels } from '../kernels.js';
import { readListings } from '../listing.js';
import { scheduleOurs } from '../ours.js';
import { outcomes, readRecordings } from '../recorded.js';
import { settingNamed } from '../setting.js';
import { checkFailure } from '../validity.js';

const recordings = readRecordings();

/** llc drops a `killed` that stays true, from an instruction that it moved along the way. */
const OTHER_KILL_FLAGS = ['lds-fma ilpmax'];

test('every kernel of our own is recorded', () => {
  const names = (kernels) => kernels.map(({ name }) => name).sort();
  expect(names(recordings), 'run: npm run -s x -- tsx tooling/parity/main.ts record').toEqual(names(ownKernels()));
});

describe.each(recordings)('$name on $cpu', (recording) => {
  test.each(Object.keys(recording.answers))('%s schedules as llc does, and legally', async (strategy) => {
    const setting = settingNamed(strategy);
    const input = recording.inputs[setting.phase];
    const output = await scheduleOurs(input, recording, setting);
    const skipsFlags = OTHER_KILL_FLAGS.includes(`${recording.name} ${strategy}`);
    const answers = recording.answers[strategy].map(({ text, ...order }) =>
      text && !skipsFlags ? { text, ...order } : order,
    );
    expect(outcomes(input, readListings(output))).toMatchObject(answers);
    expect(await checkFailure(input, output, recording)).toBeUndefined();
  });
});

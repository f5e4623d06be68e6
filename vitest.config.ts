import { defineConfig } from 'vitest/config';
import { BaseSequencer, type TestSpecification } from 'vitest/node';

const named = (pattern: string): string[] => [`{packages,apps}/*/test/**/${pattern}`, `tooling/**/test/**/${pattern}`];

/** Files share a process, and so its loaded tables and compiled code. None may leave global state changed. */
const runningFor = (seconds: number) => ({ isolate: false, testTimeout: 1000 * seconds, hookTimeout: 1000 * seconds });

/** A fresh clone knows no durations, so it starts the largest files first. These are small and slow, and would end the run on one core. */
const SLOW = /\/(examples|install|nodes|last-phase|saved-folder)\.system\.test\.ts$/;

class SlowFirst extends BaseSequencer {
  override async sort(files: TestSpecification[]): Promise<TestSpecification[]> {
    const rank = ({ moduleId }: TestSpecification): number => Number(!SLOW.test(moduleId));
    return (await super.sort(files)).sort((a, b) => rank(a) - rank(b));
  }
}

// Vite needs a later Node than `ms` does. This runs the tests, and the commands that they start, on another one.
if (process.env.MS_TEST_NODE) process.execPath = process.env.MS_TEST_NODE;

export default defineConfig({
  test: {
    // The default leaves a core idle, which on two cores is half the machine.
    maxWorkers: '100%',
    sequence: { sequencer: SlowFirst },
    projects: [
      {
        test: {
          name: 'unit',
          include: named('*.test.ts'),
          exclude: ['**/node_modules/**', '**/*.system.test.ts'],
          ...runningFor(120),
        },
      },
      // These need LLVM 22, Chromium or a package registry.
      { test: { name: 'system', include: named('*.system.test.ts'), ...runningFor(600) } },
    ],
  },
});

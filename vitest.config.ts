import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['{packages,apps}/*/test/**/*.test.ts', 'tooling/**/test/**/*.test.ts'],
    testTimeout: 120_000,
  },
});

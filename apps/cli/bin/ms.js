#!/usr/bin/env node
import { createRequire } from 'node:module';

// To import this module would load Node's streams as well.
const { existsSync } = createRequire(import.meta.url)('node:fs');
const main = new URL('../dist/lib/main.js', import.meta.url);
if (existsSync(main)) {
  await import(main.href);
} else {
  console.error(
    'ms: error: ms has not been built. In a clone, run `npm run -s ms -- --help`; ' +
      'if it was installed from git, install it again without --ignore-scripts.',
  );
  process.exitCode = 1;
}

import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

const here = fileURLToPath(new URL('.', import.meta.url));

/** The command's bundle has an entry for each package beside every chunk. */
export const BUNDLE = existsSync(join(here, 'ms-driver.js'));

/** By name, the entry of each of our packages that this program runs with. */
export function ownPackages(): Record<string, string> {
  if (BUNDLE) {
    const entries = readdirSync(here).filter((name) => /^ms-[a-z-]+\.js$/.test(name));
    return Object.fromEntries(entries.sort().map((name) => [`@ms/${name.slice(3, -3)}`, join(here, name)]));
  }
  const { name, dependencies } = JSON.parse(readFileSync(join(here, '../../package.json'), 'utf8'));
  const ours = [name, ...Object.keys(dependencies)].filter((each) => each.startsWith('@ms/'));
  return Object.fromEntries(ours.map((each) => [each, createRequire(import.meta.url).resolve(each)]));
}

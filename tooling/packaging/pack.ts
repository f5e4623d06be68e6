// Packs every package, the CLI, the strategy template and ms_triton into one folder, from which each installs with no registry having it.
import { execFileSync } from 'node:child_process';
import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { Command } from 'commander';

interface Manifest {
  readonly name: string;
  readonly version: string;
  readonly dependencies?: Record<string, string>;
  readonly devDependencies?: Record<string, string>;
}

const root = fileURLToPath(new URL('../..', import.meta.url));
const TEMPLATE = 'strategy-template';

const command = new Command('npm run pack --')
  .argument('[folder]', 'one that is new or empty', 'packed')
  .option('--no-wheel', "leave out ms_triton, which takes Python's pip to build")
  .parse();
const folder = resolve(process.env.INIT_CWD ?? '.', command.processedArgs[0]);
if (existsSync(folder) && readdirSync(folder).length > 0) command.error(`${folder} is not empty`);

const manifestIn = (place: string): Manifest => JSON.parse(readFileSync(join(root, place, 'package.json'), 'utf8'));
const manifests = [...readdirSync(join(root, 'packages')).map((name) => `packages/${name}`), 'apps/cli'].map(
  manifestIn,
);
const tarballs = Object.fromEntries(
  manifests.map(({ name, version }) => [name, `${name.slice(1).replace('/', '-')}-${version}.tgz`]),
);

function run(program: string, ...args: string[]): void {
  try {
    execFileSync(program, args, {
      cwd: root,
      env: { ...process.env, MS_TARBALLS: JSON.stringify(tarballs) },
      stdio: ['ignore', 'pipe', 'inherit'],
    });
  } catch (error) {
    const { stdout = '', message } = error as Error & { stdout?: Buffer };
    command.error(`${stdout ?? ''}${message}${program === 'python3' ? '\nGive --no-wheel to pack the rest.' : ''}`);
  }
}

/** It carries its own tarballs, so that it can be copied anywhere. */
function packTemplate(): void {
  const [from, to] = [join(root, 'examples', TEMPLATE), join(folder, TEMPLATE)];
  cpSync(from, to, { recursive: true, filter: (path) => !/\/(node_modules|dist)$/.test(path) });
  const manifest = manifestIn(`examples/${TEMPLATE}`);
  const devDependencies = { ...manifest.devDependencies };
  const needed = new Set(Object.keys(devDependencies).filter((name) => name in tarballs));
  for (const name of needed) if (name in devDependencies) devDependencies[name] = `file:vendor/${tarballs[name]}`;
  for (const name of needed) {
    cpSync(join(folder, tarballs[name]), join(to, 'vendor', tarballs[name]));
    const { dependencies = {} } = name === '@ms/cli' ? {} : (manifests.find((it) => it.name === name) ?? {});
    for (const sibling of Object.keys(dependencies)) if (sibling in tarballs) needed.add(sibling);
  }
  writeFileSync(join(to, 'package.json'), `${JSON.stringify({ ...manifest, devDependencies }, undefined, 2)}\n`);
}

// The wheel comes first, so that a missing pip leaves nothing half packed.
if (command.opts().wheel)
  run('python3', '-m', 'pip', 'wheel', '--quiet', '--no-deps', '--wheel-dir', folder, './apps/triton');
mkdirSync(folder, { recursive: true });
run('turbo', 'run', 'build');
run(
  'pnpm',
  '--recursive',
  ...manifests.flatMap(({ name }) => ['--filter', name]),
  'pack',
  '--pack-destination',
  folder,
);
packTemplate();
console.log([`${folder} has:`, ...readdirSync(folder)].join('\n  '));

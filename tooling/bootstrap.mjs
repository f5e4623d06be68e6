// Takes a fresh clone to a working one with nothing but Node, and skips each step that is up to date.
//
//   bootstrap.mjs ms ARGS...       runs the CLI
//   bootstrap.mjs exec PROGRAM...  runs a development tool, with pnpm on its PATH
//   bootstrap.mjs prepare          builds the CLI for `npm install git+…`
//
// This is JavaScript because it runs before any compiler is installed.
import { spawnSync } from 'node:child_process';
import { readFileSync, statSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { fileURLToPath } from 'node:url';

const root = fileURLToPath(new URL('..', import.meta.url));
const tools = join(root, '.tools');
const PATH = [join(root, 'node_modules/.bin'), join(tools, 'node_modules/.bin'), process.env.PATH].join(delimiter);
const env = { ...process.env, PATH, TURBO_TELEMETRY_DISABLED: '1' };

function run(program, args, options) {
  const { status, error } = spawnSync(program, args, { cwd: root, env, stdio: 'inherit', ...options });
  if (error) console.error(`cannot run ${program}: ${error.message}`);
  if (status !== 0) process.exit(status ?? 1);
}

/** Standard input and output belong to the command that was asked for. */
const quietly = { stdio: ['ignore', 2, 2] };

const modified = (path) => statSync(join(root, path), { throwIfNoEntry: false })?.mtimeMs ?? 0;

function installPnpm() {
  const { packageManager } = JSON.parse(readFileSync(join(root, 'package.json'), 'utf8'));
  const found = spawnSync('pnpm', ['--version'], { cwd: root, env, encoding: 'utf8' }).stdout?.trim();
  if (`pnpm@${found}` === packageManager) return;
  const flags = ['--global=false', '--no-save', '--no-audit', '--no-fund', '--loglevel=error'];
  run('npm', ['install', '--prefix', tools, ...flags, packageManager], quietly);
}

function installDependencies() {
  // pnpm rewrites this file at the end of every install.
  if (modified('node_modules/.pnpm-workspace-state-v1.json') >= modified('pnpm-lock.yaml')) return;
  installPnpm();
  // CI=true: replace a node_modules that npm laid out, without asking.
  run('pnpm', ['install', '--frozen-lockfile', '--ignore-scripts'], { ...quietly, env: { ...env, CI: 'true' } });
}

async function bundleCli(options) {
  const { bundle } = await import('../apps/cli/bundle.mjs');
  await bundle(options);
}

const [mode, ...args] = process.argv.slice(2);
if (mode === 'ms') {
  installDependencies();
  await bundleCli();
  // npm has moved to the root, but the user's paths start from where they typed the command.
  if (process.env.npm_lifecycle_event === 'ms') process.chdir(process.env.INIT_CWD ?? '.');
  process.argv.splice(2, 1);
  await import('../apps/cli/bin/ms.js');
} else if (mode === 'exec') {
  installDependencies();
  installPnpm();
  run(args[0], args.slice(1));
} else if (mode === 'prepare') {
  // `pnpm install` runs this too, and wants nothing built.
  if (!process.env.npm_config_user_agent?.startsWith('pnpm')) {
    installDependencies();
    await bundleCli({ clean: true });
  }
} else {
  console.error('usage: bootstrap.mjs ms ARGS... | exec PROGRAM ARGS... | prepare');
  process.exit(2);
}

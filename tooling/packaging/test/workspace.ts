import { spawnSync } from 'node:child_process';
import { cpSync, existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { root } from '../../../apps/cli/test/run.js';

/** A user's environment: nothing of the npm script or the test runner that started us. */
const env = Object.fromEntries(
  Object.entries(process.env).filter(([name]) => !/^(npm_(?!config_)|INIT_CWD|VITEST|NODE_PATH)/.test(name)),
);
delete env.npm_config_local_prefix;

/** Returns standard output, and throws with all that was printed if the program fails. */
export function run(cwd, program, ...args) {
  const result = spawnSync(program, args, {
    cwd,
    env: { ...env, NO_COLOR: '1' },
    encoding: 'utf8',
    maxBuffer: 2 ** 28,
  });
  if (result.status === 0) return result.stdout;
  throw new Error(`${program} ${args.join(' ')} failed:\n${result.error ?? ''}${result.stderr}${result.stdout}`);
}

export function commitAll(folder) {
  run(folder, 'git', 'add', '--all');
  const author = ['-c', 'user.name=test', '-c', 'user.email=test@example.invalid', '-c', 'commit.gpgsign=false'];
  run(folder, 'git', ...author, 'commit', '--quiet', '--allow-empty', '--message', 'Scratch');
}

/** Makes `folder` a fresh clone of the work tree, uncommitted changes included. */
export function cloneInto(folder) {
  const files = run(root, 'git', 'ls-files', '-z', '--cached', '--others', '--exclude-standard').split('\0');
  for (const file of files) if (file && existsSync(join(root, file))) cpSync(join(root, file), join(folder, file));
  run(folder, 'git', 'init', '--quiet', '--initial-branch', 'main');
  commitAll(folder);
}

/** The manifests of the published packages by name, each with its `folder`. */
export function manifestsIn(workspace) {
  const folders = ['packages', 'apps'].flatMap((group) =>
    readdirSync(join(workspace, group)).map((name) => join(group, name)),
  );
  return new Map(
    folders
      .filter((folder) => existsSync(join(workspace, folder, 'package.json')))
      .map((folder) => ({ folder, ...JSON.parse(readFileSync(join(workspace, folder, 'package.json'), 'utf8')) }))
      .filter((manifest) => !manifest.private)
      .map((manifest) => [manifest.name, manifest]),
  );
}

/** The packages of ours that a manifest declares. */
export function siblingsOf(manifest) {
  return Object.keys({ ...manifest.dependencies, ...manifest.peerDependencies }).filter((name) => /^@ms\//.test(name));
}

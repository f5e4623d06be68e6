// Runs the examples in a Markdown page. CONTRIBUTING.md says how to mark them.
import { execFileSync, spawnSync } from 'node:child_process';
import { cpSync, existsSync, mkdirSync, readdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';

const root = fileURLToPath(new URL('../..', import.meta.url));
const tool = (name: string): string => join(root, 'node_modules/.bin', name);

export interface Block {
  readonly language: string;
  /** The name that `file=` gives it. */
  readonly file: string | undefined;
  readonly text: string;
  readonly line: number;
}

/** Every page of the manual, from the repository's root. */
export function pages(): string[] {
  const within = (folder: string): string[] =>
    existsSync(join(root, folder)) ? readdirSync(join(root, folder)).map((name) => join(folder, name)) : [];
  const readmes = [...within('packages'), ...within('apps')].map((folder) => join(folder, 'README.md'));
  return ['README.md', 'CONTRIBUTING.md', ...within('docs'), ...readmes].filter(
    (path) => path.endsWith('.md') && existsSync(join(root, path)),
  );
}

/** The fenced blocks that are not marked `fragment`. */
export function blocksOf(markdown: string): Block[] {
  return [...markdown.matchAll(/^```(\w*)(.*)\n([\s\S]*?)^```$/gm)]
    .filter(([, , marks]) => !/\bfragment\b/.test(marks))
    .map(({ 1: language, 2: marks, 3: text, index }) => ({
      language,
      file: /\bfile=(\S+)/.exec(marks)?.[1],
      text,
      line: markdown.slice(0, index).split('\n').length,
    }));
}

/** Each command that can be run anywhere, with the lines that the page shows it printing. */
function commandsOf({ language, text }: Block): { command: string; shown: string[] }[] {
  const joined = text.replace(/\\\n/g, ' ');
  const pieces = language === 'console' ? joined.split(/^\$ /m) : language === 'sh' ? joined.split('\n') : [];
  return pieces
    .map((piece) => piece.split('\n'))
    .map(([command, ...shown]) => ({ command: command.replaceAll('npm run -s ms -- ', 'ms '), shown }))
    .filter(({ command }) => /^(ms|llc-22|clang-22|make|mkdir|python) /.test(command));
}

/** Has `python` be one with Triton, and keeps what it installs and compiles in the folder. */
function pythonIn(folder: string): NodeJS.ProcessEnv {
  cpSync(join(root, 'apps/triton'), join(folder, 'apps/triton'), { recursive: true, dereference: true });
  const bin = execFileSync(join(root, 'tooling/python-env'), { encoding: 'utf8' }).trim();
  const own = join(folder, 'venv');
  execFileSync(join(bin, 'python'), ['-m', 'venv', '--system-site-packages', '--without-pip', own]);
  const PATH = [join(own, 'bin'), process.env.PATH].join(delimiter);
  return { PATH, TRITON_CACHE_DIR: join(folder, 'triton-cache') };
}

function run(where: string, program: string, args: string[], cwd: string, more: NodeJS.ProcessEnv = {}): string {
  const PATH = [join(cwd, 'node_modules/.bin'), more.PATH ?? process.env.PATH].join(delimiter);
  const env = { ...process.env, ...more, PATH, NO_COLOR: '1' };
  const { status, stdout, stderr } = spawnSync(program, args, { cwd, env, encoding: 'utf8', maxBuffer: 2 ** 28 });
  if (status !== 0) throw new Error(`${where} exited with ${status}:\n${stderr}${stdout.slice(-4000)}`);
  return stdout + stderr;
}

/** Gives a folder the inputs that examples may name. */
export function addSampleInputs(folder: string): void {
  const filter = (path: string): boolean => !path.endsWith('node_modules');
  cpSync(join(root, 'examples'), join(folder, 'examples'), { recursive: true, filter });
  for (const extension of ['mir', 'll']) {
    cpSync(join(root, `examples/gemm.${extension}`), join(folder, `kernel.${extension}`));
  }
}

/**
 * Lets a folder use the workspace's packages and its `ms`. The packages are mapped and not linked, so that plug-ins get
 * the CLI's bundled copy, and don't have every source transpiled for each command.
 */
export function linkWorkspace(folder: string): void {
  const paths = { '@ms/*': [join(root, 'packages/*/src/index.ts')] };
  writeFileSync(join(folder, 'package.json'), '{ "type": "module" }');
  // The sources reach the types of their dependencies, which a published package's own types do not.
  writeFileSync(join(folder, 'tsconfig.json'), JSON.stringify({ compilerOptions: { paths, skipLibCheck: true } }));
  writeFileSync(join(folder, 'vitest.config.js'), 'export default { resolve: { tsconfigPaths: true } };');
  const links = [
    ...['vitest', 'fast-check'].map((name) => [`node_modules/${name}`, name]),
    ['apps/cli/bin/ms.js', '.bin/ms'],
  ];
  for (const [target, name] of links) {
    const link = join(folder, 'node_modules', name);
    mkdirSync(dirname(link), { recursive: true });
    symlinkSync(join(root, target), link);
  }
}

function typeCheck(page: string, files: string[], folder: string): void {
  const compilerOptions = {
    strict: true,
    noEmit: true,
    module: 'NodeNext',
    target: 'ES2023',
    allowImportingTsExtensions: true,
    types: ['node'],
    typeRoots: [join(root, 'node_modules/@types')],
  };
  const base = existsSync(join(folder, 'tsconfig.json')) ? './tsconfig.json' : undefined;
  writeFileSync(join(folder, 'check.json'), JSON.stringify({ extends: base, compilerOptions, files }));
  run(`${page}: the type checker`, tool('tsc'), ['--project', 'check.json'], folder);
}

function checkShown(where: string, shown: readonly string[], output: string): void {
  const squeezed = (text: string): string => text.replace(/[ \t]+/g, ' ');
  for (const line of shown) {
    const parts = squeezed(line.trim()).split('…');
    const pattern = parts.map((part) => part.trim().replace(/[\\^$.*+?()[\]{}|]/g, '\\$&')).join('.*');
    if (line.trim() && !new RegExp(`^ ?${pattern} ?$`, 'm').test(squeezed(output))) {
      throw new Error(`${where} did not print\n${line}\nbut\n${output.slice(0, 4000)}`);
    }
  }
}

/** Runs the blocks in order in `folder`, then type-checks the TypeScript ones. Throws at the first that fails. */
export function runBlocks(page: string, blocks: readonly Block[], folder: string): void {
  const programs: string[] = [];
  for (const block of blocks) {
    const where = `${page}:${block.line}`;
    const isTest = block.text.includes("from 'vitest'");
    const file = block.file ?? (block.language === 'ts' ? `line-${block.line}${isTest ? '.test' : ''}.ts` : undefined);
    if (file !== undefined) {
      mkdirSync(dirname(join(folder, file)), { recursive: true });
      writeFileSync(join(folder, file), block.text);
      if (block.language !== 'ts') continue;
      programs.push(file);
      if (isTest) run(where, tool('vitest'), ['run', '--exclude', 'examples', file], folder);
      else run(where, tool('tsx'), [file], folder);
    }
    for (const { command, shown } of commandsOf(block)) {
      const named = `${where}: ${command}`;
      const env = command.startsWith('python ') ? pythonIn(folder) : {};
      checkShown(named, shown, run(named, 'bash', ['-o', 'pipefail', '-c', command], folder, env));
    }
  }
  if (programs.length > 0) typeCheck(page, programs, folder);
}

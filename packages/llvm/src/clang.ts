// Puts the bridge into a build that clang drives.
import { createHash } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { mkdir, symlink } from 'node:fs/promises';
import { basename, join, resolve } from 'node:path';
import { bridgePlugin } from './bridge.js';
import { cacheDirectory, privateDirectory, replaceFile } from './files.js';
import type { Llvm } from './install.js';
import type { Phase } from './llc.js';

/** What native/settings.h reads. */
export interface BuildSettings {
  readonly phases: readonly Phase[];
  /** A compile with no scheduler to replace fails, where it would get a warning. */
  readonly isStrict?: boolean;
  /** LLVM's verifier runs around its scheduler. */
  readonly isVerified?: boolean;
  /** The answers may depend on the compile's environment, so each has a server of its own. */
  readonly readsEnvironment?: boolean;
  /** The schedules are saved ones, so each module is asked for the options that they were tuned with. */
  readonly isSaved?: boolean;
  /** Also gives flags for the host's linker, which must then be lld. */
  readonly coversLto?: boolean;
}

/** A path that no shell, build system or `-Wl,` will split. */
const PLAIN_PATH = /^[\w./+-]+$/;

const digest = (text: string): string => createHash('sha256').update(text).digest('hex').slice(0, 16);

/** Another name for a folder, whose path is sure to be plain. */
async function plainAlias(folder: string): Promise<string> {
  const alias = join(privateDirectory(), digest(folder));
  await replaceFile(alias, (partial) => symlink(folder, partial));
  return alias;
}

/**
 * The flags that make clang take its schedules from a server. The first compile to find none starts `command`, which
 * gets a listening socket as descriptor 3, and answers each connection to it.
 */
export async function clangFlags(llvm: Llvm, command: readonly string[], settings: BuildSettings): Promise<string[]> {
  const { phases, isStrict, isVerified, readsEnvironment, isSaved, coversLto } = settings;
  const switches = {
    strict: isStrict,
    verify: isVerified,
    environment: readsEnvironment,
    saved: isSaved,
    lto: coversLto,
  };
  const words = [...phases, ...Object.entries(switches).flatMap(([word, isOn]) => (isOn ? word : []))].join();
  const script = `exec ${command.map((word) => `'${word.replaceAll("'", "'\\''")}'`).join(' ')}\n`;
  const built = resolve(await bridgePlugin(llvm));
  const folder = resolve(cacheDirectory(), 'builds', digest([script, words, basename(built)].join('\0')));
  // Nobody else can reach the socket in it.
  await mkdir(folder, { recursive: true, mode: 0o700 });
  await replaceFile(join(folder, 'serve'), (partial) => writeFileSync(partial, script));
  await replaceFile(join(folder, 'settings'), (partial) => writeFileSync(partial, words));
  await replaceFile(join(folder, 'bridge.so'), (partial) => symlink(built, partial));

  const plugin = join(PLAIN_PATH.test(folder) ? folder : await plainAlias(folder), 'bridge.so');
  return [
    // The same flags go to commands that only preprocess, assemble or link.
    '--start-no-unused-arguments',
    `-fpass-plugin=${plugin}`,
    ...['-Xoffload-linker-amdgcn-amd-amdhsa', `--load-pass-plugin=${plugin}`],
    ...(coversLto ? ['-fuse-ld=lld', `-Wl,--load-pass-plugin=${plugin}`] : []),
    '--end-no-unused-arguments',
  ];
}

// Writes the static site: the playground, and the API reference under api/. A doc comment with a broken link fails it.
//
//   npm run docs -- [FOLDER]    by default site/
import { execFileSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { Application, Comment, Converter, ReflectionKind } from 'typedoc';

const here = fileURLToPath(new URL('.', import.meta.url));
const root = join(here, '../..');
const site = resolve(process.env.INIT_CWD ?? '.', process.argv[2] ?? 'site');

execFileSync(process.execPath, [join(root, 'tooling/bootstrap.mjs'), 'ms', 'playground', '--out-dir', site], {
  stdio: 'inherit',
});

process.chdir(here);
const app = await Application.bootstrapWithPlugins({
  name: 'ms',
  entryPoints: ['../../packages/*/src/index.ts'],
  readme: 'index.md',
  plugin: ['typedoc-plugin-missing-exports'],
  internalModule: '<unexported>',
  excludeExternals: true,
  excludeInternal: true,
  disableSources: true,
  // The packages' own compiler has checked the types.
  skipErrorChecking: true,
  logLevel: 'Warn',
});

// Each entry point gets its package's name, and the package's README as its introduction.
app.converter.on(Converter.EVENT_RESOLVE_BEGIN, ({ project }) => {
  for (const module of project.getChildrenByKind(ReflectionKind.Module)) {
    const [folder] = module.name.split('/');
    // Its links lead into the repository, which the site does not have.
    const readme = readFileSync(join(root, 'packages', folder, 'README.md'), 'utf8').replace(
      /\[([^\]]+)\]\(\.[^)]*\)/g,
      '$1',
    );
    module.name = `@ms/${folder}`;
    module.comment = new Comment([{ kind: 'text', text: readme.replace(/^# .*/, '') }]);
  }
});

const project = await app.convert();
if (project) {
  app.validate(project);
  await app.generateDocs(project, join(site, 'api'));
  // TypeDoc takes a relative link for a file to copy.
  const front = join(site, 'api/index.html');
  writeFileSync(front, readFileSync(front, 'utf8').replace('The playground', '<a href="../index.html">$&</a>'));
}
if (!project || app.logger.hasErrors() || app.logger.hasWarnings()) process.exitCode = 1;
else console.log(`The playground and the reference are in ${site}.`);

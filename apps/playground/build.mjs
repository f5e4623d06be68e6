// Builds the site. Every script is a classic one and every other file comes as a script, so that it needs nothing of its host.
import { readdirSync, readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';

const here = fileURLToPath(new URL('.', import.meta.url));
const tableFolder = join(here, '../../packages/machine-model/src/data');

const TABLE_IMPORT = /\bimport\('(?:\.|\.\.\/data)\/(\w+\/[\w-]+)\.js'\)/g;

/** The engine asks the page for each table that it needs. */
const tablesOnDemand = {
  name: 'tables-on-demand',
  setup(build) {
    build.onLoad({ filter: /machine-model[\\/]src[\\/](data[\\/]modules|tables[\\/]changes)\.ts$/ }, ({ path }) => ({
      contents: readFileSync(path, 'utf8').replace(TABLE_IMPORT, "loadTable('$1')"),
      loader: 'ts',
    }));
  },
};

/** The site's files by their paths, and the files that they were made from. */
export async function buildSite() {
  const files = new Map();
  const inputs = [fileURLToPath(import.meta.url)];
  const read = (...parts) => readFileSync(inputs[inputs.push(join(...parts)) - 1], 'utf8');
  const addAsset = (name, value) => files.set(`assets/${name}.js`, `msAsset("${name}",${JSON.stringify(value)})\n`);

  const tables = readdirSync(tableFolder, { recursive: true }).flatMap(
    (path) => /^\w+[\\/][\w-]+(?=\.ts$)/.exec(path)?.[0].replace('\\', '/') ?? [],
  );
  for (const name of tables) {
    const source = read(tableFolder, `${name}.ts`);
    addAsset(`tables/${name}`, source.slice(source.indexOf('= {') + 2, source.lastIndexOf('}') + 1));
  }
  for (const { id, file, model } of JSON.parse(read(here, 'src/examples.json'))) {
    const [text, module] = [file, model].map((name) => name && read(here, '../../examples', name));
    addAsset(`examples/${id}`, { text, model: module });
  }
  for (const name of ['index.html', 'sandbox.html']) files.set(name, read(here, 'src', name));

  const { outputFiles, metafile } = await build({
    absWorkingDir: here,
    entryPoints: [
      { in: 'src/page/main.ts', out: 'playground' },
      { in: 'src/page/playground.css', out: 'playground' },
      { in: 'src/editor.ts', out: 'assets/editor' },
      { in: 'src/engine/worker.ts', out: 'engine' },
    ],
    outdir: here,
    bundle: true,
    minify: true,
    target: 'es2022',
    define: { TABLES: JSON.stringify(tables) },
    plugins: [tablesOnDemand],
    metafile: true,
    write: false,
    logLevel: 'error',
  });
  for (const { path, text } of outputFiles) {
    const name = path.slice(here.length).replace('\\', '/');
    if (name === 'engine.js') addAsset('engine', text);
    else files.set(name, text);
  }
  const sources = Object.keys(metafile.inputs).filter((path) => !/^<|node_modules/.test(path));
  return { files, inputs: [...inputs, ...sources.map((path) => resolve(here, path))] };
}

// Bundles the page's script and style into a module of strings, so that the library reads no file at run time.
import { writeFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';

export const assetsPath = fileURLToPath(new URL('../src/generated/page-assets.ts', import.meta.url));

async function bundled(name) {
  const entryPoints = [fileURLToPath(new URL(name, import.meta.url))];
  const { outputFiles } = await build({ entryPoints, bundle: true, minify: true, target: 'es2022', write: false });
  return JSON.stringify(outputFiles[0].text.trim());
}

export async function assetsSource() {
  return `// Made from page/ by \`npm run page\`. Do not edit.
export const SCRIPT: string = ${await bundled('main.ts')};
export const STYLE: string = ${await bundled('page.css')};
`;
}

if (process.argv[1] === fileURLToPath(import.meta.url)) writeFileSync(assetsPath, await assetsSource());

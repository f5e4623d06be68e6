import { existsSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect, test } from 'vitest';
import { pages } from '../examples.js';

const root = fileURLToPath(new URL('../../..', import.meta.url));
const withoutBlocks = (markdown) => markdown.replace(/^```[\s\S]*?^```$/gm, '');

/** The anchors that GitHub gives a page's headings. */
const anchorsOf = (path) =>
  [...withoutBlocks(readFileSync(path, 'utf8')).matchAll(/^#+ (.*)/gm)].map(([, heading]) =>
    heading
      .toLowerCase()
      .replace(/[^\w -]/g, '')
      .replaceAll(' ', '-'),
  );

function brokenLinks(page, markdown = readFileSync(join(root, page), 'utf8')) {
  const links = [...withoutBlocks(markdown).matchAll(/\]\((?!\w+:)([^)]+)\)/g)].map(([, link]) => link);
  return links.filter((link) => {
    const [file, anchor] = link.split('#');
    const path = join(root, file ? join(dirname(page), file) : page);
    return !existsSync(path) || (anchor !== undefined && !anchorsOf(path).includes(anchor));
  });
}

test('every relative link and anchor resolves', () => {
  const others = ['examples/kernels/README.md', 'examples/strategy-template/README.md'];
  const broken = [...pages(), ...others].flatMap((page) => brokenLinks(page).map((link) => `${page}: ${link}`));
  expect(broken).toEqual([]);
});

test('a missing file or heading is noticed', () => {
  const markdown = '[a](none.md) [b](#none) [c](README.md#none) [d](#the-manual) [e](https://llvm.org)';
  expect(brokenLinks('docs/README.md', markdown)).toEqual(['none.md', '#none', 'README.md#none']);
});

test('the index names every page', () => {
  const index = readFileSync(join(root, 'docs/README.md'), 'utf8');
  const names = pages().flatMap((page) => /^docs\/(?!README)(.*)/.exec(page)?.[1] ?? []);
  expect(names.filter((name) => !index.includes(`](${name})`))).toEqual([]);
});

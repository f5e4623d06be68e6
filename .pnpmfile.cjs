// The CLI lists our libraries as exact dependencies, so that changesets releases it whenever one of them changes.
// They are bundled into it, so its tarball must not ask for them.
function beforePacking(manifest) {
  if (manifest.name !== '@ms/cli') return process.env.MS_TARBALLS ? withSiblingsBeside(manifest) : manifest;
  const external = Object.entries(manifest.dependencies).filter(([name]) => !name.startsWith('@ms/'));
  return { ...manifest, dependencies: Object.fromEntries(external), devDependencies: {}, scripts: {} };
}

// For tooling/packaging/pack.ts. npm looks for such a file beside the tarball that asks for it.
function withSiblingsBeside(manifest) {
  const tarballs = JSON.parse(process.env.MS_TARBALLS);
  const entries = Object.entries(manifest.dependencies ?? {});
  const dependencies = entries.map(([name, range]) => [name, tarballs[name] ? `file:${tarballs[name]}` : range]);
  return { ...manifest, dependencies: Object.fromEntries(dependencies), devDependencies: {} };
}

module.exports = { hooks: { beforePacking } };

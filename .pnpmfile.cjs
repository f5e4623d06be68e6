// The CLI lists our libraries as exact dependencies, so that changesets releases it whenever one of them changes.
// They are bundled into it, so its tarball must not ask for them.
function beforePacking(manifest) {
  if (manifest.name !== '@ms/cli') return manifest;
  const external = Object.entries(manifest.dependencies).filter(([name]) => !name.startsWith('@ms/'));
  return { ...manifest, dependencies: Object.fromEntries(external), devDependencies: {}, scripts: {} };
}

module.exports = { hooks: { beforePacking } };

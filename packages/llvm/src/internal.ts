// For the other @ms packages. Unlike index.ts, this may change in any release.
export { runTool } from './install.js';
export { buildPlugin, cacheDirectory } from './native-build.js';

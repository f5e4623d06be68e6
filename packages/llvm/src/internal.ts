// For the other @ms packages. Unlike index.ts, this may change in any release.

export { clangFlags, serveCompiler } from './bridge.js';
export { runTool } from './install.js';
export { runLlcOnMir } from './llc.js';
export { buildPlugin, cacheDirectory } from './native-build.js';

// For the other @ms packages. Unlike index.ts, this may change in any release.
export { architectureOf, architectures, unknownFeatures } from './features.js';

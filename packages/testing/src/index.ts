export { type GeneratorOptions, mirFunctions } from './generate/mir-functions.js';
export { interpret, type Outcome } from './interpret.js';
export { assertLaws, type LawOptions, type LawSubject } from './laws.js';

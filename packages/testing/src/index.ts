export { type GeneratorOptions, mirFunctions } from './generate/mir-functions.js';
export { type Execution, interpret } from './interpret.js';
export { assertLaws, type LawOptions, type LawSubject } from './laws.js';

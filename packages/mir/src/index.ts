export { MirError, type Place } from './error.js';
export type { IrValue } from './ir/values.js';
export * from './model.js';
export { MAX_MIR_LENGTH, parseMir } from './parse.js';
export { printInstr, printMir } from './print.js';

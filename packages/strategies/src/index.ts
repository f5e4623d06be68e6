export { builtinStrategy, type StrategyContext, strategyNames } from './builtins.js';
export { type GcnStageRules, gcnStageHooks, type PressureCheck } from './gcn/checked-stage.js';
export { gcnMaxIlp, gcnMaxMemoryClause, gcnMaxOccupancy, gcnPostRa, gcnStages } from './gcn/strategies.js';
export { converge, postRaGeneric } from './generic.js';
export { heuristics } from './heuristics/index.js';
export { gcnIterativeIlp, gcnIterativeMaxOccupancy, gcnIterativeMinReg } from './iterative/strategies.js';
export { ilpMax, ilpMin } from './orders/ilp.js';
export { listBurr } from './orders/list-burr.js';
export { random, source } from './plain-orders.js';

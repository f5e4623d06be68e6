// For the command alone. Nothing here is promised.

export { checkKernels, repairKernels } from './kernels/check.js';
export { eachKernelFile, type KernelFile } from './kernels/index.js';
export { timeKernels } from './kernels/time.js';
export { inScratchFolder, toolsOf } from './kernels/tools.js';

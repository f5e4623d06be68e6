// What if a global load took 400 cycles?
//   ms schedule examples/gemm.mir --model examples/models/slow-loads.ts
import { defineModel } from '@ms/machine-model';

export default defineModel({
  version: 1,
  name: 'slow-loads',
  instRW: [{ instregex: 'GLOBAL_LOAD', latency: 400 }],
});

// Branches and loops that only some lanes take, as LLVM lowers them. Each has a cheap value that is read further on.
import type { BlockWriter, Dialect, Scene } from './dialect.js';

const EXEC = 'implicit $exec';
const SCC = 'implicit-def dead $scc';

export function divergentScenes(lanes: number, consume: Dialect['consume']): Scene[] {
  const [exec, bits, maskClass] = lanes === 32 ? ['$exec_lo', 'B32', 'sreg_32'] : ['$exec', 'B64', 'sreg_64'];

  function define(w: BlockWriter, regClass: string, rest: () => string): string {
    const name = w.fresh();
    w.add(() => `${name}:${regClass} = ${rest()}`);
    return name;
  }
  const compare = (w: BlockWriter, value: () => string): string =>
    define(w, maskClass, () => `V_CMP_LT_I32_e64 ${value()}, ${w.use()}, ${EXEC}`);
  const rejoin = (w: BlockWriter, saved: string): void => {
    w.startBlock('plain');
    w.add(() => `${exec} = S_OR_${bits} ${exec}, ${saved}, ${SCC}`);
  };
  /** Its own lane, or one that may be switched off. */
  function read(w: BlockWriter, value: string): void {
    const scalar = w.pick(3) > 0 ? define(w, 'sreg_32_xm0', () => `V_READLANE_B32 ${value}, 0`) : undefined;
    const stored = define(w, 'vgpr_32', () =>
      scalar ? `V_MOV_B32_e32 ${scalar}, ${EXEC}` : `V_NOT_B32_e32 ${value}, ${EXEC}`,
    );
    w.add(() => consume(w, stored));
  }

  const branch: Scene = (w) => {
    const value = define(w, 'vgpr_32', () => `V_XOR_B32_e32 1, ${w.use()}, ${EXEC}`);
    const condition = compare(w, () => w.use());
    const saved = define(w, maskClass, () => `COPY ${exec}, implicit-def ${exec}`);
    const taken = define(w, maskClass, () => `S_AND_${bits} ${saved}, ${condition}, ${SCC}`);
    const isReadInside = w.pick(3) > 0;
    w.add(() => `${exec} = S_MOV_${bits}_term ${taken}`);
    w.startBlock('plain');
    if (isReadInside) read(w, value);
    rejoin(w, saved);
    if (!isReadInside) read(w, value);
  };

  const loop: Scene = (w) => {
    const saved = define(w, maskClass, () => `COPY ${exec}`);
    const count = define(w, 'sreg_32', () => 'S_MOV_B32 0');
    const header = w.startBlock('plain');
    w.add(() => `${count}:sreg_32 = S_ADD_I32 ${count}, 1, ${SCC}`);
    const value = define(w, 'vgpr_32', () => `V_MOV_B32_e32 ${count}, ${EXEC}`);
    const leaving = compare(w, () => count);
    w.add(() => `${exec} = S_ANDN2_${bits}_term ${exec}, ${leaving}, ${SCC}\nS_CBRANCH_EXECNZ ${header}, ${EXEC}`);
    rejoin(w, saved);
    read(w, value);
  };

  return [branch, loop];
}

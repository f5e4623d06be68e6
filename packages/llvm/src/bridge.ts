import { fileURLToPath } from 'node:url';
import { LlvmError } from './error.js';
import { type Llvm, majorOf } from './install.js';
import type { Phase } from './llc.js';
import { buildPlugin } from './native-build.js';
import type { Order } from './order.js';
import type { Answer } from './protocol.js';

/**
 * Given a MIR file with one function, gives it back scheduled. Instructions may change places, also between blocks,
 * gain or lose `dead`, `killed` and `undef`, and be copied into new virtual registers for others to read. The bridge
 * does not judge whether that is legal. The file holds what the function names of its module, and no debug information.
 */
export type Scheduler = (mir: string, phase: Phase, functionName: string) => string | Promise<string>;

/** Which of LLVM's schedulers to replace. */
export interface BridgeOptions {
  /** Default: `['pre-ra']`. LLVM schedules the other phase as usual. */
  readonly phases?: readonly Phase[];
  /**
   * The scheduler of LLVM, as `-misched` names it, that an order is applied on top of before allocation. Where both
   * reach the same order, the code is that of a plain compile. Unless one is named, `default` runs for each function
   * whose order has changed, and none for the others. With `renumber` none runs.
   */
  readonly reference?: string;
  /**
   * Numbers the instructions afresh after applying an order. The allocator ranks values by their length in these
   * numbers, so its result then depends on the order alone, and not on the moves that led there as in a plain compile.
   */
  readonly renumber?: boolean;
}

/** One function's passage through the bridge, as two MIR files that LLVM printed. */
export interface AppliedSchedule {
  readonly name: string;
  readonly phase: Phase;
  readonly before: string;
  readonly after: string;
}

/** The first LLVM that lets a plug-in add passes to the code generator. */
const FIRST_WITH_HOOK = 21;

export function checkTakesBridge(llvm: Llvm): void {
  if (majorOf(llvm) < FIRST_WITH_HOOK) {
    throw new LlvmError(
      `to compile with our schedules takes LLVM ${FIRST_WITH_HOOK} or later, and ${llvm.binDir} has ${llvm.version}`,
    );
  }
}

export async function bridgePlugin(llvm: Llvm): Promise<string> {
  checkTakesBridge(llvm);
  return buildPlugin(llvm, fileURLToPath(new URL('../native/bridge.cpp', import.meta.url)));
}

/** The answer that has an order applied. */
export function orderAnswer(order: Order, phase: Phase, { renumber, reference }: BridgeOptions): Answer {
  // After allocation the order is all that a scheduler leaves behind.
  const llvm = phase === 'pre-ra' && !renumber ? (reference ?? (order.hasMoves ? 'default' : undefined)) : undefined;
  return llvm === undefined && order.isEmpty ? {} : { llvm, order: order.numbers, renumber };
}

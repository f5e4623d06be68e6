import type { Strategy } from '@ms/scheduler';

/**
 * Makes a strategy as blind to the author's waits as LLVM is, since it must give LLVM's order. A spread does not copy
 * that, so whatever is derived from the strategy respects them.
 */
export function asLlvm(strategy: Strategy): Strategy {
  return Object.defineProperty(strategy, 'ignoresWaits', { value: true, enumerable: false });
}

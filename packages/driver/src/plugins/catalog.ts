// The strategies that are known by name.
import type { Strategy } from '@ms/scheduler';
import { builtinStrategy, type StrategyContext, strategyNames } from '@ms/strategies';
import { strategySummary } from '@ms/strategies/internal';

export type StrategyFactory = (context: StrategyContext) => Strategy;

interface Entry<Factory> {
  readonly summary: string;
  load(): Promise<Factory>;
}

export const STRATEGIES = new Map<string, Entry<StrategyFactory>>(
  strategyNames.map((name) => [
    name,
    { summary: strategySummary(name) ?? '', load: async () => (context) => builtinStrategy(name, context) },
  ]),
).set('search', {
  summary: 'Searches for the most waves, then the shortest schedule; slow',
  async load() {
    const { search } = await import('@ms/search');
    return () => search();
  },
});

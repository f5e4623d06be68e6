/** Work that can run on any thread. Each takes plain data. */
export const TASKS = {
  schedule: async () => (await import('./schedule/file.js')).scheduleFile,
  trial: async () => (await import('./batch/trial.js')).tryLoading,
  measure: async () => (await import('./batch/measure-file.js')).measureFile,
  build: async () => (await import('./build/build.js')).build,
  candidate: async () => (await import('./tune/candidate.js')).buildCandidate,
  reorder: async () => (await import('./assembly/candidate.js')).buildReordered,
  strategy: async () => (await import('./assembly/strategy.js')).applyStrategy,
  finish: async () => (await import('./compile/finish.js')).finish,
  time: async () => (await import('./kernels/time.js')).timePath,
  answer: async () => (await import('./compile/answer.js')).answer,
};

export type TaskName = keyof typeof TASKS;
export type Task<Name extends TaskName> = Awaited<ReturnType<(typeof TASKS)[Name]>>;

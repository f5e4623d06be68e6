import type { Progress } from '@ms/driver';
import type { GenericFormatter, SingleBar } from 'cli-progress';

interface Display {
  show(progress: Progress): void;
  /** Prints lines above the bar. */
  print(text: string): void;
  stop(): void;
}

/** A bar with the time left, on a terminal only, and not among records. */
export async function createProgress(output: string | undefined): Promise<Display> {
  const print = (text: string): void => void process.stderr.write(text);
  if (!process.stderr.isTTY || (output === undefined && process.stdout.isTTY)) return { show() {}, print, stop() {} };

  const { MultiBar, Format } = (await import('cli-progress')).default;
  const format: GenericFormatter = (options, { progress, value, total, eta }) => {
    // There is no rate until files have finished, and the bar then gives 0 or a word.
    const left = value > 0 && eta > 0 ? `, ${Format.TimeFormat(eta, options, 1)} left` : '';
    return `${Format.BarFormat(progress, options)} ${value}/${total} files${left}`;
  };
  // `linewrap` leaves the terminal's mode alone, so that an interrupted run has nothing to restore.
  const bars = new MultiBar({ format, etaBuffer: 200, clearOnComplete: true, forceRedraw: true, linewrap: true });
  let bar: SingleBar | undefined;
  return {
    show({ done, total }) {
      if (total > 0) bar ??= bars.create(total, 0);
      bar?.update(done);
    },
    print(text) {
      if (bar === undefined) return print(text);
      bars.log(`\x1b[2K${text}`);
      bars.update();
    },
    stop: () => void (bar && bars.stop()),
  };
}

/** One line that the next replaces, on a terminal only. */
export const showStatus = (text: string): void =>
  void (process.stderr.isTTY && process.stderr.write(`\r\x1b[2K${text}`));

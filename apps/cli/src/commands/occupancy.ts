import { checkTarget } from '@ms/driver/internal/input/target';
import { gcnSubtarget, processorNames } from '@ms/machine-model';
import {
  LaunchError,
  type Occupancy,
  type OccupancyQuery,
  occupancy,
  type Residency,
  residency,
} from '@ms/regpressure';
import { count, describeResidency } from '@ms/report/internal';
import { type Command, InvalidArgumentError } from 'commander';
import { UsageError } from '../errors.js';
import { integerFrom } from '../options.js';
import { formatJson, writeOutput } from '../output.js';
import { formatTable } from '../table.js';

type Range = readonly [number, number];

interface OccupancyFlags {
  readonly mcpu: string;
  readonly mattr?: string;
  readonly vgprs?: number;
  readonly agprs?: number;
  readonly sgprs?: number;
  readonly lds?: number;
  readonly workgroupSize?: Range;
  readonly wavesPerEu?: Range;
  readonly json?: boolean;
}

const MAX_WORKGROUP_SIZE = 1024;

/** Reads `MIN,MAX`, or one number, of which `alone` makes a range. */
function rangeUpTo(most: number, alone: (value: number) => Range): (text: string) => Range {
  return (text) => {
    const [first, second, ...rest] = text.split(',').map(integerFrom(1));
    const [min, max] = second === undefined ? alone(first) : [first, second];
    if (rest.length === 0 && min <= max && max <= most) return [min, max];
    throw new InvalidArgumentError(`Expected N or MIN,MAX, at most ${most}.`);
  };
}

function describe(cpu: string, { waves, limiter, limits }: Occupancy, resident: Residency): string {
  const units = { vgprs: 'VGPRs', sgprs: 'SGPRs', ldsBytes: 'bytes of LDS' };
  const savings = Object.entries(resident.nextWave ?? {})
    .filter(([, amount]) => amount > 0)
    .map(([what, amount]) => `${amount} ${units[what as keyof typeof units]}`);
  return [
    `${count(waves, 'wave')} per SIMD on ${cpu}, limited by ${limiter}\n`,
    resident.waves === waves ? '' : `That is LLVM's figure. A launch has ${describeResidency(resident)}.\n`,
    savings.length > 0 ? `For more, save ${savings.join(' and ')}.\n` : '',
    `\n${formatTable([['limit', 'waves'], ...Object.entries(limits)])}`,
  ].join('');
}

function answer(query: OccupancyQuery): [Occupancy, Residency] {
  try {
    return [occupancy(query), residency({ ...query, ldsBytes: 0 }, { lds: query.ldsBytes })];
  } catch (error) {
    throw error instanceof RangeError || error instanceof LaunchError ? new UsageError(error.message) : error;
  }
}

async function calculate(flags: OccupancyFlags): Promise<void> {
  const { mcpu, vgprs = 0, agprs = 0, sgprs = 0, lds = 0, wavesPerEu } = flags;
  if (!processorNames('amdgcn').includes(mcpu)) {
    throw new UsageError(`'${mcpu}' is not an AMDGPU processor; 'ms list processors' shows the known ones`);
  }
  checkTarget({ mcpu, mattr: flags.mattr });
  const subtarget = gcnSubtarget(mcpu, flags.mattr);
  const query = { subtarget, vgprs, agprs, sgprs, ldsBytes: lds, workgroupSizes: flags.workgroupSize, wavesPerEu };
  const [result, resident] = answer(query);
  const data = { version: 1, cpu: mcpu, ...result, residentWaves: resident.waves, residency: resident };
  await writeOutput('-', flags.json ? formatJson(data) : describe(mcpu, result, resident));
}

export function define(command: Command): void {
  const sizes = rangeUpTo(MAX_WORKGROUP_SIZE, (size) => [size, size]);
  const waves = rangeUpTo(20, (most) => [1, most]);
  command
    .requiredOption('--mcpu <processor>', 'an AMDGPU processor, such as gfx90a')
    .option('--mattr <features>', 'features, such as +wavefrontsize64')
    .option('--vgprs <n>', 'vector registers, without AGPRs', integerFrom(0))
    .option('--agprs <n>', 'accumulation registers', integerFrom(0))
    .option('--sgprs <n>', 'scalar registers', integerFrom(0))
    .option('--lds <bytes>', 'LDS per workgroup', integerFrom(0))
    .option('--workgroup-size <n|min,max>', `work-items per workgroup (default: 1,${MAX_WORKGROUP_SIZE})`, sizes)
    .option('--waves-per-eu <max|min,max>', 'the amdgpu-waves-per-eu attribute', waves)
    .option('--json', 'write JSON')
    .action(calculate);
}

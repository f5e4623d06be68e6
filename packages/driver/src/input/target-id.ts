// AMD's name for a processor with its settings, such as gfx942:sramecc+:xnack-.
import { gcnSubtarget } from '@ms/machine-model';
import { architectureOf } from '@ms/machine-model/internal';
import { UsageError } from '../errors.js';

interface Named {
  readonly mcpu?: string;
  readonly mattr?: string;
}

/** In the order that an ID has them. */
const SETTINGS = ['sramecc', 'xnack'];

/** Moves the settings of a target ID in `mcpu` to `mattr`. */
export function splitTargetId<Given extends Named>(options: Given): Given {
  const { mcpu: id = '', mattr } = options;
  const [mcpu, ...settings] = id.split(':');
  if (settings.length === 0 || !mcpu.startsWith('gfx')) return options;
  const features = settings.map((each) => each.slice(-1) + each.slice(0, -1));
  const all = [...features, ...(mattr?.split(',') ?? [])];
  for (const [at, feature] of features.entries()) {
    const name = feature.slice(1);
    if (!/^[+-]/.test(feature) || !SETTINGS.includes(name)) {
      throw new UsageError(`'${settings[at]}' in --mcpu ${id} must be xnack or sramecc, followed by + or -`);
    }
    if (lacks(mcpu, name)) throw new UsageError(`${mcpu} has no ${name}; leave it out of --mcpu ${id}`);
    if (all.includes(`+${name}`) && all.includes(`-${name}`)) throw new UsageError(`${name} is turned both on and off`);
  }
  return { ...options, mcpu, mattr: [...new Set(all)].join() };
}

const lacks = (cpu: string, setting: string): boolean =>
  architectureOf(cpu) === 'amdgcn' && !gcnSubtarget(cpu).features.has(`${setting}-support`);

/** The processor, with those of the features that belong in a target ID. */
export function targetIdOf({ mcpu, mattr = '' }: Named): string | undefined {
  if (!mcpu?.startsWith('gfx')) return mcpu;
  const settings = SETTINGS.flatMap((name) => {
    const feature = mattr.split(',').findLast((each) => each.slice(1) === name);
    return feature && !lacks(mcpu, name) ? name + feature[0] : [];
  });
  return [mcpu, ...settings].join(':');
}

/** Whether code for one target ID may run on the other. A setting that is left out fits both ways. */
export function fits(one: string, other: string): boolean {
  const [[cpu, ...ours], [own, ...theirs]] = [one.split(':'), other.split(':')];
  return cpu === own && !ours.some((a) => theirs.some((b) => a !== b && a.slice(0, -1) === b.slice(0, -1)));
}

// An order from any source, as MIR: checked against what the compile schedules, and then applied inside it.
import { encodeOrders, lower } from '@ms/llvm/internal';
import type { MachineFunction, MirModule } from '@ms/mir';
import { fingerprint } from '@ms/search/internal';
import { InputError } from '../errors.js';
import { isAllocated, parseSource, readSource } from '../input/mir.js';
import type { IrRequest } from '../input/request.js';
import { targetOf } from '../input/target.js';
import { assertLegal } from '../schedule/legality.js';
import { warn } from '../warnings.js';
import type { Plan, PlanOptions } from './plan.js';
import { raceIn } from './races.js';

/** The bridge and the assembly name a function without the mark that keeps it from being mangled. */
export const nameOf = ({ name }: Pick<MachineFunction, 'name'>): string => name.replace(/^\cA/, '');

/** The file may hold some of the functions only. The others get the default order. */
export async function editedPlan(path: string, request: IrRequest & PlanOptions): Promise<Plan> {
  const source = await readSource({ file: path });
  const edited = parseSource(source);
  const phase = request.postRa || edited.functions.every(isAllocated) ? 'post-ra' : 'pre-ra';
  const text = await lower(request.llvm, request.ir, phase);
  const read = () => parseSource({ file: `${request.file} (as MIR)`, text });
  const lowered = read();
  const names = new Set(edited.functions.map(({ name }) => name));
  const functions = lowered.functions.filter(({ name }) => names.has(name));
  await assertLegal(functions.length > 0 ? { ...lowered, functions } : lowered, edited, request);

  const fitting: MachineFunction[] = [];
  for (const fn of functions) {
    const own = (module: MirModule) => module.functions.find(({ name }) => name === fn.name) as MachineFunction;
    const race = raceIn(() => own(read()), own(edited), await targetOf(fn, request), phase, fn);
    if (race === undefined) fitting.push(fn);
    else if (request.strict) throw new InputError(`${path} does not fit: ${race}; keep their order`);
    else warn(`${path} does not fit: ${race}, so it gets the default order; keep their order`);
  }

  const orders = encodeOrders(text, source.text);
  const recipes = fitting.map((fn) => {
    const steps = { [phase]: { order: orders.get(fn.name), fingerprint: fingerprint(fn) } };
    return [nameOf(fn), [{ steps, aids: { renumber: request.renumber } }]] as const;
  });
  return { functions: new Map(recipes), otherwise: {} };
}

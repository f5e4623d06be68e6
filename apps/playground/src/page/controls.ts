// The side panel: the processor, the launch, and the strategy with its parts.
import { button, type Child, html, small } from '@ms/report/internal/page';
import type { Part, PartKind, Parts } from '../protocol.js';
import { type Choices, OWN, type Version } from '../session.js';
import type { Store } from './store.js';
import { checkBox, field, idOf, menu, numberBox, type Option, redraw } from './widgets.js';

const folded = new Set(['Launch', 'Options', 'Other mutations']);

function group(title: string, note: string, children: readonly Child[]): HTMLElement[] {
  const summary = html('summary', { id: idOf(`group ${title}`) }, [title, ' ', small(note)]);
  const element = html('details', folded.has(title) ? {} : { open: '' }, [summary, ...children]);
  element.addEventListener('toggle', () => (element.open ? folded.delete(title) : folded.add(title)));
  return children.length > 0 ? [element] : [];
}

const plain = (names: readonly string[]): Option[] => names.map((name) => [name, name]);

function targetFields(store: Store): HTMLElement[] {
  const { session, about } = store;
  const { functions = [], processors = [] } = about;
  const retarget = (choices: Partial<Choices>): void =>
    store.changeStrategy({}, undefined, { ...choices, pinned: { ...session.pinned, edits: undefined } });
  const own: Option = ['', session.cpu ? 'that of the code' : (about.cpu ?? 'choose one')];
  const releases: Option[] = [['', 'that of the code'], ...plain(['22', '23'])];
  const setCpu = (cpu?: string): void => retarget({ cpu, launch: { ...session.launch, device: undefined } });
  const setRelease = (llvm?: string): void => retarget({ llvm: (Number(llvm) || undefined) as Choices['llvm'] });
  return [
    ...(functions.length > 1
      ? [
          field(
            'Function',
            menu('Function', plain(functions), about.function, (name) => store.change({ function: name })),
          ),
        ]
      : []),
    field('Processor', menu('Processor', [own, ...plain(processors)], session.cpu, setCpu)),
    ...(about.kind === 'mir' && processors.length > 0
      ? [field('LLVM', menu('LLVM', releases, session.llvm?.toString(), setRelease))]
      : []),
  ];
}

const LAUNCH = [
  ['lds', 'Dynamic LDS', 'In bytes for each workgroup, added to the kernel’s own', { min: 0, placeholder: 0 }],
  ['workgroupSize', 'Workgroup size', 'In work-items', { min: 1, max: 1024, placeholder: 'the kernel’s' }],
  ['grid', 'Grid', 'In workgroups', { min: 1, max: 1e9, placeholder: 'fills the GPU' }],
  ['trips', 'Trips', 'How often each loop repeats', { min: 1, max: 1e9, placeholder: 'known, or 10' }],
  [
    'l2Hits',
    'L2 hits',
    'The share of accesses that L2 serves',
    { min: 0, max: 1, step: 'any', placeholder: '0.5 or 0.8' },
  ],
] as const;

function launchGroup(store: Store): HTMLElement[] {
  const { launch } = store.session;
  const { devices } = store.about;
  const set = (change: Choices['launch']): void => store.change({ launch: { ...store.session.launch, ...change } });
  const numbers = LAUNCH.map(([key, label, title, limits]) =>
    field(
      label,
      numberBox(label, limits, launch[key], (value) => set({ [key]: value })),
      title,
    ),
  );
  const device = menu('Device', [['', 'the usual one'], ...plain(devices ?? [])], launch.device, (name) =>
    set({ device: name }),
  );
  const given = Object.entries(launch).flatMap(([key, value]) => (value === undefined ? [] : `${key} ${value}`));
  return group('Launch', given.join(', '), devices ? [...numbers, field('Device', device)] : []);
}

/** The switches of one strategy mean nothing to another. */
const UNCHANGED = { heuristics: undefined, switched: undefined };

/** The editor starts from the strategy as it has been changed so far. */
function openAsCode(store: Store): void {
  const { session, about } = store;
  // No code from a link is left then, unless the baseline has some.
  const isForeign = session.isForeign && session.pinned.code !== undefined;
  store.changeStrategy({ ...UNCHANGED, strategy: OWN, code: about.code ?? '' }, undefined, { isForeign });
  if (session.current.code !== undefined) store.say('This replaced your earlier code. Undo brings that back.');
}

function strategyFields(store: Store): HTMLElement[] {
  const { strategies, kind } = store.about;
  const { strategy, code } = store.session.current;
  if (strategies === undefined) return [];
  const options: Option[] = [
    ['', kind === 'assembly' ? 'as written' : 'default'],
    ...strategies
      .filter(([name]) => name !== 'default' || kind === 'assembly')
      .map(([name, summary]): Option => [name, name, summary]),
    [OWN, 'my own', 'Written in TypeScript'],
  ];
  const choose = (name?: string): void =>
    name === OWN && code === undefined
      ? openAsCode(store)
      : store.changeStrategy({ ...UNCHANGED, settings: undefined, direction: undefined, strategy: name });
  const edit = button(
    { id: 'as-code', class: 'action', title: 'Opens this strategy, with your changes, in an editor' },
    ['Edit as TypeScript'],
    () => openAsCode(store),
  );
  return [
    field('Strategy', menu('Strategy', options, strategy, choose)),
    ...(store.about.code && strategy !== OWN ? [edit] : []),
  ];
}

function partRow(
  store: Store,
  kind: PartKind,
  { name, isOn, summary = '' }: Part,
  extras: readonly Child[] = [],
): HTMLElement {
  const key = `${kind}:${name}`;
  const flip = (): void => {
    const switched = new Set(store.session.current.switched);
    if (!switched.delete(key)) switched.add(key);
    store.changeStrategy({ switched: switched.size > 0 ? [...switched] : undefined });
  };
  const label = html('label', { class: 'clipped', title: summary }, [checkBox(key, isOn, flip), name]);
  return html('li', { class: `part${isOn ? '' : ' off'}` }, [label, ...extras]);
}

function heuristicRows(store: Store, parts: readonly Part[]): HTMLElement[] {
  const names = parts.map(({ name }) => name);
  const move = (from: number, to: number): void => {
    if (from in names && to in names && from !== to)
      store.changeStrategy({ heuristics: names.toSpliced(from, 1).toSpliced(to, 0, names[from]) });
  };
  let dragged = -1;
  return parts.map((part, at) => {
    const arrow = (way: string, sign: string, to: number): HTMLElement =>
      button(
        { id: idOf(`${way} ${part.name}`), class: 'arrow', 'aria-label': `Move ${part.name} ${way}` },
        [sign],
        () => move(at, to),
      );
    const picks = html('small', { class: 'picks', title: 'The picks that it decided' }, [String(part.picks || '')]);
    const row = partRow(store, 'heuristic', part, [picks, arrow('up', '↑', at - 1), arrow('down', '↓', at + 1)]);
    row.draggable = true;
    row.addEventListener('dragstart', ({ dataTransfer }) => {
      dataTransfer?.setData('application/x-heuristic', part.name);
      dragged = at;
    });
    row.addEventListener('dragover', (event) => event.preventDefault());
    row.addEventListener('drop', () => move(dragged, at));
    return row;
  });
}

function optionFields(store: Store, { options }: Parts): HTMLElement[] {
  const { settings = {}, direction, seed, aliasAnalysis } = store.session.current;
  const own = Object.entries(options).map(([name, { description, default: usual, choices, min, max }]) => {
    const set = (value: string | number | boolean = usual): void => {
      const { [name]: _, ...rest } = store.session.current.settings ?? {};
      store.changeStrategy({ settings: value === usual ? rest : { ...rest, [name]: value } });
    };
    const value = settings[name] ?? usual;
    if (typeof value === 'boolean') return field(name, checkBox(name, value, set), description);
    const limits = { step: 'any', ...(min !== undefined && { min }), ...(max !== undefined && { max }) };
    if (typeof value === 'number') return field(name, numberBox(name, limits, value, set), description);
    if (choices) return field(name, menu(name, plain(choices), value, set), description);
    const input = html('input', { id: idOf(name), value });
    input.addEventListener('change', () => set(input.value));
    return field(name, input, description);
  });
  const directions: Option[] = [['', 'the strategy’s'], ...plain(['topdown', 'bottomup', 'bidirectional'])];
  return [
    field(
      'Direction',
      menu('Direction', directions, direction, (to) => store.changeStrategy({ direction: to as Version['direction'] })),
    ),
    field(
      'Seed',
      numberBox('Seed', { min: 0, max: 2 ** 31, placeholder: 0 }, seed, (value) =>
        store.changeStrategy({ seed: value }),
      ),
    ),
    field(
      'Alias analysis',
      checkBox('alias analysis', aliasAnalysis !== false, (isOn) =>
        store.changeStrategy({ aliasAnalysis: isOn && undefined }),
      ),
    ),
    ...own,
  ];
}

function partGroups(store: Store, parts: Parts): HTMLElement[] {
  const list = (rows: readonly HTMLElement[]): HTMLElement[] => (rows.length > 0 ? [html('ul', {}, rows)] : []);
  const rows = (kind: PartKind, some: readonly Part[]): HTMLElement[] =>
    list(some.map((part) => partRow(store, kind, part)));
  const isOwn = ({ name, isOn }: Part): boolean =>
    isOn !== (store.session.current.switched ?? []).includes(`mutation:${name}`);
  const others = parts.mutation.filter((part) => !isOwn(part));
  return [
    ...group('Heuristics', 'picks decided', list(heuristicRows(store, parts.heuristic))),
    ...group('Stages', '', rows('stage', parts.stage)),
    ...group('Mutations', '', rows('mutation', parts.mutation.filter(isOwn))),
    ...group(
      'Other mutations',
      others.flatMap(({ name, isOn }) => (isOn ? name : [])).join(', '),
      rows('mutation', others),
    ),
    ...group('Options', Object.keys(store.session.current.settings ?? {}).join(', '), optionFields(store, parts)),
  ];
}

/** What is above the editor, and what is below. */
export function controls(store: Store): [HTMLElement, HTMLElement] {
  const [upper, lower] = [html('div'), html('div')];
  let drawn = '';
  store.on('answer', () => {
    const { about, session } = store;
    // A move changes nothing here.
    const key = JSON.stringify([
      about,
      { ...session, source: 0, pinned: 0, current: { ...session.current, edits: 0 } },
    ]);
    if (store.isBusy || key === drawn) return;
    drawn = key;
    redraw(upper, [...targetFields(store), ...launchGroup(store), ...strategyFields(store)]);
    redraw(lower, about.parts && !store.asksConsent ? partGroups(store, about.parts) : []);
  });
  return [upper, lower];
}

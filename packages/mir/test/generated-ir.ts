import fc from 'fast-check';
import { mirOf } from './support.js';

const CONSTANTS = [0, 1, 2, 3, 4, 7, 8, 12, 16, 31, 64, 255, -1, -4];
const INTEGER_OPERATIONS = [
  ...['add', 'sub', 'mul', 'shl'].flatMap((opcode) => [opcode, `${opcode} nsw`, `${opcode} nuw`, `${opcode} nuw nsw`]),
  ...['and', 'and', 'or', 'or disjoint', 'xor', 'lshr', 'ashr', 'urem', 'udiv', 'srem'],
];
const ELEMENTS = ['i8', 'i16', 'i32', '<4 x float>', '[3 x i32]', '%pair'];

/** Builds a loop of integer and pointer arithmetic from a list of choices. */
function build(choices) {
  let next = 0;
  const pick = (list) => list[choices[next++ % choices.length] % list.length];
  // Recent values are likelier, so that chains grow.
  const recent = (list) => pick([...list, ...list.slice(-3), ...list.slice(-3)]);
  const integers = { i32: ['%n', '%small', '%i'], i64: ['%wide'] };
  const pointers = ['%p', '%only', '%slot', '%loaded', '@table', '%cursor'];
  const lines = [];
  const define = (list, text) => {
    list.push(`%t${lines.length}`);
    lines.push(`${list.at(-1)} = ${text}`);
  };

  const addInteger = () => {
    const type = pick(['i32', 'i32', 'i64']);
    const operation = pick([...INTEGER_OPERATIONS, 'sext', 'zext', 'zext nneg', 'sext', 'trunc', 'select']);
    const [a, b] = [recent(integers[type]), pick([pick(CONSTANTS), pick(CONSTANTS), recent(integers[type])])];
    if (operation.includes('ext')) define(integers.i64, `${operation} i32 ${recent(integers.i32)} to i64`);
    else if (operation === 'trunc') define(integers.i32, `trunc i64 ${recent(integers.i64)} to i32`);
    else if (operation === 'select') define(integers[type], `select i1 %c, ${type} ${a}, ${type} ${b}`);
    else define(integers[type], `${operation} ${type} ${a}, ${/sh|div|rem/.test(operation) ? pick([1, 2, 3, 5]) : b}`);
  };
  const addPointer = () => {
    const type = pick(['i32', 'i64']);
    const element = pick(ELEMENTS);
    const index = `${type} ${pick([pick(CONSTANTS), recent(integers[type]), recent(integers[type])])}`;
    const field = /^[%[]/.test(element) ? pick(['', ', i32 1']) : '';
    const base = pick([pick(pointers), '%p', recent(pointers)]);
    const step = `getelementptr ${pick(['', 'inbounds', 'inbounds nuw'])} ${element}, ptr ${base}, ${index}${field}`;
    define(pointers, pick([step, step, step, step, `select i1 %c, ptr ${base}, ptr ${pick(pointers)}`]));
  };
  for (let count = 0; count < 30; count++) pick([addInteger, addPointer])();

  const accesses = pointers.map((name) => ({ name, bits: pick([8, 32, 32, 128]) }));
  const ir = `target datalayout = "e-i64:64"
%pair = type { i8, i64 }
@table = global [16 x i32] zeroinitializer
define void @f(ptr %p, ptr noalias %only, i32 %n, i32 range(i32 0, 10) %small, i64 %wide, i1 %c) {
entry:
  %slot = alloca [8 x i8], align 4
  %loaded = load ptr, ptr %p
  store ptr ${pick(['null', '%only', '%slot'])}, ptr %p
  br label %loop
loop:
  %i = phi i32 [ ${pick(CONSTANTS)}, %entry ], [ ${pick(integers.i32)}, %loop ]
  %cursor = phi ptr [ ${pick(pointers.slice(0, 5))}, %entry ], [ ${pick(pointers)}, %loop ]
${lines.map((line) => `  ${line}`).join('\n')}
${accesses.map(({ name, bits }) => `  store i${bits} 0, ptr ${name}`).join('\n')}
  br i1 %c, label %loop, label %exit
exit:
  ret void
}`;
  const stores = accesses.map(({ name, bits }) => `  OP :: (store (s${bits}) into ${name.replace('%', '%ir.')})`);
  return { ir, mir: mirOf(`bb.0:\n${stores.join('\n')}`, { ir }) };
}

/** A function that stores through some twenty related pointers, as IR and as MIR with one instruction for each. */
export const generatedPointers = fc.array(fc.noBias(fc.nat()), { minLength: 400, maxLength: 400 }).map(build);

import { describe, expect, test } from 'vitest';
import { aliasAnalysis } from '../src/index.js';
import { identifiedObjects, underlyingObject } from '../src/internal.js';
import { parseFunction } from './support.js';

const PREAMBLE = `@g = global [8 x i32] zeroinitializer
@h = global i32 0
@other = alias i32, ptr @h
declare void @keeps(ptr)
declare void @reads(ptr captures(none))
declare noalias ptr @malloc(i64)
!0 = !{!"root"}
!1 = !{!"char", !0, i64 0}
!2 = !{!"int", !1, i64 0}
!3 = !{!"float", !1, i64 0}
!4 = !{!"pair", !2, i64 0, !2, i64 4}
!5 = !{!"int", !1, i64 0}
!6 = !{!"int", !7, i64 0}
!7 = !{!"another language"}
!10 = !{!1, !1, i64 0}
!11 = !{!2, !2, i64 0}
!12 = !{!3, !3, i64 0}
!13 = !{!4, !2, i64 0}
!14 = !{!4, !2, i64 4}
!15 = !{!5, !5, i64 0}
!16 = !{!6, !6, i64 0}
!20 = distinct !{!20}
!21 = distinct !{!21, !20}
!22 = distinct !{!22, !20}
!23 = !{!21}
!24 = !{!21, !22}`;

/** Two 4-byte stores; `a` and `b` are what follows `into`. */
function stores(lines, a, b) {
  const ir = `${PREAMBLE}
define void @f(ptr %p, ptr %q, ptr noalias %only, i32 %n, i64 %i, i64 %j, i1 %c) {
entry:
${lines.replaceAll('; ', '\n')}
ret void
}`;
  const keys = "machineMetadataNodes:\n  - '!30 = !{!22}'";
  const fn = parseFunction(`bb.0:\n  OP :: (store (s32) into ${a}), (store (s32) into ${b})`, { ir, keys });
  return [fn, ...fn.blocks[0].instructions[0].memOperands];
}

function alias(lines, a = '%ir.a', b = '%ir.b') {
  const [fn, first, second] = stores(lines, a, b);
  const result = aliasAnalysis(fn)(first, second);
  expect(aliasAnalysis(fn)(second, first)).toBe(result);
  return result;
}

const element = (name, base, index) => `%${name} = getelementptr inbounds i32, ptr ${base}, ${index}`;

describe('objects', () => {
  test.each([
    ['may', '', '%ir.p', '%ir.q'],
    ['may', '', '%ir.p', '@g'],
    ['no', '', '%ir.p', '%ir.only'],
    ['no', '', '@g', '@h'],
    ['partial', '', '@other', '@h'],
    ['no', '%a = call ptr @malloc(i64 4)', '%ir.a', '%ir.p'],
    ['no', '', '%ir.p', '`ptr poison`'],
    ['no', '%a = alloca i32; %b = load ptr, ptr %p; call void @reads(ptr %a)'],
    ['may', '%a = alloca i32; %b = load ptr, ptr %p; call void @keeps(ptr %a)'],
    ['may', `%a = alloca i32; ${element('x', '%a', 'i64 %i')}; store ptr %x, ptr %p; %b = load ptr, ptr %p`],
    ['may', '%a = alloca i32; %x = ptrtoint ptr %a to i64; %b = inttoptr i64 %x to ptr'],
    ['no', '%a = select i1 %c, ptr @g, ptr @h; %b = select i1 %c, ptr @h, ptr @g'],
    ['may', '%a = select i1 %c, ptr @g, ptr @h', '%ir.a', '@g'],
  ])('%s: %s %s %s', (expected, lines, a, b) => {
    expect(alias(lines, a, b)).toBe(expected);
  });

  test('pointers are traced through offsets and choices', () => {
    const lines = `%x = select i1 %c, ptr @g, ptr %only; ${element('a', '%x', 'i64 1')}; ${element('b', '%p', 'i64 %i')}`;
    const [, a, b] = stores(lines, '%ir.a', '%ir.b');
    expect([a, b].map(({ value }) => underlyingObject(value).name)).toEqual(['%x', '%p']);
    expect(identifiedObjects(a.value).map(({ name }) => name)).toEqual(['%only', '@g']);
    expect(identifiedObjects(b.value)).toBeUndefined();
  });
});

describe('offsets from one pointer', () => {
  test.each([
    ['no', '', 'i64 1', 'i64 2'],
    ['must', '', 'i64 %i', 'i64 %i'],
    ['may', '', 'i64 %i', 'i64 %j'],
    ['no', '%x = add i64 %i, 1', 'i64 %i', 'i64 %x'],
    // Even against odd elements.
    ['no', '%x = shl i64 %i, 1; %t = shl i64 %j, 1; %y = or disjoint i64 %t, 1', 'i64 %x', 'i64 %y'],
    ['no', '%x = mul nuw nsw i64 %i, 2; %y = ashr i64 %x, 1', 'i64 %y', 'i64 -1'],
    ['no', '%x = and i64 %i, 7', 'i64 %x', 'i64 8'],
    ['may', '%x = and i64 %i, 15', 'i64 %x', 'i64 8'],
    // The addition may wrap, but the two still differ.
    ['no', '%t = add i32 %n, 1; %x = zext i32 %t to i64; %y = zext i32 %n to i64', 'i64 %x', 'i64 %y'],
    // Equal whenever %n is not negative.
    ['may', '%x = sext i32 %n to i64; %y = zext i32 %n to i64', 'i64 %x', 'i64 %y'],
    // Four times 2^62 wraps to zero.
    ['may', '%x = or i64 %i, 4611686018427387904; %y = lshr i64 %j, 1', 'i64 %x', 'i64 %y'],
  ])('%s: %s [%s] [%s]', (expected, lines, a, b) => {
    expect(alias(`${lines}; ${element('a', '%p', a)}; ${element('b', '%p', b)}`)).toBe(expected);
  });

  test("a memory operand's own offset counts", () => {
    expect(alias(element('b', '%p', 'i64 1'), '%ir.p + 2')).toBe('partial');
  });

  test.each([
    ['no', 'sgt i64 %i, 0', 'label %then, label %else'],
    ['no', 'eq i64 %i, 0', 'label %else, label %then'],
    ['may', 'eq i64 %i, 0', 'label %then, label %else'],
    ['may', 'sgt i64 %i, -1', 'label %then, label %else'],
    ['may', 'ne i64 %i, 0', 'label %then, label %around'],
  ])('%s where only `icmp %s` and `br %s` could show that the index is not zero', (expected, compare, targets) => {
    const guard = `%t = icmp ${compare}; br i1 %t, ${targets}; around:; br label %then; else:; ret void; then:`;
    expect(alias(`${guard}; ${element('a', '%p', 'i64 %i')}`, '%ir.a', '%ir.p')).toBe(expected);
  });

  test('two pointers that advance together stay apart', () => {
    const loop = (step) =>
      `${element('x', '%p', 'i64 1')}; br label %loop; loop:; %a = phi ptr [ %p, %entry ], [ %a1, %loop ]; ` +
      `%b = phi ptr [ %x, %entry ], [ %b1, %loop ]; ${element('a1', '%a', 'i64 2')}; ${element('b1', '%b', step)}; ` +
      'br i1 %c, label %loop, label %exit; exit:';
    expect([alias(loop('i64 2')), alias(loop('i64 1'))]).toEqual(['no', 'may']);
  });
});

test.each([
  ['no', '!tbaa !11', '!tbaa !12'],
  ['may', '!tbaa !11', '!tbaa !10'],
  ['no', '!tbaa !13', '!tbaa !14'],
  ['may', '!tbaa !14', '!tbaa !11'],
  ['may', '!tbaa !11', '!tbaa !15'],
  ['may', '!tbaa !12', '!tbaa !16'],
  ['may', '!tbaa !11', '!tbaa !99'],
  ['no', '!alias.scope !23', '!noalias !24'],
  ['may', '!alias.scope !24', '!noalias !23'],
  ['no', '!alias.scope !30', '!noalias !24'],
  ['may', '!noalias !23', '!noalias !23'],
])('tags give %s: %s, %s', (expected, a, b) => {
  expect(alias('', `%ir.p, ${a}`, `%ir.q, ${b}`)).toBe(expected);
});

test('types do not separate accesses that are known to overlap', () => {
  expect(alias('%a = bitcast ptr %p to ptr', '%ir.a, !tbaa !11', '%ir.p, !tbaa !12')).toBe('must');
});

test('without IR, different names may alias', () => {
  const fn = parseFunction('bb.0:\n  OP :: (store (s32) into %ir.a), (store (s32) into @g)');
  expect(aliasAnalysis(fn)(...fn.blocks[0].instructions[0].memOperands)).toBe('may');
});

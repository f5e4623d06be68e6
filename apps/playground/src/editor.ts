// The editor is large, so it is a script of its own, which loads when it is first wanted.
import { javascript } from '@codemirror/lang-javascript';
import { HighlightStyle, syntaxHighlighting } from '@codemirror/language';
import { setDiagnostics } from '@codemirror/lint';
import { tags } from '@lezer/highlight';
import { basicSetup, EditorView } from 'codemirror';
import type { Failure } from './protocol.js';

export interface Editor {
  /** Does not count as typing. */
  setText(text: string): void;
  mark(failure: Failure | undefined): void;
}

/** The classes are the page's, which have a colour for each theme. */
const colours = HighlightStyle.define([
  { tag: [tags.keyword, tags.modifier], class: 'matrix' },
  { tag: tags.string, class: 'lds-read' },
  { tag: [tags.number, tags.bool, tags.null], class: 'lds-write' },
  { tag: [tags.typeName, tags.function(tags.variableName)], class: 'load' },
  { tag: tags.comment, class: 'comment' },
]);

export function createEditor(parent: HTMLElement, onType: (text: string) => void): Editor {
  let isSetting = false;
  const view = new EditorView({
    parent,
    extensions: [
      basicSetup,
      javascript({ typescript: true }),
      syntaxHighlighting(colours),
      EditorView.lineWrapping,
      EditorView.contentAttributes.of({ 'aria-label': 'Strategy in TypeScript' }),
      EditorView.updateListener.of(({ docChanged, state }) => docChanged && !isSetting && onType(state.doc.toString())),
    ],
  });
  return {
    setText(text) {
      if (text === view.state.doc.toString()) return;
      isSetting = true;
      view.dispatch({ changes: { from: 0, to: view.state.doc.length, insert: text } });
      isSetting = false;
    },
    mark(failure) {
      const { doc } = view.state;
      const line = failure?.line && doc.line(Math.min(failure.line, doc.lines));
      const marks = line
        ? [{ from: line.from, to: line.to, severity: 'error' as const, message: failure.message }]
        : [];
      view.dispatch(setDiagnostics(view.state, marks));
    },
  };
}

Object(globalThis).msAsset('editor', createEditor);

// CodeMirror, with the service's tokens, completions and findings.

import * as cm from "../../vendor/codemirror.js";
import { post } from "../api.js";
import { $ } from "../dom.js";
import { tokenClass, tokens } from "../language.js";
import { api } from "../ruleset.js";

// The service counts columns from 1 in code points, and JavaScript from 0 in UTF-16 units.
const placeOf = (line, column) => line.from + [...line.text].slice(0, column - 1).join("").length;
const columnOf = (line, place) => [...line.text.slice(0, place - line.from)].length + 1;

const QUOTE = /^["`]/;

const marks = new cm.MatchDecorator({
  regexp: tokens(),
  decoration: (match) => cm.Decoration.mark({ class: tokenClass(match) }),
});
const highlighting = cm.ViewPlugin.define(
  (view) => ({
    marks: marks.createDeco(view),
    update(change) {
      this.marks = marks.updateDeco(change, this.marks);
    },
  }),
  { decorations: (plugin) => plugin.marks },
);

async function complete(context) {
  const { state, pos } = context;
  if (!context.explicit && !context.matchBefore(/[\p{L}\p{M}_"`]$|[=(,] $|\($/u)) return null;
  const line = state.doc.lineAt(pos);
  // Each request carries the whole text, so none is spent on the words of a comment.
  if ([...line.text.slice(0, pos - line.from).matchAll(tokens())].at(-1)?.groups.comment) return null;
  const query = { line: line.number, column: columnOf(line, pos) };
  const typing = new AbortController();
  context.addEventListener("abort", () => typing.abort());
  // The findings say so if the service cannot be reached.
  const found = await post(`${api}/complete`, {
    body: state.doc.toString(),
    query,
    quiet: true,
    signal: typing.signal,
  }).catch(() => null);
  if (!found) return null;
  const [start, rest] = [placeOf(line, found.start), placeOf(line, found.end) - pos];
  // What is typed is matched with the words inside the quotes, so that people need not type those.
  const quoted = start < pos && QUOTE.test(state.sliceDoc(start, pos)) ? 1 : 0;
  const apply = (view, { displayLabel: insert }, from, to) =>
    view.dispatch({
      changes: { from: from - quoted, to: to + rest, insert },
      selection: { anchor: from - quoted + insert.length },
      userEvent: "input.complete",
    });
  const option = ({ text, kind, detail }) => ({
    label: text.replace(QUOTE, ""),
    displayLabel: text,
    detail: detail || kind,
    boost: kind === "keyword" ? -1 : 0,
    apply,
  });
  return {
    from: start + quoted,
    options: found.options.map(option),
    validFor: quoted ? /^[^"`]*$/ : /^[\p{L}\p{M}\p{N}_]*$/u,
  };
}

/** Left to type over a selection itself, Chromium writes inline styles, which the content security policy refuses. */
function typeOver(event, view) {
  if (event.inputType !== "insertText" || view.state.selection.main.empty) return false;
  view.dispatch(view.state.replaceSelection(event.data ?? ""), { userEvent: "input.type", scrollIntoView: true });
  return true;
}

/** A finding with a column marks the word there, and any other its whole line. */
function diagnostic(doc, { line: number, column, severity, message, hint }) {
  const line = doc.line(Math.min(number ?? 1, doc.lines));
  const from = column ? placeOf(line, column) : line.from;
  const word = tokens().exec(doc.sliceString(from, line.to));
  const to = column ? Math.min(from + (word?.index === 0 ? word[0].length : 1), line.to) : line.to;
  return { from, to, severity, message: `${message}\n${hint}`.trim() };
}

export function createEditor(parent, text, onChange) {
  const view = new cm.EditorView({
    parent,
    doc: text,
    extensions: [
      cm.EditorView.cspNonce.of($("script[nonce]").nonce),
      cm.EditorView.contentAttributes.of({ "aria-label": "Rule file", tabindex: 0 }),
      cm.EditorView.lineWrapping,
      cm.EditorView.updateListener.of((update) => update.docChanged && onChange()),
      cm.EditorView.domEventHandlers({ beforeinput: typeOver }),
      cm.lintGutter(),
      cm.lineNumbers(),
      cm.highlightActiveLine(),
      cm.highlightActiveLineGutter(),
      cm.highlightSpecialChars(),
      cm.history(),
      cm.autocompletion({ override: [complete], icons: false }),
      // Tab is left alone, so that it moves the focus on.
      cm.keymap.of([
        ...cm.defaultKeymap,
        ...cm.historyKeymap,
        ...cm.searchKeymap,
        { key: "F8", run: cm.nextDiagnostic },
      ]),
      highlighting,
    ],
  });

  let joined = {};

  return {
    length: () => view.state.doc.length,

    /** Joining the lines of a large file takes a while, so it is done once for each change. */
    text() {
      const { doc } = view.state;
      if (joined.doc !== doc) joined = { doc, text: doc.toString() };
      return joined.text;
    },

    /** As one step that can be undone. */
    replace(insert) {
      const selection = { anchor: Math.min(view.state.selection.main.head, insert.length) };
      view.dispatch({
        changes: { from: 0, to: view.state.doc.length, insert },
        selection,
        annotations: cm.isolateHistory.of("full"),
      });
    },

    mark(findings) {
      view.dispatch(
        cm.setDiagnostics(
          view.state,
          findings.map((finding) => diagnostic(view.state.doc, finding)),
        ),
      );
    },

    goTo(number, column) {
      const { doc } = view.state;
      const anchor = placeOf(doc.line(Math.min(Math.max(number, 1), doc.lines)), column ?? 1);
      view.dispatch({ selection: { anchor }, effects: cm.EditorView.scrollIntoView(anchor, { y: "center" }) });
      view.focus();
    },
  };
}

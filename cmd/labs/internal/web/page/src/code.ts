import { defaultKeymap, history, historyKeymap } from "@codemirror/commands";
import { yaml } from "@codemirror/lang-yaml";
import { bracketMatching, HighlightStyle, indentOnInput, syntaxHighlighting } from "@codemirror/language";
import { searchKeymap } from "@codemirror/search";
import { EditorState } from "@codemirror/state";
import { EditorView, keymap, lineNumbers } from "@codemirror/view";
import { tags } from "@lezer/highlight";
import { hcl } from "codemirror-lang-hcl";

/** The classes are those of code in a lesson. */
const colours = HighlightStyle.define([
  { tag: tags.comment, class: "token-comment" },
  { tag: [tags.keyword, tags.bool, tags.null], class: "token-keyword" },
  { tag: tags.string, class: "token-string" },
  { tag: tags.number, class: "token-number" },
  { tag: [tags.propertyName, tags.attributeName], class: "token-name" },
]);

function language(path: string) {
  if (/\.ya?ml$/.test(path)) return yaml();
  return /\.(tf|tofu|tfvars|tfbackend|hcl)$/.test(path) ? hcl() : [];
}

export function editorState(path: string, text: string, changed: (text: string) => void): EditorState {
  return EditorState.create({
    doc: text,
    extensions: [
      // A file keeps its own line ends.
      text.includes("\r\n") ? EditorState.lineSeparator.of("\r\n") : [],
      lineNumbers(),
      history(),
      indentOnInput(),
      bracketMatching(),
      syntaxHighlighting(colours),
      language(path),
      keymap.of([...defaultKeymap, ...historyKeymap, ...searchKeymap]),
      EditorView.contentAttributes.of({ "aria-label": `Text of ${path}`, tabindex: "0" }),
      EditorView.updateListener.of((update) => update.docChanged && changed(update.state.sliceDoc())),
    ],
  });
}

import { EditorView } from "@codemirror/view";
import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import { editorState } from "./code";
import { ask, link } from "./connection";
import { confirmThen } from "./dialog";
import { desk, draftOf, openFile, setDraft } from "./drafts";
import { announce, tell } from "./messages";
import type { FileText } from "./protocol";
import { useValue } from "./value";

const maxFile = 256 << 10;

/** Edits one file. stamp changes whenever the file does on disk. */
export function Editor({ path, stamp }: { path: string; stamp?: string }) {
  useValue(desk);
  const connected = useValue(link) === "open";
  const [disk, setDisk] = useState<FileText>();
  const [problem, setProblem] = useState("");
  const holder = useRef<HTMLDivElement>(null);
  const view = useRef<EditorView | undefined>(undefined);
  const latest = useRef(disk);
  latest.current = disk;
  const draft = draftOf(path);

  useEffect(() => {
    if (!connected) return;
    void ask({ type: "read", name: path }).then((reply) => {
      setProblem(reply.error ?? "");
      if (!reply.error) setDisk(reply.file);
    });
  }, [path, stamp, connected]);

  const text = draft?.text ?? disk?.text;
  useLayoutEffect(() => {
    if (text === undefined || !holder.current || view.current?.state.sliceDoc() === text) return;
    const state = editorState(path, text, (typed) => {
      const version = draftOf(path)?.version ?? latest.current?.version ?? "";
      setDraft(path, typed === latest.current?.text ? undefined : { text: typed, version });
    });
    view.current ??= new EditorView({ parent: holder.current });
    view.current.setState(state);
  }, [path, text]);
  useLayoutEffect(() => () => view.current?.destroy(), []);

  const save = async (version: string) => {
    const sent = draftOf(path)?.text ?? disk?.text ?? "";
    if (sent.length > maxFile) return tell("Not saved: a file can be 256 KB. Shorten it.");
    const reply = await ask({ type: "save", name: path, text: sent, version });
    if (reply.error && !reply.changed) return tell(`Not saved: ${reply.error}`, true);
    setDisk(reply.file);
    if (reply.changed) return;
    // More may have been typed meanwhile.
    const now = draftOf(path)?.text ?? sent;
    setDraft(path, now === sent ? undefined : { text: now, version: reply.file.version });
    announce(`Saved ${path}.`);
  };
  const remove = async () => {
    const reply = await ask({ type: "remove", name: path, version: disk?.version });
    if (reply.error) return tell(`Not deleted: ${reply.error}`, true);
    setDraft(path);
    openFile();
  };
  const conflict = draft && disk && draft.version !== disk.version;
  const unsaved = draft || disk?.version === "";
  const saveOwn = () => void save(draft?.version ?? disk?.version ?? "");
  const saveOnKey = (event: KeyboardEvent) => {
    if (event.key.toLowerCase() !== "s" || !(event.ctrlKey || event.metaKey)) return;
    event.preventDefault();
    if (unsaved) saveOwn();
  };
  return (
    <div class="editor" onKeyDownCapture={saveOnKey}>
      <div class="bar">
        <strong>{path}</strong>
        <span class="statuses faint">{unsaved ? "not saved" : disk && "saved"}</span>
        {disk?.version && (
          <button
            type="button"
            class="quiet"
            onClick={() =>
              confirmThen("Delete this file?", `${path} cannot be brought back, except by a retry.`, "Delete", remove)
            }
          >
            Delete
          </button>
        )}
        <button type="button" class="primary" disabled={!unsaved || !!conflict} onClick={saveOwn} aria-keyshortcuts="Control+S">
          Save
        </button>
      </div>
      {conflict && (
        <p class="banner" role="alert">
          This file has {disk.version ? "changed" : "been deleted"} on disk meanwhile.
          <button type="button" onClick={() => setDraft(path)}>
            Drop my changes
          </button>
          <button type="button" onClick={() => save(disk.version)}>
            Overwrite it
          </button>
        </p>
      )}
      {problem && !draft && <p class="empty">{problem}</p>}
      <div class="code" ref={holder} hidden={!!problem && !draft} />
    </div>
  );
}

import { useState } from "preact/hooks";
import { files } from "./connection";
import { desk, openFile } from "./drafts";
import { Editor } from "./editor";
import { useValue } from "./value";

const maxPath = 200;

export function FilesPanel({ attempt }: { attempt: number }) {
  const listing = useValue(files);
  const { open, drafts } = useValue(desk);
  const [name, setName] = useState("");
  const listed = listing?.attempt === attempt;
  const entries = (listed && listing.entries) || [];
  const unsaved = drafts.map(([path]) => path);
  const paths = [...new Set([...entries.map((entry) => entry.path), ...unsaved, ...(open ? [open] : [])])].sort();
  const create = (event: Event) => {
    event.preventDefault();
    if (name.trim()) openFile(name.trim());
    setName("");
  };
  return (
    <section class="panel files" id="files" aria-label="Files">
      <div class="list">
        <ul>
          {paths.map((path) => (
            <li key={path}>
              <button type="button" aria-current={path === open} title={path} onClick={() => openFile(path)}>
                {path}
                {unsaved.includes(path) && (
                  <span role="img" aria-label="not saved">
                    {" ●"}
                  </span>
                )}
              </button>
            </li>
          ))}
        </ul>
        <form onSubmit={create}>
          <input
            type="text"
            aria-label="Name of a new file"
            placeholder="New file…"
            value={name}
            maxLength={maxPath}
            autocapitalize="off"
            spellcheck={false}
            onInput={(event) => setName(event.currentTarget.value)}
          />
        </form>
      </div>
      {open && listed ? (
        <Editor key={`${attempt} ${open}`} path={open} stamp={entries.find((entry) => entry.path === open)?.stamp} />
      ) : (
        <p class="empty">Choose a file to read or edit it. Ctrl-S saves.</p>
      )}
    </section>
  );
}

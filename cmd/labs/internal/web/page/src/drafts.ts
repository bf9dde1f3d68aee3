import { tell } from "./messages";
import { keep, recall } from "./storage";
import { Value } from "./value";

/** Text that has not been saved, and the version of the file that it began from. */
export interface Draft {
  text: string;
  version: string;
}

export interface Desk {
  /** attempt says whose files these are. Another attempt starts with an empty desk. */
  attempt: string;
  open?: string;
  drafts: [path: string, draft: Draft][];
}

/** The open file and the unsaved text, which survive a reload. */
export const desk = new Value<Desk>(recall<Desk>("desk") ?? { attempt: "", drafts: [] });

function update(next: Desk): void {
  desk.set(next);
  if (!keep("desk", next) && next.drafts.length) tell("This browser cannot keep unsaved text. Save before you reload.");
}

export function sitAt(attempt: string): void {
  if (desk.now.attempt !== attempt) update({ attempt, drafts: [] });
}

export function openFile(path?: string): void {
  update({ ...desk.now, open: path });
}

export function draftOf(path: string): Draft | undefined {
  return desk.now.drafts.find(([name]) => name === path)?.[1];
}

export function setDraft(path: string, draft?: Draft): void {
  const drafts = desk.now.drafts.filter(([name]) => name !== path);
  update({ ...desk.now, drafts: draft ? [...drafts, [path, draft]] : drafts });
}

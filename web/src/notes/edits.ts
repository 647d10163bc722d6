/** An edit that has not been saved, and how it joins a note that has changed meanwhile. */

import { diffArrays } from "diff";
import { diff3Merge } from "node-diff3";
import { drop, keep, kept, move } from "../ui/kept";

export interface Edit {
  /** The note as it was read, and its version. */
  base: string;
  version: string;
  text: string;
}

export type Conflict = { mine: string[]; theirs: string[] };
export type Region = string[] | Conflict;

const keyOf = (file: string) => `edit:${file}:`;

export const linesOf = (text: string) => text.split(/\r\n?|\n/);
export const isChanged = ({ base, text }: Edit) => linesOf(base).join("\n") !== text;
export const unsavedEdit = (file: string) => kept<Edit>(keyOf(file));
export const moveEdit = (from: string, to: string) => move(keyOf(from), keyOf(to));

/** Its full path, so that an edit belongs to one vault. */
export const fileOf = ({ url }: { url: string }) =>
  new URL(url).searchParams.get("path")!.replaceAll("\\", "/");
export const fileIn = (vault: string, path: string) => `${vault.replaceAll("\\", "/")}/${path}`;

/** False if the browser has no room for it. */
export function keepEdit(file: string, edit?: Edit) {
  if (edit && isChanged(edit)) return keep(keyOf(file), edit);
  drop(keyOf(file));
  return true;
}

export const merged = ({ base, text }: Edit, theirs: string): Region[] =>
  diff3Merge(linesOf(text), linesOf(base), linesOf(theirs), { excludeFalseConflicts: true }).map(
    ({ ok, conflict }) => ok ?? { mine: conflict!.a, theirs: conflict!.b },
  );

/** A text box turns every line ending into `\n`. A line that was not touched gets its own back. */
export function contentOf({ base, text }: Edit) {
  if (!base.includes("\r")) return text;
  const endings = base.match(/\r\n?|\n/g)!;
  const lines = [];
  let place = 0;
  for (const { value, added, removed } of diffArrays(linesOf(base), linesOf(text))) {
    for (const line of removed ? [] : value) lines.push(line, (!added && endings[place++]) || endings[0]!);
    if (removed) place += value.length;
  }
  return lines.slice(0, -1).join("");
}

import { useQuery } from "@tanstack/react-query";
import { useEffect, useRef } from "react";
import { get, refresh, useIndexStatus } from "../api/queries";
import type { Schemas } from "../api/types";
import { titleOf } from "../ui/format";

type Summary = Schemas["NoteSummary"];

export interface Row {
  /** A folder's ends with a slash, or is `canon:`. */
  path: string;
  name: string;
  depth: number;
  note?: Summary;
}

/** By a folder's path, what it holds. The top is "". */
type Tree = Map<string, Row[]>;

const FRESH_MS = 5000;
const collator = new Intl.Collator(undefined, { numeric: true });

/** Every note, or every one with a tag. It is asked for again when the vault has grown or shrunk. */
export function useAllNotes(tag?: string) {
  const status = useIndexStatus("/v1/kb/status").data;
  const indexed = status && status.total - status.unread;
  const seen = useRef(indexed);

  useEffect(() => {
    if (seen.current !== undefined && seen.current !== indexed) void refresh("/v1/kb/notes");
    seen.current = indexed;
  }, [indexed]);

  return useQuery({
    queryKey: ["/v1/kb/notes", tag],
    staleTime: FRESH_MS,
    structuralSharing: false,
    async queryFn({ signal }) {
      const notes: Summary[] = [];
      for (let more = true; more;) {
        const page = await get(
          "/v1/kb/notes",
          { query: { cursor: notes.length, tag: tag ? [tag] : [] } },
          signal,
        );
        notes.push(...page.items);
        more = page.next_cursor !== null;
      }
      return notes;
    },
  });
}

export const foldersAbove = (path: string) =>
  [...path.matchAll(/^canon:|\//g)].map((found) => path.slice(0, found.index + found[0].length));

export function treeOf(notes: Summary[]): Tree {
  const tree: Tree = new Map([["", []]]);
  for (const note of notes) {
    const folders = foldersAbove(note.path);
    let parent = "";
    for (const [depth, path] of folders.entries()) {
      if (!tree.has(path)) {
        tree.set(path, []);
        tree
          .get(parent)!
          .push({ path, depth, name: path === "canon:" ? "Canon" : path.slice(parent.length, -1) });
      }
      parent = path;
    }
    tree.get(parent)!.push({ path: note.path, name: titleOf(note.path), depth: folders.length, note });
  }
  return tree;
}

/** Folders first. Only what is open is sorted. */
export const rowsOf = (tree: Tree, open: Set<string>, folder = ""): Row[] =>
  tree
    .get(folder)!
    .sort((a, b) => Number(!!a.note) - Number(!!b.note) || collator.compare(a.name, b.name))
    .flatMap((row) => (!row.note && open.has(row.path) ? [row, ...rowsOf(tree, open, row.path)] : row));

import { useMemo, type ReactNode } from "react";
import { useGet } from "../api/queries";
import type { Note } from "../api/types";
import { InNote } from "../markdown/links";
import { Markdown } from "../markdown/Markdown";

const FRONT_MATTER = /^---[ \t]*\r?\n(?:[^]*?\r?\n)??---[ \t]*(?:\r?\n|$)/;

/** A note's body, or other text as it would look there. Embeds go one level deep. */
export function NoteText({ note, text, isEmbedded }: { note: Note; text: string; isEmbedded?: boolean }) {
  const surroundings = useMemo(() => ({ note, Embed: isEmbedded ? undefined : Embed }), [note, isEmbedded]);
  return (
    <InNote value={surroundings}>
      <Markdown note text={text.replace(FRONT_MATTER, "")} />
    </InNote>
  );
}

function Embed({ path, section, children: link }: { path: string; section?: string; children: ReactNode }) {
  const { data: note } = useGet("/v1/kb/notes/{path}", { path: { path } });
  const { data: part, error } = useGet(
    "/v1/kb/section",
    { query: { path, id: section! } },
    { enabled: !!section },
  );
  // Hearth makes allowances for a model's slips, and may give another section than the one named.
  const isMissing = error || (part && section![0] !== "^" && part.id !== section);
  const text = !isMissing && (section ? part : note)?.content;
  return (
    <span className="embed">
      {link} {isMissing && <small className="muted">That part is not in the note.</small>}
      {note && text && <NoteText note={note} text={text} isEmbedded />}
    </span>
  );
}

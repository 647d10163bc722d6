import { BookOpen, Brain, ChevronRight, FileText, Pin } from "lucide-react";
import { Link } from "wouter";
import { memoryAddress, noteAddress } from "../addresses";
import type { Schemas, Source } from "../api/types";
import { count, day, sectionTitle } from "../ui/format";

export function Sources({ sources }: { sources: Source[] }) {
  // A note that was first hinted at and then read is listed once, as read.
  const byKey = new Map(sources.map((s) => [s.kind === "memory" ? s.text : `${s.path}#${s.section_id}`, s]));
  if (!byKey.size) return null;
  return (
    <ul className="chips sources" aria-label="Sources">
      {[...byKey].map(([key, source]) => (
        <li key={key}>{source.kind === "memory" ? <Recalled {...source} /> : <FromNote {...source} />}</li>
      ))}
    </ul>
  );
}

const Recalled = ({ memory_id, text, at }: Schemas["MemorySource"]) => (
  <Link className="chip" href={memoryAddress(memory_id)} title={text}>
    <Brain role="img" aria-label="Remembered" /> <span>{text}</span> <time dateTime={at}>{day(at)}</time>
  </Link>
);

function FromNote({ path, section_id, heading, url }: Schemas["NoteSource"]) {
  const [Icon, how] = url ? [BookOpen, "Read"] : [FileText, "Related"];
  return (
    <Link className="chip" href={noteAddress(path, { section: section_id })} title={`${how}: ${path}`}>
      <Icon role="img" aria-label={how} /> <span>{sectionTitle(path, heading)}</span>
    </Link>
  );
}

/** What the model was told before the first message. */
export function Opening({ started: { pinned, agents_md } }: { started: Schemas["SessionStarted"] }) {
  const parts = [
    pinned.length && count(pinned.length, "pinned fact"),
    agents_md.length && "AGENTS.md",
  ].filter(Boolean);
  if (!parts.length) return null;
  return (
    <details className="fold opening">
      <summary>
        <ChevronRight className="chevron" /> <Pin /> Starts with {parts.join(" and ")}
      </summary>
      <Sources sources={pinned} />
      {agents_md.map((file) => (
        <p key={file} className="footnote">
          {file}
        </p>
      ))}
    </details>
  );
}

import { BookOpen, FileCode, FilePlus, History, Tag } from "lucide-react";
import { useMemo } from "react";
import { Link } from "wouter";
import { noteAddress } from "../addresses";
import type { Schemas } from "../api/types";
import { Header } from "../shell/Frame";
import { chooseVault } from "../system/vault";
import { Action, Button } from "../ui/buttons";
import { count, day, folderOf, titleOf } from "../ui/format";
import { Empty, Loaded, Section } from "../ui/states";
import { VirtualList } from "../ui/VirtualList";
import { createNote } from "./actions";
import { UploadButton } from "./Browser";
import { useAllNotes } from "./tree";

type Summary = Schemas["NoteSummary"];

const RECENT = 12;
const ROW_PIXELS = 58;

export function Home() {
  const notes = useAllNotes();
  const recent = useMemo(
    () => notes.data?.toSorted((a, b) => (a.modified < b.modified ? 1 : -1)).slice(0, RECENT),
    [notes.data],
  );
  return (
    <>
      <Header title="Notes" detail={notes.data && count(notes.data.length, "note")} />
      <div className="scroller">
        <div className="column page">
          <Loaded query={{ ...notes, data: recent }}>
            {(shown) => (shown.length ? <Overview recent={shown} /> : <NoNotes />)}
          </Loaded>
        </div>
      </div>
    </>
  );
}

const Overview = ({ recent }: { recent: Summary[] }) => (
  <>
    <div className="row wrap">
      <Button icon={FilePlus} onClick={() => createNote()}>
        New note
      </Button>
      <UploadButton>Add documents</UploadButton>
      <Link className="button" href="/notes?view=history">
        <History /> History
      </Link>
      <Link className="button" href="/notes?view=claude-md">
        <FileCode /> CLAUDE.md
      </Link>
    </div>
    <Section title="Lately edited">
      <ul className="rows">
        {recent.map((note) => (
          <li key={note.path}>
            <NoteRow note={note} />
          </li>
        ))}
      </ul>
    </Section>
  </>
);

const NoNotes = () => (
  <Empty icon={BookOpen} title="No notes yet">
    <p>Choose your Obsidian vault, write a first note, or turn a PDF or a Word file into one.</p>
    <div className="row centre">
      <Action className="primary" run={chooseVault}>
        Choose a vault
      </Action>
      <Button onClick={() => createNote()}>Write a note</Button>
      <UploadButton>Add documents</UploadButton>
    </div>
  </Empty>
);

export function Tagged({ tag }: { tag: string }) {
  const notes = useAllNotes(tag);
  return (
    <>
      <Header title={`#${tag}`} detail={notes.data && count(notes.data.length, "note")} />
      <Loaded query={notes}>
        {(all) =>
          all.length ? (
            <VirtualList
              key={tag}
              label="Tagged notes"
              items={all}
              keyOf={({ path }) => path}
              rowPixels={ROW_PIXELS}
            >
              {(note, tabIndex) => <NoteRow note={note} tabIndex={tabIndex} />}
            </VirtualList>
          ) : (
            <Empty icon={Tag} title="No note has this tag">
              <p>The sidebar lists the tags that are in use.</p>
            </Empty>
          )
        }
      </Loaded>
    </>
  );
}

const NoteRow = ({ note: { path, tags, modified }, tabIndex }: { note: Summary; tabIndex?: number }) => (
  <Link className="entry" href={noteAddress(path)} tabIndex={tabIndex}>
    <span className="grow">
      {titleOf(path)}
      <small>{[folderOf(path), ...tags.map((tag) => `#${tag}`)].join(" ")}</small>
    </span>
    <time dateTime={modified}>{day(modified)}</time>
  </Link>
);

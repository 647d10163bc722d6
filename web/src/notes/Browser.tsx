/** The sidebar of the notes: search, the tree and the tags. */

import { keepPreviousData } from "@tanstack/react-query";
import { ChevronRight, FilePlus, Hash, Lock, Upload } from "lucide-react";
import { memo, useEffect, useMemo, useState } from "react";
import { Link } from "wouter";
import { address, noteAddress } from "../addresses";
import { useGet } from "../api/queries";
import { act, Button, FileButton } from "../ui/buttons";
import { SearchBox, Segments } from "../ui/fields";
import { number, sectionTitle } from "../ui/format";
import { useSettled } from "../ui/hooks";
import { Loaded } from "../ui/states";
import { VirtualList } from "../ui/VirtualList";
import { createNote, uploadDocuments } from "./actions";
import { foldersAbove, rowsOf, treeOf, useAllNotes, type Row } from "./tree";

const ROW_PIXELS = 32;
const RESULTS = 30;

export const Browser = memo(({ path, tag }: { path?: string; tag?: string }) => {
  const [typed, setTyped] = useState("");
  const [part, setPart] = useState<"files" | "tags">(tag ? "tags" : "files");
  const q = useSettled(typed.trim());
  return (
    <>
      <div className="row">
        <Button className="grow" icon={FilePlus} onClick={() => createNote()}>
          New note
        </Button>
        <UploadButton />
      </div>
      <SearchBox label="Search notes" value={typed} onChange={setTyped} />
      {q ? (
        <Results q={q} />
      ) : (
        <>
          <Segments label="Browse by" options={["files", "tags"]} value={part} onChange={setPart} />
          {part === "files" ? <Tree path={path} /> : <Tags current={tag} />}
        </>
      )}
    </>
  );
});

export function UploadButton({ children }: { children?: string }) {
  const [busy, setBusy] = useState(false);

  async function upload(files: File[]) {
    setBusy(true);
    await act(() => uploadDocuments(files));
    setBusy(false);
  }

  const name = children
    ? {}
    : { "aria-label": "Upload documents", title: "Upload PDF, Word, HTML or text files" };
  return (
    <FileButton icon={Upload} multiple aria-busy={busy} onFiles={upload} {...name} children={children} />
  );
}

function Results({ q }: { q: string }) {
  const query = useGet(
    "/v1/kb/search",
    { query: { q, limit: RESULTS } },
    { placeholderData: keepPreviousData },
  );
  return (
    <nav className="side-list" aria-label="Results">
      <Loaded query={query}>
        {({ items }) =>
          items.length ? (
            items.map(({ path, section_id, heading, summary }) => (
              <Link
                key={`${path}#${section_id}`}
                className="item"
                href={noteAddress(path, { section: section_id })}
                title={path}
              >
                <span>
                  {sectionTitle(path, heading)}
                  <small>{summary}</small>
                </span>
              </Link>
            ))
          ) : (
            <p className="hint">Nothing was found. Try other words.</p>
          )
        }
      </Loaded>
    </nav>
  );
}

function Tree({ path }: { path?: string }) {
  const notes = useAllNotes();
  const [open, setOpen] = useState(
    () => new Set<string>(JSON.parse(sessionStorage.getItem("open folders") ?? "[]")),
  );
  const tree = useMemo(() => treeOf(notes.data ?? []), [notes.data]);
  const rows = useMemo(() => rowsOf(tree, open), [tree, open]);

  useEffect(() => setOpen((before) => new Set([...before, ...foldersAbove(path ?? "")])), [path]);
  useEffect(() => sessionStorage.setItem("open folders", JSON.stringify([...open])), [open]);

  function show(folder: string, wanted: boolean) {
    setOpen(new Set(wanted ? [...open, folder] : [...open].filter((each) => each !== folder)));
  }

  function rowView({ path: own, name, depth, note }: Row, tabIndex: number) {
    const shared = {
      className: "item",
      tabIndex,
      style: { paddingLeft: `${0.5 + 0.85 * depth + (note ? 0.3 : 0)}rem` },
    };
    return note ? (
      <Link {...shared} href={noteAddress(own)} aria-current={own === path && "page"}>
        <span>{name}</span> {note.private && <Lock role="img" aria-label="Private" />}
      </Link>
    ) : (
      <button
        {...shared}
        aria-expanded={open.has(own)}
        onClick={() => show(own, !open.has(own))}
        onKeyDown={({ key }) =>
          (key === "ArrowRight" || key === "ArrowLeft") && show(own, key === "ArrowRight")
        }
      >
        <ChevronRight className="chevron" /> <span>{name}</span>
      </button>
    );
  }

  return (
    <Loaded query={notes}>
      {() =>
        rows.length ? (
          <VirtualList
            label="Files"
            items={rows}
            keyOf={(row) => row.path}
            rowPixels={ROW_PIXELS}
            current={rows.findIndex((row) => row.path === path)}
          >
            {rowView}
          </VirtualList>
        ) : (
          <p className="hint">Your notes will be listed here.</p>
        )
      }
    </Loaded>
  );
}

const Tags = ({ current }: { current?: string }) => (
  <Loaded query={useGet("/v1/kb/tags")}>
    {({ items }) =>
      items.length ? (
        <VirtualList label="Tags" items={items} keyOf={({ tag }) => tag} rowPixels={ROW_PIXELS}>
          {({ tag, notes }, tabIndex) => (
            <Link
              className="item"
              tabIndex={tabIndex}
              href={address("/notes", { tag })}
              aria-current={tag === current && "page"}
            >
              <Hash /> <span>{tag}</span> <small>{number(notes)}</small>
            </Link>
          )}
        </VirtualList>
      ) : (
        <p className="hint">Write #something in a note to tag it.</p>
      )
    }
  </Loaded>
);

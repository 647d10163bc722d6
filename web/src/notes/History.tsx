import { History } from "lucide-react";
import { useMemo } from "react";
import { Link } from "wouter";
import { address, noteAddress } from "../addresses";
import { useGet, usePages } from "../api/queries";
import type { Schemas } from "../api/types";
import { Header } from "../shell/Frame";
import { moment } from "../ui/format";
import { Empty, Loaded } from "../ui/states";
import { VirtualList } from "../ui/VirtualList";
import { NoteHeader } from "./NoteHeader";
import { hunksBetween, SideBySide } from "./SideBySide";
import { Undo } from "./Undo";

const ROW_PIXELS = 58;
const MOST_FILES = 30;
const SHOWN_CHARACTERS = 200_000;

const byline = ({ by, at }: Schemas["Change"]) =>
  `${{ owner: "You", assistant: "Hearth" }[by] ?? by} · ${moment(at)}`;

export function HistoryPage({ path }: { path?: string }) {
  const changes = usePages("/v1/kb/history", { path });
  return (
    <>
      <NoteHeader title="History" path={path} />
      <Loaded query={changes}>
        {(all) =>
          all.length ? (
            <VirtualList
              label="Changes"
              items={all}
              keyOf={({ id }) => id}
              rowPixels={ROW_PIXELS}
              more={changes.more}
            >
              {(change, tabIndex) => (
                <Link className="entry" tabIndex={tabIndex} href={address("/notes", { change: change.id })}>
                  <span className="grow">
                    {change.summary}
                    <small>{byline(change)}</small>
                  </span>
                  {change.undone && <span className="badge">Undone</span>}
                </Link>
              )}
            </VirtualList>
          ) : (
            <Empty icon={History} title="No changes yet">
              <p>
                Edit a note here or ask Hearth to, and the change is listed with an undo. Edits in Obsidian
                are not.
              </p>
            </Empty>
          )
        }
      </Loaded>
    </>
  );
}

export function ChangePage({ id }: { id: number }) {
  const query = useGet("/v1/kb/history/{id}", { path: { id } });
  return (
    <>
      <Header title={query.data?.summary ?? "History"} detail={query.data && byline(query.data)}>
        {query.data && <Undo change={id} />}
      </Header>
      <div className="scroller" tabIndex={0}>
        <div className="column page wide">
          <Loaded query={query}>
            {({ files }) => (
              <>
                {files.slice(0, MOST_FILES).map((file) => (
                  <FileChange key={file.path} {...file} />
                ))}
                {files.length > MOST_FILES && (
                  <p className="muted">And {files.length - MOST_FILES} more notes.</p>
                )}
              </>
            )}
          </Loaded>
        </div>
      </div>
    </>
  );
}

function FileChange({ path, before, after }: Schemas["ChangedFile"]) {
  const hunks = useMemo(
    () => (before === null || after === null ? [] : hunksBetween(before, after)),
    [before, after],
  );
  return (
    <div className="stack">
      {after === null ? <span>{path}</span> : <Link href={noteAddress(path)}>{path}</Link>}
      {before === null || after === null ? (
        <pre className={`card wrapped ${after === null ? "removed" : "added"}`}>
          {(before ?? after)!.slice(0, SHOWN_CHARACTERS) || "(Empty)"}
        </pre>
      ) : (
        <SideBySide hunks={hunks} />
      )}
    </div>
  );
}

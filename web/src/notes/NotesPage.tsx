import { FilePlus, FileQuestion } from "lucide-react";
import { Redirect } from "wouter";
import { noteAddress, useAddressQuery } from "../addresses";
import { useGet } from "../api/queries";
import { Header, Side } from "../shell/Frame";
import { Action, Button } from "../ui/buttons";
import { Advice, Empty, Loaded } from "../ui/states";
import { createNote, putNote, showReceipt } from "./actions";
import { Bridge } from "./Bridge";
import { Browser } from "./Browser";
import { Editor } from "./Editor";
import { contentOf, fileIn, keepEdit, unsavedEdit, type Edit } from "./edits";
import { ChangePage, HistoryPage } from "./History";
import { Home, Tagged } from "./Home";
import { JobPage } from "./Refine";
import { Reader } from "./Reader";
import "./notes.css";

export default function NotesPage() {
  const query = Object.fromEntries(useAddressQuery());
  return (
    <>
      <Side>
        <Browser path={query.path} tag={query.tag} />
      </Side>
      <Content {...query} />
    </>
  );
}

function Content({ path, name, section, view, tag, job, change }: Record<string, string | undefined>) {
  if (job) return <JobPage id={job} />;
  if (change) return <ChangePage id={Number(change)} />;
  if (view === "history") return <HistoryPage path={path} />;
  if (view === "claude-md") return <Bridge />;
  if (path) return <NoteAt key={path} path={path} section={section} isEditing={view === "edit"} />;
  if (name) return <NoteNamed name={name} section={section} />;
  return tag ? <Tagged tag={tag} /> : <Home />;
}

function NoteAt({ path, section, isEditing }: { path: string; section?: string; isEditing: boolean }) {
  // An editor stays open on a note that has gone meanwhile, so that its text can be saved again.
  const { data: note, error } = useGet("/v1/kb/notes/{path}", { path: { path } });
  if (note && isEditing) return <Editor key={note.url} note={note} />;
  if (error?.status === 404) return <Missing name={path} message={error.message} />;
  return note ? <Reader note={note} section={section} /> : <Pending error={error} />;
}

function NoteNamed({ name, section }: { name: string; section?: string }) {
  const { data, error } = useGet("/v1/kb/outline", { query: { path: name } }, { gcTime: 0 });
  if (data) return <Redirect replace href={noteAddress(data.path, { section })} />;
  return error?.status === 404 ? <Missing name={name} message={error.message} /> : <Pending error={error} />;
}

const Pending = ({ error }: { error: Error | null }) => (
  <>
    <Header title="Notes" />
    <div className="column">
      <Loaded query={{ error }}>{() => null}</Loaded>
    </div>
  </>
);

function Missing({ name, message }: { name: string; message: string }) {
  const vault = useGet("/v1/kb/vault").data;
  const file = vault && fileIn(vault.path, name);
  const edit = file && unsavedEdit(file);

  async function rescue() {
    showReceipt(await putNote(name, { content: contentOf(edit as Edit) }));
    keepEdit(file!);
  }

  return (
    <>
      <Header title="Notes" />
      <Empty icon={FileQuestion} title="No such note">
        <p>
          <Advice text={message} />
        </p>
        {edit ? (
          <Action className="primary" run={rescue}>
            Bring it back with your unsaved edit
          </Action>
        ) : (
          <Button className="primary" icon={FilePlus} onClick={() => createNote(name.replace(/\.md$/i, ""))}>
            Create it
          </Button>
        )}
      </Empty>
    </>
  );
}

import { useEffect, useState } from "react";
import { useLocation } from "wouter";
import { noteAddress } from "../addresses";
import { hasStatus } from "../api/client";
import { get } from "../api/queries";
import type { Note } from "../api/types";
import { Header } from "../shell/Frame";
import { act, Action, Button } from "../ui/buttons";
import { ask } from "../ui/dialogs";
import { Segments } from "../ui/fields";
import { titleOf } from "../ui/format";
import { useShortcut } from "../ui/hooks";
import { Problem } from "../ui/states";
import { toast } from "../ui/toasts";
import { putNote, showReceipt } from "./actions";
import { Conflicts } from "./Conflicts";
import {
  contentOf,
  fileIn,
  fileOf,
  isChanged,
  keepEdit,
  linesOf,
  merged,
  unsavedEdit,
  type Edit,
} from "./edits";
import { NoteText } from "./NoteText";

const editOf = ({ content, version }: Note, text = linesOf(content).join("\n")): Edit => ({
  base: content,
  version,
  text,
});

export function Editor({ note }: { note: Note }) {
  const { path } = note;
  const file = fileOf(note);
  const [, navigate] = useLocation();
  const [edit, setEdit] = useState(() => unsavedEdit(file) ?? editOf(note));
  const [mode, setMode] = useState<"write" | "preview">("write");
  const [theirs, setTheirs] = useState<Note>();
  const [isKept, setKept] = useState(true);
  const changed = isChanged(edit);

  useEffect(() => setKept(keepEdit(file, edit)), [file, edit]);
  // With nothing to lose, it follows what is saved elsewhere.
  useEffect(() => setEdit((now) => (isChanged(now) ? now : editOf(note))), [note]);
  useShortcut("s", () => theirs || act(() => save(edit)));

  function leave() {
    keepEdit(file);
    navigate(noteAddress(path), { replace: true });
  }

  /** Resolves to whether it is saved. Changes to different lines are joined, and the rest is the owner's choice. */
  async function save(wanted: Edit): Promise<boolean> {
    if (fileIn((await get("/v1/kb/vault")).path, path) !== file) {
      throw new Error("Another vault has been chosen. Your edit is kept: choose its vault again to save it.");
    }
    const content = contentOf(wanted);
    try {
      const receipt = await putNote(path, { content, version: wanted.version || null });
      // What was typed while it was on its way stays.
      setEdit((now) => ({
        base: content,
        version: receipt.version!,
        text: now.text === edit.text ? wanted.text : now.text,
      }));
      setTheirs(undefined);
      showReceipt(receipt);
      return true;
    } catch (error) {
      if (!hasStatus(error, 409)) throw error;
      const latest = await get("/v1/kb/notes/{path}", { path: { path } }).catch((gone) => {
        if (!hasStatus(gone, 404)) throw gone;
      });
      if ((latest?.version ?? "") === wanted.version) throw error;
      return latest ? join(wanted, latest) : save({ ...wanted, version: "" });
    }
  }

  async function join(wanted: Edit, latest: Note) {
    const regions = merged(wanted, latest.content);
    if (regions.every(Array.isArray)) {
      toast("This note was also changed elsewhere. Both changes are kept.");
      return save(editOf(latest, regions.flat().join("\n")));
    }
    setEdit(wanted);
    setTheirs(latest);
    return false;
  }

  const saveAndLeave = async (wanted: Edit) => (await save(wanted)) && leave();
  const discard = () =>
    ask({
      title: "Discard your changes?",
      body: <p>The note stays as it was last saved.</p>,
      submit: "Discard",
      dangerous: true,
      run: leave,
    });

  if (theirs) {
    return (
      <Conflicts
        title={titleOf(path)}
        regions={merged(edit, theirs.content)}
        onBack={() => setTheirs(undefined)}
        onSave={(text) => saveAndLeave(editOf(theirs, text))}
      />
    );
  }
  return (
    <>
      <Header title={titleOf(path)} detail={changed ? "Not saved yet" : "Editing"}>
        <Button onClick={changed ? discard : leave}>{changed ? "Discard" : "Close"}</Button>
        <Action
          className="primary"
          aria-keyshortcuts="Control+S"
          run={() => (changed ? saveAndLeave(edit) : leave())}
        >
          Save
        </Action>
      </Header>
      <div className="column editor">
        <Problem
          text={
            isKept ? null : "This edit is too large for the browser to keep. Save before you leave the page."
          }
        />
        <Segments label="Show" options={["write", "preview"]} value={mode} onChange={setMode} />
        <textarea
          aria-label="Markdown"
          autoFocus
          hidden={mode !== "write"}
          placeholder="Write in Markdown. [[Name]] links to another note."
          value={edit.text}
          onChange={({ target }) => setEdit({ ...edit, text: target.value })}
        />
        {mode === "preview" && (
          <div className="scroller" tabIndex={0}>
            <NoteText note={note} text={edit.text} />
          </div>
        )}
      </div>
    </>
  );
}

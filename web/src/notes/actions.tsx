/** Changes to the vault. Each leaves a receipt with an undo. */

import { navigate } from "wouter/use-browser-location";
import { jobAddress, noteAddress } from "../addresses";
import { api, raw, replyOf } from "../api/client";
import type { Note, Schemas } from "../api/types";
import { act, Action } from "../ui/buttons";
import { ask } from "../ui/dialogs";
import { Checkbox, Field } from "../ui/fields";
import { toast } from "../ui/toasts";
import { fileOf, moveEdit } from "./edits";
import { undoChange } from "./Undo";

const withEnding = (name: string) => (/(\.md|\/)$/i.test(name) ? name : `${name}.md`);

export function showReceipt({ change, summary, notices }: Schemas["Receipt"]) {
  async function undo() {
    const { path, version, summary } = await replyOf(undoChange(change!));
    toast(summary);
    if (location.pathname === "/notes") navigate(version ? noteAddress(path) : "/notes");
  }
  toast([summary, ...notices].join(". "), { action: change && <Action run={undo}>Undo</Action> });
}

export const putNote = (path: string, body: Schemas["NewContent"]) =>
  replyOf(api.PUT("/v1/kb/notes/{path}", { params: { path: { path } }, body }));

export const createNote = (name = "") =>
  ask({
    title: "New note",
    body: (
      <Field
        label="Name"
        name="name"
        required
        defaultValue={name}
        hint="With a folder if you like: Recipes/Soup"
      />
    ),
    submit: "Create",
    async run(field) {
      const { path } = await putNote(withEnding(field("name")), { content: "" });
      navigate(noteAddress(path, { view: "edit" }));
    },
  });

export const moveNote = ({ path, version, url }: Note) =>
  ask({
    title: "Rename or move",
    body: (
      <Field
        label="New path"
        name="to"
        required
        defaultValue={path.replace(/\.md$/i, "")}
        hint="Links to it follow."
      />
    ),
    submit: "Move",
    async run(field) {
      const body = { from: path, to: withEnding(field("to")), version };
      const receipt = await replyOf(api.POST("/v1/kb/move", { body }));
      moveEdit(fileOf({ url }), fileOf(receipt));
      navigate(noteAddress(receipt.path), { replace: true });
      showReceipt(receipt);
    },
  });

export const deleteNote = ({ path, version }: Note) =>
  act(async () => {
    showReceipt(
      await replyOf(api.DELETE("/v1/kb/notes/{path}", { params: { path: { path }, query: { version } } })),
    );
    navigate("/notes");
  });

export const refineNote = ({ path }: Note) =>
  ask({
    title: "Refine with the large model",
    body: (
      <>
        <Field
          label="Instructions"
          name="instructions"
          required
          maxLength={2000}
          defaultValue="Make it clearer and fix mistakes"
          hint="You can compare the result and undo it. If you edit the note meanwhile, your edit wins."
        />
        <Checkbox label="Start now, rather than when the chat is quiet" name="now" defaultChecked />
      </>
    ),
    submit: "Refine",
    async run(field) {
      const body = { path, instructions: field("instructions"), now: !!field("now") };
      navigate(jobAddress((await replyOf(api.POST("/v1/kb/refine", { body }))).job_id));
    },
  });

/** One that fails does not hold up the others. */
export async function uploadDocuments(files: File[]) {
  const failures = [];
  for (const file of files) {
    const form = new FormData();
    form.set("file", file);
    try {
      const receipt = await replyOf(api.POST("/v1/kb/upload", raw(form)));
      showReceipt(receipt);
      if (files.length === 1) navigate(noteAddress(receipt.path));
    } catch (error) {
      failures.push((error as Error).message);
    }
  }
  if (failures.length) throw new Error(failures.join(" "));
}

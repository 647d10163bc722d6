import { X } from "lucide-react";
import { api, raw, readEvents } from "../api/client";
import { refresh } from "../api/queries";
import type { Schemas } from "../api/types";
import { DrawOffer } from "../system/Drawing";
import { Button } from "../ui/buttons";
import { ask } from "../ui/dialogs";
import { Field } from "../ui/fields";
import { count, number } from "../ui/format";
import { Problem, Progress } from "../ui/states";
import { Store, useStore } from "../ui/store";

/** Outside the page, so that an import goes on while another one is looked at. */
const latest = new Store<Partial<Schemas["ImportProgress"]> | undefined>(undefined);

export const importFile = () =>
  ask({
    title: "Import chats",
    body: (
      <Field
        label="An export"
        type="file"
        name="file"
        required
        accept=".zip,.json"
        hint="The zip from ChatGPT or Claude, its conversations.json, or an export of Hearth’s memory. Importing it again adds only what is missing."
      />
    ),
    submit: "Import",
    run: (_, form) => void upload(form.get("file") as File),
  });

async function upload(file: File) {
  const cutOff = "The import was cut off. Import the file again to add the rest.";
  latest.set({});
  try {
    const { response } = await api.POST("/v1/memory/import-file", { ...raw(file), parseAs: "stream" });
    await readEvents<Schemas["ImportProgress"]>(response, (progress) => latest.set(progress)).catch(() => {});
    if (!latest.value?.done && !latest.value?.error) latest.set({ error: cutOff });
  } catch (error) {
    latest.set({ error: (error as Error).message });
  }
  await refresh();
}

export function ImportProgress() {
  const progress = useStore(latest);
  if (!progress) return null;
  const { read, size, conversations = 0, messages = 0, added = 0, done, error } = progress;
  const dismiss = <Button icon={X} label="Dismiss" onClick={() => latest.set(undefined)} />;
  if (error) return <Problem text={error}>{dismiss}</Problem>;
  return (
    <div className="card stack">
      {done ? (
        <>
          <div className="row">
            <span className="grow" role="status">
              Read {count(messages, "message")} in {count(conversations, "conversation")}, and added{" "}
              {number(added)}.
            </span>
            {dismiss}
          </div>
          <DrawOffer />
        </>
      ) : (
        <Progress label="Importing…" detail={count(messages, "message")} done={read} total={size} />
      )}
    </div>
  );
}

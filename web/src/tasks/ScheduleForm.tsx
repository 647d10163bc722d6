import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { api, replyOf } from "../api/client";
import type { Schemas } from "../api/types";
import { ask } from "../ui/dialogs";
import { Checkbox, Field, FolderField } from "../ui/fields";
import { capitalised, moment } from "../ui/format";
import { useSettled } from "../ui/hooks";

type Schedule = Schemas["Schedule"];

const TYPING_MS = 300;
const EXAMPLES = "Such as “in 20 minutes”, “weekdays at 09:00”, “every 2h”, or cron.";

export function askForSchedule(old?: Schedule) {
  ask({
    title: old ? "Edit the schedule" : "New schedule",
    body: <Fields old={old} />,
    submit: "Save",
    run: (field, form) => {
      const [prompt, when, folder] = [field("prompt"), field("when"), field("folder")];
      const body = { prompt, when, reminder: form.has("reminder") };
      return old
        ? api.PATCH("/v1/schedules/{id}", {
            params: { path: { id: old.id } },
            body: { ...body, working_dir: folder },
          })
        : api.POST("/v1/schedules", { body: { ...body, working_dir: folder || null } });
    },
  });
}

function Fields({ old }: { old?: Schedule }) {
  const [when, setWhen] = useState(old?.when ?? "");
  const [isReminder, setReminder] = useState(old?.reminder ?? true);
  const settled = useSettled(when.trim(), TYPING_MS);
  const isChanged = settled !== "" && settled !== old?.when;
  const { data, error } = useQuery({
    queryKey: ["times", settled, old?.timezone],
    queryFn: () =>
      replyOf(api.POST("/v1/schedules/preview", { body: { when: settled, timezone: old?.timezone } })),
    enabled: isChanged,
    placeholderData: keepPreviousData,
  });
  const times = isChanged ? data : settled ? old : undefined;
  const next = times?.next_runs[1] ? ` Next: ${times.next_runs.slice(0, 3).map(moment).join("; ")}` : "";
  const hint = error?.message ?? (times ? `${capitalised(times.meaning)}.${next}` : EXAMPLES);
  return (
    <>
      <label className="field">
        What
        <textarea name="prompt" required rows={2} defaultValue={old?.prompt} />
      </label>
      <Field
        label="When"
        name="when"
        required
        value={when}
        onChange={({ target }) => setWhen(target.value)}
        hint={<span role="status">{hint}</span>}
      />
      <Checkbox
        label="Only remind me. Otherwise Hearth carries it out."
        name="reminder"
        checked={isReminder}
        onChange={({ target }) => setReminder(target.checked)}
      />
      {!isReminder && (
        <FolderField
          label="Folder"
          name="folder"
          defaultValue={old?.working_dir ?? ""}
          hint="Empty for the workspace. A run asks before it changes anything; answer “Always” to allow that for this schedule."
        />
      )}
    </>
  );
}

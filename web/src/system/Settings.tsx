import { Upload } from "lucide-react";
import { useState } from "react";
import { useLocation } from "wouter";
import { chatAddress } from "../addresses";
import { api, raw, replyOf } from "../api/client";
import { useGet } from "../api/queries";
import type { Schemas } from "../api/types";
import { act, FileButton } from "../ui/buttons";
import { Segments } from "../ui/fields";
import { Loaded, Section } from "../ui/states";
import { chosenTheme, showTheme, THEMES } from "../ui/theme";

type Setting = Schemas["Setting"];

const MEANINGS: Record<Setting["name"], [label: string, meaning: string]> = {
  num_ctx: ["Context window", "In tokens. A larger one takes more memory."],
  think: ["Let the model reason", "Slower, and sometimes better. Only some models can."],
  model_memory_gb: ["Memory for models", "In GB, for all that are loaded together."],
  keep_alive_minutes: ["Keep an idle model", "In minutes."],
  quiet_seconds: ["Quiet before background work", "In seconds without chat, before a job may swap models."],
  memory_max_age_days: ["Archive old plans", "After this many days."],
  memory_max_facts: ["Most facts", "Beyond this many, the least valuable are archived."],
  index_note: ["Index and log in the vault", "Kept in its _Hearth folder."],
  timezone: ["Time zone", "Such as Europe/Lisbon."],
  plan_from_steps: ["Make a plan from", "This many steps in a request. 0 is only when you ask."],
  voice_silence_ms: ["Silence that ends what you say", "In milliseconds. Raise it if you are cut off."],
  voice_speed: ["Speed of speech", "From 0.5 to 2."],
};
const KEYS = [
  ["Enter", "Send; with Shift, a new line"],
  ["Esc", "Stop the reply"],
  ["↑", "Edit your last message"],
  ["Space", "With voice on, hold to talk"],
  ["Ctrl K", "Search"],
  ["Ctrl Shift O", "New chat"],
  ["Ctrl S", "Save the note"],
];

export function Settings() {
  const [theme, setTheme] = useState(chosenTheme);
  const [, navigate] = useLocation();

  function changeTheme(chosen: string) {
    showTheme(chosen);
    setTheme(chosen);
  }

  async function importChat(file: File) {
    navigate(chatAddress((await replyOf(api.POST("/v1/agent/sessions/import", raw(file)))).session_id));
  }

  return (
    <>
      <ul className="rows">
        <li className="entry">
          <span className="grow">Theme</span>
          <Segments label="Theme" options={THEMES} value={theme} onChange={changeTheme} />
        </li>
        <li className="entry">
          <span className="grow">
            Bring back a chat<small>From a JSONL export.</small>
          </span>
          <FileButton icon={Upload} accept=".jsonl" onFiles={([file]) => act(() => importChat(file!))}>
            Import
          </FileButton>
        </li>
      </ul>
      <Section title="From the next start">
        <Loaded query={useGet("/v1/settings")}>
          {({ items }) => (
            <ul className="rows">
              {items.map((setting) => (
                <SettingRow key={setting.name} {...setting} />
              ))}
            </ul>
          )}
        </Loaded>
      </Section>
      <Section title="Keyboard">
        <dl className="facts">
          {KEYS.map(([keys, meaning]) => (
            <div key={keys}>
              <dt>
                <kbd>{keys}</kbd>
              </dt>
              <dd>{meaning}</dd>
            </div>
          ))}
        </dl>
      </Section>
    </>
  );
}

function SettingRow({ name, value, running, default: usual, fixed }: Setting) {
  const [label, meaning] = MEANINGS[name];
  const save = (wanted: Setting["value"]) =>
    act(() => api.PUT("/v1/settings/{name}", { params: { path: { name } }, body: { value: wanted } }));
  return (
    <li className="entry">
      <label className="grow" htmlFor={name}>
        {label} {value !== running && <span className="badge">Saved. Restart Hearth to use it</span>}
        <small>
          {meaning} {fixed && `Set by HEARTH_${name.toUpperCase()}.`}
        </small>
      </label>
      {typeof usual === "boolean" ? (
        <input
          id={name}
          type="checkbox"
          role="switch"
          disabled={fixed}
          defaultChecked={!!value}
          onChange={({ target }) => save(target.checked)}
        />
      ) : (
        <input
          id={name}
          className="short"
          disabled={fixed}
          defaultValue={`${value ?? ""}`}
          placeholder={`${usual ?? "Automatic"}`}
          onKeyDown={({ key, currentTarget }) => key === "Enter" && save(currentTarget.value.trim())}
          onBlur={({ target }) => target.value !== `${value ?? ""}` && save(target.value.trim())}
        />
      )}
    </li>
  );
}

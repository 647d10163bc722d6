/** What can be done to a chat, from the list or from its own page. */

import { navigate } from "wouter/use-browser-location";
import { chatAddress } from "../addresses";
import { api, replyOf } from "../api/client";
import { get } from "../api/queries";
import type { Schemas } from "../api/types";
import { ask } from "../ui/dialogs";
import { download } from "../ui/download";
import { Field } from "../ui/fields";
import { Store } from "../ui/store";
import { dropDraft } from "./draft";

const NAME_CHARACTERS = 60;

/** Hearth lists no private chat, so the tab that started one keeps its id. */
class PrivateChats extends Store<string[]> {
  add = (id: string) => this.keep([id, ...this.value]);
  remove = (id: string) => this.keep(this.value.filter((each) => each !== id));

  private keep(ids: string[]) {
    sessionStorage.setItem("private chats", JSON.stringify(ids));
    this.set(ids);
  }
}

export const privateChats = new PrivateChats(JSON.parse(sessionStorage.getItem("private chats") ?? "[]"));

/** The latest change to a chat's title or pin, for its page to show. */
export const lastChanged = new Store<Schemas["SessionSummary"] | undefined>(undefined);

const of = (id: string) => ({ params: { path: { id } } });

export const changeChat = async (id: string, body: Schemas["SessionChange"]) =>
  lastChanged.set(await replyOf(api.PATCH("/v1/agent/session/{id}", { ...of(id), body })));

export const renameChat = (id: string, title: string) =>
  ask({
    title: "Rename this chat",
    body: <Field label="Title" name="title" defaultValue={title} maxLength={200} />,
    submit: "Rename",
    run: (field) => changeChat(id, { title: field("title") }),
  });

export const deleteChat = (id: string, title: string) =>
  ask({
    title: `Delete “${title}”?`,
    body: <p>Its messages leave Hearth’s memory too. This cannot be undone.</p>,
    submit: "Delete",
    dangerous: true,
    async run() {
      await api.DELETE("/v1/agent/session/{id}", of(id));
      if (location.pathname === chatAddress(id)) navigate("/", { replace: true });
      privateChats.remove(id);
      dropDraft(id);
    },
  });

export const exportChat = (id: string, title: string) =>
  ask({
    title: "Export this chat",
    body: (
      <div role="radiogroup" aria-label="Format">
        <label className="checkbox">
          <input type="radio" name="format" value="md" defaultChecked /> Markdown, to read
        </label>
        <label className="checkbox">
          <input type="radio" name="format" value="jsonl" /> JSONL with every tool call, to import again
        </label>
      </div>
    ),
    submit: "Download",
    async run(field) {
      const whole = () => replyOf(api.GET("/v1/agent/session/{id}/export", { ...of(id), parseAs: "blob" }));
      const name = `${title.slice(0, NAME_CHARACTERS).replace(/[.…?]+$/, "")}.${field("format")}`;
      download(name, await (field("format") === "md" ? asMarkdown(id, title) : whole()));
    },
  });

async function asMarkdown(id: string, title: string) {
  const parts = [`# ${title}\n`];
  for (let cursor: string | null = "0"; cursor;) {
    const page: Schemas["Page_HistoryMessage_"] = await get("/v1/agent/session/{id}/messages", {
      path: { id },
      query: { cursor: Number(cursor) },
    });
    parts.push(
      ...page.items.map(({ role, content }) => `## ${role === "user" ? "You" : "Hearth"}\n\n${content}\n`),
    );
    cursor = page.next_cursor;
  }
  return parts.join("\n");
}

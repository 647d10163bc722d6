/** Tells the owner of what reaches the inbox. If no tab does, Hearth uses the desktop. */

import { Link } from "wouter";
import { navigate } from "wouter/use-browser-location";
import { api } from "../api/client";
import { get, refresh } from "../api/queries";
import type { Schemas } from "../api/types";
import { sleep } from "../ui/sleep";
import { toast } from "../ui/toasts";

const RETRY_MS = 3000;
const TITLE_CHARACTERS = 100;
const INBOX = "/tasks/inbox";

const mayNotify = () => globalThis.Notification?.permission === "granted";
const canTell = () => mayNotify() || (!document.hidden && document.hasFocus());
const rest = () => sleep(RETRY_MS);

export async function followNews() {
  for (;;) {
    // One tab at a time, because a browser has only six connections to a server.
    const listening = canTell() ? (navigator.locks?.request("news", listen) ?? listen()) : rest();
    await listening.catch(rest);
  }
}

async function listen() {
  const { items } = await get("/v1/inbox/news");
  if (items.length) void refresh("/v1/inbox");
  for (const item of canTell() ? items.toReversed() : []) {
    tell(item);
    await api.PATCH("/v1/inbox/{id}", { params: { path: { id: item.id } }, body: { announced: true } });
  }
}

function tell({ id, kind, status, title, text }: Schemas["InboxItem"]) {
  const usual = kind === "reminder" ? "Reminder" : "Done";
  const heading = status === "waiting" ? "Needs your permission" : status === "failed" ? "Failed" : usual;
  const opening = title.length > TITLE_CHARACTERS ? `${title.slice(0, TITLE_CHARACTERS)}…` : title;
  const line = /^remind me/i.test(title) ? opening : `${heading}: ${opening}`;
  toast(line, { action: <Link href={INBOX}>Inbox</Link> });
  if (!mayNotify()) return;
  const notification = new Notification(line, {
    body: text,
    tag: `hearth ${id} ${status}`,
  });
  notification.onclick = () => {
    focus();
    navigate(INBOX);
  };
}

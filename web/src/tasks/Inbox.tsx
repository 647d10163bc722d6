import { Bell, CheckCheck, Inbox as Tray, Trash2 } from "lucide-react";
import { useEffect, useState } from "react";
import { Link } from "wouter";
import { chatAddress, noteAddress } from "../addresses";
import { api } from "../api/client";
import { BUSY_POLL_MS, refresh, usePages } from "../api/queries";
import type { Schemas } from "../api/types";
import { Markdown } from "../markdown/Markdown";
import { act, Action, Button } from "../ui/buttons";
import { capitalised, moment } from "../ui/format";
import { Empty, Loaded } from "../ui/states";

type Item = Schemas["InboxItem"];

const BADGES: Partial<Record<Item["status"], [text: string, tone: string]>> = {
  queued: ["Starting", ""],
  running: ["Running", ""],
  waiting: ["Needs you", "bad"],
  failed: ["Failed", "bad"],
  cancelled: ["Stopped", ""],
};
const isUnderWay = ({ status }: Item) => ["queued", "running", "waiting"].includes(status);

export function Inbox() {
  const [mayAsk, setMayAsk] = useState(globalThis.Notification?.permission === "default");
  const items = usePages("/v1/inbox", {});
  const allow = async () => setMayAsk((await Notification.requestPermission()) === "default");
  return (
    <>
      <div className="row end">
        {mayAsk && (
          <Action icon={Bell} run={allow}>
            Notify me in this browser
          </Action>
        )}
        {items.data?.some(({ read }) => !read) && (
          <Action icon={CheckCheck} run={() => api.PATCH("/v1/inbox", { body: { read: true } })}>
            Mark all as read
          </Action>
        )}
      </div>
      <Items pages={items} />
      {items.data?.length === 0 && (
        <Empty icon={Tray} title="Nothing has come in">
          <p>Reminders arrive here, and the results of scheduled tasks and research.</p>
          <Link className="button primary" href="/tasks/schedules">
            Schedule something
          </Link>
        </Empty>
      )}
    </>
  );
}

export function Items({ pages }: { pages: ReturnType<typeof usePages<"/v1/inbox">> }) {
  const isBusy = pages.data?.some(isUnderWay);
  useEffect(() => {
    const timer = isBusy ? setInterval(() => refresh("/v1/inbox"), BUSY_POLL_MS) : undefined;
    return () => clearInterval(timer);
  }, [isBusy]);
  return (
    <Loaded query={pages}>
      {(items) => (
        <>
          {items.map((item) => (
            <ItemCard key={item.id} item={item} />
          ))}
          {pages.more && <Button onClick={() => pages.more!()}>Show earlier ones</Button>}
        </>
      )}
    </Loaded>
  );
}

function ItemCard({ item }: { item: Item }) {
  const { id, kind, title, text, status, due_at, read, session_id, note } = item;
  const params = { path: { id } };
  const markRead = () => api.PATCH("/v1/inbox/{id}", { params, body: { read: true } });
  const [badge, tone] = BADGES[status] ?? [];
  return (
    <article className={read ? "card arrival" : "card arrival unread"} aria-label={title}>
      <header className="row">
        <h2 className="grow">{title}</h2>
        {badge && <span className={`badge ${tone}`}>{badge}</span>}
      </header>
      {text && <Markdown text={text} />}
      <footer className="row">
        <small className="grow">
          {capitalised(kind)} · {moment(due_at)}
        </small>
        {note && (
          <Link className="button" href={noteAddress(note)} onClick={() => act(markRead)}>
            Open the note
          </Link>
        )}
        {session_id && (
          <Link
            className={status === "waiting" ? "button primary" : "button"}
            href={chatAddress(session_id)}
            onClick={() => act(markRead)}
          >
            {status === "waiting" ? "Answer" : "Open the chat"}
          </Link>
        )}
        {isUnderWay(item) ? (
          <Action run={() => api.POST("/v1/inbox/{id}/cancel", { params })}>Stop</Action>
        ) : (
          <>
            {!read && <Action icon={CheckCheck} label="Mark as read" run={markRead} />}
            <Action
              icon={Trash2}
              label="Remove from the inbox"
              run={() => api.DELETE("/v1/inbox/{id}", { params })}
            />
          </>
        )}
      </footer>
    </article>
  );
}

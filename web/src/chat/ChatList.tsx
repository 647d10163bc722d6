import { EyeOff, Pin, PinOff, SquarePen, Trash2 } from "lucide-react";
import { memo, useState } from "react";
import { Link } from "wouter";
import { chatAddress } from "../addresses";
import { usePages } from "../api/queries";
import type { Schemas } from "../api/types";
import { Action, Button } from "../ui/buttons";
import { SearchBox } from "../ui/fields";
import { useSettled } from "../ui/hooks";
import { Loaded } from "../ui/states";
import { useStore } from "../ui/store";
import { changeChat, deleteChat, privateChats } from "./actions";

type Summary = Schemas["SessionSummary"];

const PAGE = 50;
const DAY_MS = 86_400_000;
const MONTH = new Intl.DateTimeFormat(undefined, { month: "long", year: "numeric" });

export const ChatList = memo(({ currentId }: { currentId?: string }) => {
  const [typed, setTyped] = useState("");
  const q = useSettled(typed.trim());
  const pinned = usePages("/v1/agent/sessions", { empty: false, pinned: true, q, limit: 1000 }, true);
  const others = usePages(
    "/v1/agent/sessions",
    { empty: false, pinned: false, runs: !!q, q, limit: PAGE },
    true,
  );
  const unsaved = useStore(privateChats);

  function groups(chats: Summary[]) {
    const all = [...(pinned.data ?? []), ...chats];
    if (!all.length)
      return (
        <p className="hint">
          {q ? "No chat has those words. Try fewer." : "Your chats will be listed here."}
        </p>
      );
    return [...Map.groupBy(all, groupOf)].map(([name, group]) => (
      <div key={name}>
        <h2>{name}</h2>
        <ul>
          {group.map((chat) => (
            <Row key={chat.session_id} chat={chat} current={chat.session_id === currentId} />
          ))}
        </ul>
      </div>
    ));
  }

  return (
    <>
      <div className="row">
        <Link className="button grow" href="/" aria-keyshortcuts="Control+Shift+O">
          <SquarePen /> New chat
        </Link>
        <Link className="button" href="/?private" aria-label="New private chat" title="New private chat">
          <EyeOff />
        </Link>
      </div>
      <SearchBox label="Search chats" value={typed} onChange={setTyped} />
      <nav className="side-list" aria-label="Chats">
        {unsaved.map((id) => (
          <Link key={id} className="item" href={chatAddress(id)} aria-current={id === currentId && "page"}>
            <EyeOff /> Private chat
          </Link>
        ))}
        <Loaded query={others}>{groups}</Loaded>
        {others.more && (
          <Button className="quiet" onClick={() => others.more!()}>
            Older chats
          </Button>
        )}
      </nav>
    </>
  );
});

function Row({
  chat: { session_id: id, title, pinned, match },
  current,
}: {
  chat: Summary;
  current: boolean;
}) {
  return (
    <li className="with-tools">
      <Link className="item" href={chatAddress(id, match?.event_id)} aria-current={current && "page"}>
        <span>
          {title}
          {match && !title.startsWith(match.excerpt.slice(0, 20)) && <small>{match.excerpt}</small>}
        </span>
      </Link>
      {/* The chat's own page has both for the keyboard, so Tab goes from chat to chat. */}
      <span className="tools">
        <Action
          tabIndex={-1}
          icon={pinned ? PinOff : Pin}
          label={`${pinned ? "Unpin" : "Pin"} ${title}`}
          run={() => changeChat(id, { pinned: !pinned })}
        />
        <Button tabIndex={-1} icon={Trash2} label={`Delete ${title}`} onClick={() => deleteChat(id, title)} />
      </span>
    </li>
  );
}

function groupOf({ pinned, updated_at }: Summary) {
  if (pinned) return "Pinned";
  const at = new Date(updated_at);
  const days = Math.round((new Date().setHours(0, 0, 0, 0) - new Date(at).setHours(0, 0, 0, 0)) / DAY_MS);
  return days < 1 ? "Today" : days < 2 ? "Yesterday" : days < 8 ? "Last 7 days" : MONTH.format(at);
}

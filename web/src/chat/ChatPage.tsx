import { useState } from "react";
import { useAddressQuery } from "../addresses";
import { Side } from "../shell/Frame";
import { Chat } from "./Chat";
import { ChatList } from "./ChatList";
import { Conversation } from "./conversation";
import "./chat.css";
import "./composer.css";

/** Without an id it is a new chat, which takes its options from the address. */
export function ChatPage({ id }: { id?: string }) {
  const query = useAddressQuery();
  const place = id ?? `?${query}`;
  const open = (key: number) => ({
    key,
    place,
    conversation: new Conversation(id, { save: !query.has("private"), working_dir: query.get("folder") }),
  });
  const [shown, setShown] = useState(() => open(0));

  // A new chat moves to its own address with its first message, and goes on as it is.
  if (shown.place !== place)
    setShown(id && id === shown.conversation.id ? { ...shown, place } : open(shown.key + 1));
  return (
    <>
      <Side>
        <ChatList currentId={id} />
      </Side>
      <Chat key={shown.key} conversation={shown.conversation} isNew={!id} at={Number(query.get("at"))} />
    </>
  );
}

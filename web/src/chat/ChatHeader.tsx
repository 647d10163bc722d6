import { Download, Pencil, Pin, PinOff, Trash2 } from "lucide-react";
import { memo } from "react";
import { Header } from "../shell/Frame";
import { Action, Button } from "../ui/buttons";
import { useStore } from "../ui/store";
import { changeChat, deleteChat, exportChat, lastChanged, renameChat } from "./actions";
import type { ChatState, Conversation } from "./conversation";

const TITLE_CHARACTERS = 80;

interface Props {
  conversation: Conversation;
  summary: ChatState["summary"];
  /** The first message, which is the title until Hearth has been asked again. */
  opening?: string;
  isPrivate: boolean;
}

export const ChatHeader = memo(({ conversation: { id }, summary, opening, isPrivate }: Props) => {
  const changed = useStore(lastChanged);
  const known = changed && changed.session_id === id ? changed : summary;
  if (!id || opening === undefined)
    return <Header title={isPrivate ? "Private chat" : known?.title || "New chat"} />;
  // A tab's title ends up in the browser's history.
  const title = isPrivate ? "Private chat" : known?.title || opening.slice(0, TITLE_CHARACTERS);
  return (
    <Header title={title} detail={isPrivate ? "Not saved or remembered" : (known?.working_dir ?? undefined)}>
      {!isPrivate && (
        <>
          <Button icon={Pencil} label="Rename" onClick={() => renameChat(id, title)} />
          <Action
            icon={known?.pinned ? PinOff : Pin}
            label={known?.pinned ? "Unpin" : "Pin"}
            run={() => changeChat(id, { pinned: !known?.pinned })}
          />
        </>
      )}
      <Button icon={Download} label="Export" onClick={() => exportChat(id, title)} />
      <Button icon={Trash2} label="Delete" onClick={() => deleteChat(id, title)} />
    </Header>
  );
});

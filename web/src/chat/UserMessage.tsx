import { FileText, Pencil } from "lucide-react";
import { useEffect, useRef, useState } from "react";
import type { Schemas } from "../api/types";
import { Button, CopyButton } from "../ui/buttons";
import { MessageBox } from "./MessageBox";
import { rewrites } from "./rewrites";
import type { TurnActions } from "./TurnView";

interface Props extends TurnActions {
  id: number;
  message: Schemas["UserMessage"];
  isEditing?: boolean;
  canEdit: boolean;
}

export function UserMessage(props: Props) {
  const { id, message, isEditing, canEdit, conversation, onEdit } = props;
  const stored = `/v1/agent/session/${conversation.id}`;
  return (
    <div className="said">
      {message.attachments.length > 0 && (
        <ul className="chips" aria-label="Attached">
          {message.attachments.map(({ name, number, text }) => (
            <li key={number}>
              {text === null ? (
                <a href={`${stored}/images/${number}`} target="_blank">
                  <img src={`${stored}/images/${number}`} alt={name} loading="lazy" />
                </a>
              ) : (
                <a className="chip" href={`${stored}/outputs/${number}`} target="_blank">
                  <FileText /> <span>{name}</span>
                </a>
              )}
            </li>
          ))}
        </ul>
      )}
      {isEditing ? (
        <Editor {...props} />
      ) : (
        <div className="with-tools">
          <p className="words" dir="auto">
            {message.content}
          </p>
          <span className="tools">
            {canEdit && <Button icon={Pencil} label="Edit" onClick={() => onEdit(id)} />}
            <CopyButton text={message.content} label="Copy the message" />
          </span>
        </div>
      )}
    </div>
  );
}

function Editor({ id, message, conversation, onEdit, onSend }: Props) {
  const [found] = useState(rewrites(conversation.id).kept);
  const [text, setText] = useState(found?.text ?? message.content);
  const [origin, setOrigin] = useState(found?.origin ?? message.origin);
  const box = useRef<HTMLTextAreaElement>(null);
  const submit = () => text.trim() && onSend({ content: text.trim(), origin, replaces: id });

  useEffect(() => void rewrites(conversation.id).keep({ turn: id, text, origin }), [text, origin]);
  useEffect(() => {
    box.current!.focus();
    box.current!.selectionStart = text.length;
    return () => document.querySelector<HTMLElement>(".dock textarea")?.focus({ preventScroll: true });
  }, []);

  return (
    <div className="composer">
      <MessageBox
        ref={box}
        aria-label="Edited text"
        value={text}
        onChange={setText}
        onPastedWords={() => setOrigin("pasted")}
        onSubmit={submit}
        onKeyDown={({ key }) => key === "Escape" && onEdit()}
      />
      <div className="row end">
        <small className="grow muted">The chat goes on from here. What followed is kept, folded away.</small>
        <Button onClick={() => onEdit()}>Cancel</Button>
        <Button className="primary" onClick={submit}>
          Resend
        </Button>
      </div>
    </div>
  );
}

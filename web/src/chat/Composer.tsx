import { ArrowUp, FileText, Mic, Paperclip, Square, X } from "lucide-react";
import { useEffect, useRef, useState, type ReactNode } from "react";
import { act, Button, FileButton } from "../ui/buttons";
import { toast, toastError } from "../ui/toasts";
import type { Conversation, Message } from "./conversation";
import { NO_DRAFT, useDraft } from "./draft";
import { MessageBox } from "./MessageBox";
import { ReadAhead } from "./readAhead";

interface Props {
  conversation: Conversation;
  draftName: string;
  isPrivate: boolean;
  running: boolean;
  onSend: (message: Message) => Promise<boolean>;
  onSpoken: () => void;
  onEditLast: () => void;
  /** Further controls, beside the buttons. */
  children: ReactNode;
}

export function Composer({
  conversation,
  draftName,
  isPrivate,
  running,
  onSend,
  onSpoken,
  onEditLast,
  children,
}: Props) {
  const [sending, setSending] = useState(false);
  const [draft, setDraft] = useDraft(draftName, { isPrivate, held: sending });
  const [readAhead] = useState(() => new ReadAhead(conversation.readAhead));
  const [voice, setVoice] = useState<typeof import("../voice/VoiceBar")>();
  const box = useRef<HTMLTextAreaElement>(null);
  const { text, files } = draft;
  const add = (more: Iterable<File>) => setDraft((now) => ({ ...now, files: [...now.files, ...more] }));
  const isDropping = useFileDrop(add);
  const stop = () => act(conversation.stop);

  // Even an empty draft has the model read the chat so far.
  useEffect(() => {
    readAhead.typed(box.current!.value);
    if (matchMedia("(hover: hover)").matches) box.current!.focus(); // on a phone, the keyboard would cover the chat
    box.current!.selectionStart = box.current!.value.length;
    return () => readAhead.cancel();
  }, [readAhead]);

  useEffect(() => {
    const isFree = ({ key, target }: KeyboardEvent) =>
      key === "Escape" && !(target as Element).closest("dialog, aside, .said");
    const listener = (event: KeyboardEvent) => running && isFree(event) && stop();
    addEventListener("keydown", listener);
    return () => removeEventListener("keydown", listener);
  }, [running]);

  async function send() {
    if (files.length && !text.trim()) return toast("Add a few words to say what to do with the file.");
    if (running || sending || !text.trim()) return;
    readAhead.cancel();
    setSending(true);
    setDraft(NO_DRAFT);
    box.current!.focus();
    if (!(await onSend({ content: text.trim(), origin: draft.pasted ? "pasted" : "typed", files }))) {
      setDraft((since) => ({
        text: text + since.text,
        pasted: draft.pasted || since.pasted,
        files: [...files, ...since.files],
      }));
    }
    setSending(false);
  }

  return (
    <div
      className={isDropping ? "composer dropping" : "composer"}
      // A copy from a document also brings a picture of its text.
      onPaste={({ clipboardData }) => clipboardData.getData("text") || add([...clipboardData.files])}
    >
      {voice && (
        <voice.VoiceBar
          conversation={conversation}
          onSent={onSpoken}
          onUnsent={(words) => setDraft((now) => ({ ...now, text: `${now.text} ${words}`.trimStart() }))}
        />
      )}
      {files.length > 0 && (
        <ul className="chips" aria-label="To attach">
          {files.map((file, index) => (
            <li key={index} className="chip">
              {file.type.startsWith("image/") ? <Thumbnail file={file} /> : <FileText />}
              <span>{file.name}</span>
              <Button
                icon={X}
                label={`Remove ${file.name}`}
                onClick={() => setDraft({ ...draft, files: files.toSpliced(index, 1) })}
              />
            </li>
          ))}
        </ul>
      )}
      <MessageBox
        ref={box}
        aria-label="Message"
        placeholder={
          isDropping ? "Drop to attach" : isPrivate ? "Message Hearth in private" : "Message Hearth"
        }
        value={text}
        onChange={(typed) => {
          setDraft((now) => ({ ...now, text: typed, pasted: now.pasted && typed !== "" }));
          readAhead.typed(typed);
        }}
        onPastedWords={() => setDraft((now) => ({ ...now, pasted: true }))}
        onSubmit={send}
        onKeyDown={(event) => {
          if (event.key !== "ArrowUp" || text || running) return;
          event.preventDefault();
          onEditLast();
        }}
      />
      <div className="row">
        <FileButton icon={Paperclip} label="Attach files" multiple onFiles={add} />
        {children}
        <Button
          icon={Mic}
          label="Voice"
          aria-pressed={!!voice}
          onClick={() =>
            voice ? setVoice(undefined) : import("../voice/VoiceBar").then(setVoice, toastError)
          }
        />
        <Button
          className="primary send"
          icon={running ? Square : ArrowUp}
          label={running ? "Stop" : "Send"}
          aria-busy={sending}
          aria-disabled={!running && !text.trim()}
          onClick={running ? stop : send}
        />
      </div>
    </div>
  );
}

/** Anywhere on the page. Gives whether files are being held over it. */
function useFileDrop(onFiles: (files: File[]) => void) {
  const [isOver, setOver] = useState(false);
  useEffect(() => {
    const until = new AbortController();
    const listen = (name: "dragover" | "dragleave" | "drop") =>
      addEventListener(
        name,
        (event) => {
          if (!event.dataTransfer?.types.includes("Files")) return;
          event.preventDefault();
          setOver(name === "dragover");
          if (name === "drop") onFiles([...event.dataTransfer.files]);
        },
        until,
      );
    (["dragover", "dragleave", "drop"] as const).forEach(listen);
    return () => until.abort();
  }, []);
  return isOver;
}

function Thumbnail({ file }: { file: File }) {
  const [source, setSource] = useState<string>();
  useEffect(() => {
    const made = URL.createObjectURL(file);
    setSource(made);
    return () => URL.revokeObjectURL(made);
  }, [file]);
  return <img src={source} alt="" />;
}

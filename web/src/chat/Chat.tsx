import { MessageCircleOff } from "lucide-react";
import { useCallback, useEffect, useState } from "react";
import { Link, useLocation } from "wouter";
import { chatAddress } from "../addresses";
import { hasStatus } from "../api/client";
import { refresh, useModels } from "../api/queries";
import { Header } from "../shell/Frame";
import { Empty, Loading, Problem } from "../ui/states";
import { Store, useStore } from "../ui/store";
import { privateChats } from "./actions";
import { ChatHeader } from "./ChatHeader";
import { Composer } from "./Composer";
import { ContextMeter, LargeModelSwitch, PlanChoice } from "./controls";
import { isRunning, type Conversation, type Message } from "./conversation";
import { carryDraft, draftText, newChat } from "./draft";
import { rewrites } from "./rewrites";
import { Welcome } from "./Welcome";

const LIST_DELAY_MS = 500; // on a small machine, redrawing the list would delay the first word

// It brings the Markdown parser. With `lazy`, React would hold the first words back behind a fallback.
const transcript = new Store<typeof import("./Transcript") | Error | undefined>(undefined);
const loadTranscript = () =>
  transcript.value ??
  import("./Transcript").then(
    (module) => transcript.set(module),
    (error) => transcript.set(error),
  );

interface Props {
  conversation: Conversation;
  isNew: boolean;
  /** The id of an event to show, or 0. */
  at: number;
}

export function Chat({ conversation, isNew, at }: Props) {
  const state = useStore(conversation);
  const { turns, summary, problem } = state;
  const [editing, setEditing] = useState(() => rewrites(conversation.id).kept()?.turn);
  const [, navigate] = useLocation();
  const isUp = !useModels().error;
  const running = isRunning(state);
  const loaded = useStore(transcript);
  if (loaded instanceof Error && turns?.length) throw loaded;
  const Transcript = loaded instanceof Error ? undefined : loaded?.Transcript;
  const [wasPrivate] = useState(
    () => !conversation.options.save || privateChats.value.includes(conversation.id!),
  );
  const [plan, setPlan] = useState<boolean>();
  const isPrivate = summary ? !summary.saved : wasPrivate;

  useEffect(() => void (!isNew && loadTranscript()), [isNew]);
  useEffect(() => {
    if (isUp) void conversation.load();
  }, [conversation, isUp]);

  useEffect(() => {
    const load = () => void (document.hidden || conversation.load());
    addEventListener("visibilitychange", load);
    return () => {
      removeEventListener("visibilitychange", load);
      conversation.close();
    };
  }, [conversation]);

  const edit = useCallback(
    (turn?: number) => {
      rewrites(conversation.id).drop();
      setEditing(turn);
    },
    [conversation],
  );

  const send = useCallback(
    async (message: Message) => {
      if (!(await conversation.send(message))) return false;
      if (message.replaces) edit();
      setTimeout(() => refresh("/v1/agent/sessions"), LIST_DELAY_MS);
      return true;
    },
    [conversation],
  );

  function takeAddress() {
    if (!isNew) return;
    if (isPrivate) privateChats.add(conversation.id!);
    navigate(chatAddress(conversation.id!), { replace: true });
  }

  async function sendNext(message: Message) {
    const isSent = await send({ ...message, plan });
    if (isSent) takeAddress();
    return isSent;
  }

  function showSpoken() {
    void loadTranscript();
    void conversation.catchUp().then(() => refresh("/v1/agent/sessions"));
    takeAddress();
  }

  if (!isNew && hasStatus(problem, 404)) return <Gone id={conversation.id!} isPrivate={isPrivate} />;
  return (
    <>
      <ChatHeader
        conversation={conversation}
        summary={summary}
        opening={turns?.[0]?.message.content}
        isPrivate={isPrivate}
      />
      {turns?.length && Transcript ? (
        <Transcript
          {...{ conversation, turns, at, editing }}
          started={state.started}
          onEdit={edit}
          onSend={send}
        />
      ) : (
        <div className="scroller">
          {turns?.length === 0 ? (
            <Welcome options={conversation.options} started={state.started} />
          ) : (
            !problem && <Loading />
          )}
        </div>
      )}
      <div className="column dock" onInput={loadTranscript}>
        <Problem text={problem?.message} />
        <Composer
          conversation={conversation}
          draftName={isNew ? newChat(isPrivate) : conversation.id!}
          isPrivate={isPrivate}
          running={running}
          onSend={sendNext}
          onSpoken={showSpoken}
          onEditLast={() => edit(turns?.at(-1)?.id)}
        >
          <LargeModelSwitch conversation={conversation} role={state.role} disabled={running} />
          <PlanChoice plan={plan} onChange={setPlan} />
          <span className="grow" />
          {state.stats && <ContextMeter conversation={conversation} stats={state.stats} />}
        </Composer>
      </div>
    </>
  );
}

function Gone({ id, isPrivate }: { id: string; isPrivate: boolean }) {
  const unsent = draftText(id);

  function leave() {
    carryDraft(id, isPrivate);
    privateChats.remove(id);
  }

  return (
    <>
      <Header title="Chat" />
      <Empty icon={MessageCircleOff} title="This chat is gone">
        <p>{isPrivate ? "It was private, and Hearth has been restarted since." : "It has been deleted."}</p>
        {unsent && <p className="words">{unsent}</p>}
        <Link className="button primary" href={isPrivate ? "/?private" : "/"} onClick={leave}>
          {unsent ? "Take this to a new chat" : "Start a new chat"}
        </Link>
      </Empty>
    </>
  );
}

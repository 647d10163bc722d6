import { ChevronRight, RotateCcw, TriangleAlert } from "lucide-react";
import { memo, useEffect, useState, type ReactNode } from "react";
import type { TurnEnd } from "../api/types";
import { Markdown } from "../markdown/Markdown";
import { Button, CopyButton } from "../ui/buttons";
import { count, dotted, seconds } from "../ui/format";
import { Advice, Problem } from "../ui/states";
import type { Conversation, Message } from "./conversation";
import { Permission } from "./Permission";
import { Plan } from "./Plan";
import { Rating } from "./Rating";
import { Receipts } from "./Receipts";
import { Sources } from "./Sources";
import { ToolCall } from "./ToolCall";
import { replyText, type Call, type Reply, type Turn } from "./turns";
import { UserMessage } from "./UserMessage";

const WHY_IT_ENDED = {
  stop: "",
  cancelled: "Stopped.",
  length: "The reply was cut off, because the model’s window is full. Ask it to go on.",
  max_iterations: "The model kept calling tools and gave no answer. Try other words.",
  no_progress: "The model kept repeating a call and gave no answer. Try other words.",
  plan_stopped: "",
};

const isShownAsPlan = ({ name, result }: Call) => name === "update_plan" && !!result?.success;

/** For a small model, the result of a change is the reply. */
const isShownAsReceipt = ({ text }: Reply, before?: Reply | Call) =>
  before?.kind === "call" && !!before.result?.memory && before.result.output === text;

export interface TurnActions {
  conversation: Conversation;
  onEdit: (turn?: number) => void;
  onSend: (message: Message) => Promise<boolean>;
}

interface Props extends TurnActions {
  turn: Turn;
  isEditing?: boolean;
  isReplaced?: boolean;
}

export const TurnView = memo(({ turn, isEditing, isReplaced, ...actions }: Props) => {
  const { id, message, parts, end } = turn;
  const last = parts.at(-1);
  const isWriting = last?.kind === "reply" ? last.text !== "" : last && !last.result && !turn.status;
  const nested = parts.filter(
    (part): part is Call => part.kind === "call" && !!turn.plan?.[part.task ?? -1] && !isShownAsPlan(part),
  );
  const retry = () => actions.onSend({ content: message.content, origin: message.origin, replaces: id });
  return (
    <article className={isReplaced ? "past" : "turn"} aria-busy={!end}>
      {turn.replaced.length > 0 && (
        <Fold className="replaced" title={`${count(turn.replaced.length, "earlier turn")}, replaced`}>
          {turn.replaced.map((each) => (
            <TurnView key={each.id} turn={each} isReplaced {...actions} />
          ))}
        </Fold>
      )}
      <UserMessage
        id={id}
        message={message}
        isEditing={isEditing}
        canEdit={!!end && !isReplaced}
        {...actions}
      />
      {turn.plan && <Plan steps={turn.plan} calls={nested} waiting={!!turn.request} />}
      {parts.map((part, index) =>
        part.kind === "call"
          ? !isShownAsPlan(part) &&
            !nested.includes(part) && <ToolCall key={index} call={part} waiting={!!turn.request} />
          : !isShownAsReceipt(part, parts[index - 1]) && <ReplyView key={index} reply={part} />,
      )}
      {turn.request && (
        <Permission
          key={turn.request.request_id}
          request={turn.request}
          inRun={message.origin === "scheduled"}
        />
      )}
      {!end && !isWriting && !turn.request && <Waiting status={turn.status ?? "Thinking"} />}
      <Receipts turn={turn} conversation={actions.conversation} />
      <Sources sources={turn.sources} />
      {turn.notices.map((notice) => (
        <p className="footnote" key={notice}>
          <Advice text={notice} />
        </p>
      ))}
      {end?.type === "error" && <Problem text={end.message} />}
      {turn.rated?.content && (
        <Fold className="reasoning" title="Your correction">
          <p dir="auto">{turn.rated.content}</p>
        </Fold>
      )}
      {end && (
        <div className="ending">
          {replyText(turn) && <CopyButton text={replyText(turn)} label="Copy the reply" />}
          {!isReplaced && <Button icon={RotateCcw} label="Retry" onClick={retry} />}
          {!isReplaced && <Rating turn={turn} conversation={actions.conversation} />}
          <p className="footnote">{figuresOf(end)}</p>
        </div>
      )}
    </article>
  );
});

const Correction = ({ text }: { text: string }) => (
  <div className="correction" role="alert">
    <TriangleAlert />
    <p>
      <b>Warning from Hearth</b>
      <Advice text={text.trim()} />
    </p>
  </div>
);

const ReplyView = ({ reply: { reasoning, text, isCorrection } }: { reply: Reply }) => (
  <>
    {reasoning && (
      <Fold className="reasoning" title="Reasoning">
        <p>{reasoning.trim()}</p>
      </Fold>
    )}
    {text && (isCorrection ? <Correction text={text} /> : <Markdown text={text} />)}
  </>
);

/** What is inside is drawn only once it is opened. */
function Fold({ className, title, children }: { className: string; title: string; children: ReactNode }) {
  const [open, setOpen] = useState(false);
  return (
    <details className={`fold ${className}`} onToggle={({ currentTarget }) => setOpen(currentTarget.open)}>
      <summary>
        <ChevronRight className="chevron" /> {title}
      </summary>
      {open && children}
    </details>
  );
}

function Waiting({ status }: { status: string }) {
  const [waited, setWaited] = useState(0);
  useEffect(() => {
    const timer = setInterval(() => setWaited((before) => before + 1), 1000);
    return () => clearInterval(timer);
  }, []);
  return (
    <p className="waiting">
      <span className={waited ? "dot starting glowing" : "dot starting"} />{" "}
      <span role="status">{status}…</span>
      {waited > 1 && <span>{waited} s</span>}
    </p>
  );
}

function figuresOf(end: TurnEnd) {
  if (end.type === "error") return "";
  const { model, first_text_ms, duration_ms } = end.stats;
  const first = first_text_ms !== null && `first words in ${seconds(first_text_ms)}`;
  return dotted(WHY_IT_ENDED[end.reason], model, first, `${seconds(duration_ms)} in all`);
}

import { PencilLine, ThumbsDown, ThumbsUp } from "lucide-react";
import { Action, Button } from "../ui/buttons";
import { ask } from "../ui/dialogs";
import type { Conversation } from "./conversation";
import { replyText, type Turn } from "./turns";

const VERDICTS = [
  ["good", ThumbsUp, "Good reply"],
  ["bad", ThumbsDown, "Bad reply"],
] as const;

export function Rating({ turn, conversation }: { turn: Turn; conversation: Conversation }) {
  const { id, rated } = turn;
  const correct = () =>
    ask({
      title: "What should it have said?",
      body: (
        <>
          <textarea
            name="correction"
            aria-label="Correction"
            dir="auto"
            rows={8}
            defaultValue={rated?.content || replyText(turn)}
          />
          <p className="muted">
            This is kept for <code>hearth eval export</code>. The model in this chat is not told.
          </p>
        </>
      ),
      submit: "Save",
      run: (field) => conversation.rate({ turn: id, rating: "bad", correction: field("correction") }),
    });

  return (
    <>
      {VERDICTS.map(([verdict, icon, label]) => {
        const isGiven = rated?.rating === verdict;
        // A click must not discard a correction that took a while to write.
        const rate = () => conversation.rate({ turn: id, rating: isGiven ? null : verdict, correction: "" });
        return (
          <Action
            key={verdict}
            icon={icon}
            label={label}
            aria-pressed={isGiven}
            run={rated?.content ? correct : rate}
          />
        );
      })}
      <Button icon={PencilLine} label="Correct the reply" onClick={correct} />
    </>
  );
}

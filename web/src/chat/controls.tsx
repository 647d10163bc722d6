import { ListChecks, Sparkles } from "lucide-react";
import { useModels } from "../api/queries";
import type { Role, Schemas } from "../api/types";
import { Action, Button } from "../ui/buttons";
import { ask } from "../ui/dialogs";
import { number } from "../ui/format";
import type { Conversation } from "./conversation";

interface SwitchProps {
  conversation: Conversation;
  role?: Role;
  disabled: boolean;
}

export function LargeModelSwitch({ conversation, role, disabled }: SwitchProps) {
  const roles = useModels().data?.roles;
  const [chat, large] = ["chat", "refine"].map((name) => roles?.find((each) => each.role === name)?.model);
  const isOn = role === "refine";
  if (!isOn && (!large || large === chat)) return null;
  return (
    <Action
      className="pill"
      icon={Sparkles}
      aria-pressed={isOn}
      title={`Answer with ${large ?? "the large model"}`}
      disabled={disabled}
      run={() => conversation.switchModel(isOn ? "chat" : "refine")}
    >
      <span>Large model</span>
    </Action>
  );
}

/** Each press goes on to the next of: Hearth decides, always, never. */
export const PlanChoice = ({ plan, onChange }: { plan?: boolean; onChange: (plan?: boolean) => void }) => (
  <Button
    className="pill"
    icon={ListChecks}
    aria-pressed={plan !== undefined}
    title="Whether a request is split into tasks for specialists"
    onClick={() => onChange(plan === undefined ? true : plan ? false : undefined)}
  >
    <span>{plan === undefined ? "Plan: auto" : plan ? "Plan: always" : "Plan: never"}</span>
  </Button>
);

export function ContextMeter({
  conversation,
  stats,
}: {
  conversation: Conversation;
  stats: Schemas["TurnStats"];
}) {
  const { context_tokens: used, context_length: room } = stats;
  const percent = Math.round((100 * used) / (room || used));
  const explain = () =>
    ask({
      title: "The model’s window",
      body: (
        <p>
          This chat fills {number(used)} of {number(room)} tokens. Before it is full, Hearth gives the model a
          summary in place of the oldest turns. You will still see all of them.
        </p>
      ),
      submit: "Summarise now",
      run: () => conversation.compact(),
    });
  return (
    <Button className="quiet meter" onClick={explain}>
      <svg viewBox="0 0 20 20" aria-hidden>
        <circle cx="10" cy="10" r="8" />
        <circle cx="10" cy="10" r="8" pathLength={100} strokeDasharray={`${percent} 100`} />
      </svg>
      {percent}%<span> of context</span>
    </Button>
  );
}

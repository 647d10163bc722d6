import { CircleStop, Ear, Mic, Pencil, RotateCw } from "lucide-react";
import { useEffect, useMemo, useRef, useState } from "react";
import { useGet } from "../api/queries";
import type { Conversation } from "../chat/conversation";
import { Button } from "../ui/buttons";
import { ask } from "../ui/dialogs";
import { Field } from "../ui/fields";
import { size } from "../ui/format";
import { keep, kept } from "../ui/kept";
import { Problem, Progress } from "../ui/states";
import { useStore } from "../ui/store";
import { VoiceLink, type VoiceOptions } from "./link";
import "./voice.css";

const CHOICES = "voice";
const BARS = [0.45, 0.75, 1, 0.75, 0.45];
const STATES = {
  listening: "Listening…",
  hearing: "Hearing you…",
  thinking: "Thinking…",
  speaking: "Speaking",
  asking: "Answer the question above",
};

type Choices = Pick<VoiceOptions, "handsFree" | "wakePhrase">;
type Props = Pick<VoiceOptions, "onSent" | "onUnsent"> & { conversation: Conversation };

export function VoiceBar(props: Props) {
  const [choices, setChoices] = useState(() => kept<Choices>(CHOICES) ?? { handsFree: false });
  const link = useLink(props, choices);
  const { state, loading, transcript, problem, isHeld, hasEnded } = useStore(link);
  const usualPhrase = useGet("/v1/voice").data?.wake_phrase;
  const phrase = choices.wakePhrase ?? usualPhrase ?? "";
  const isBusy = state === "speaking" || state === "thinking";

  function choose(change: Partial<Choices>) {
    keep(CHOICES, { ...choices, ...change });
    setChoices({ ...choices, ...change });
  }

  if (hasEnded) {
    return (
      <Problem text={problem}>
        <Button icon={RotateCw} onClick={() => choose({})}>
          Try again
        </Button>
      </Problem>
    );
  }
  const idle = choices.handsFree ? `Say “${phrase}”` : "Ready";
  return (
    <section className="voice" aria-label="Voice" data-state={state}>
      <Problem text={problem} />
      {loading?.total && (
        <Progress
          label={loading.step}
          detail={`${size(loading.completed ?? 0)} of ${size(loading.total)}`}
          done={loading.completed ?? 0}
          total={loading.total}
        />
      )}
      <div className="row">
        <Level link={link} />
        <p className="grow" role="status">
          {transcript ? (
            <q>{transcript}</q>
          ) : !state ? (
            "Getting ready…"
          ) : state === "idle" ? (
            idle
          ) : (
            STATES[state]
          )}
        </p>
        {isBusy && <Button icon={CircleStop} label="Stop speaking" onClick={() => link.stop()} />}
        {choices.handsFree && (
          <Button
            icon={Pencil}
            label="Change the wake phrase"
            onClick={() => askForPhrase(phrase, (wakePhrase) => choose({ wakePhrase }))}
          />
        )}
        <Button
          className="pill"
          icon={Ear}
          aria-pressed={choices.handsFree}
          onClick={() => choose({ handsFree: !choices.handsFree })}
        >
          Hands-free
        </Button>
        <Button
          className="pill hold"
          icon={Mic}
          title="Or hold the space bar"
          aria-pressed={!!isHeld}
          aria-disabled={!state}
          onPointerDown={({ currentTarget, pointerId }) => {
            currentTarget.setPointerCapture(pointerId);
            link.press();
          }}
          onLostPointerCapture={() => link.release()}
          onContextMenu={(event) => event.preventDefault()}
        >
          Hold to talk
        </Button>
      </div>
    </section>
  );
}

/** Each new set of choices makes a new one. */
function useLink(props: Props, choices: Choices) {
  const latest = useRef(props);
  latest.current = props;
  const link = useMemo(
    () =>
      new VoiceLink({
        ...choices,
        sessionId: props.conversation.sessionId,
        onSent: () => latest.current.onSent(),
        onUnsent: (words) => latest.current.onUnsent(words),
      }),
    [choices],
  );

  useEffect(() => {
    const until = new AbortController();
    const onKey = (event: KeyboardEvent) => {
      const target = event.target as HTMLElement;
      if (event.key === "Escape" && link.value.state === "speaking") link.stop();
      if (event.code !== "Space") return;
      if (event.type === "keyup" && !link.value.isHeld) return;
      if (event.type === "keydown" && !isFreeForSpace(target)) return;
      event.preventDefault();
      if (event.type === "keyup") link.release();
      else link.press();
    };
    addEventListener("keydown", onKey, until);
    addEventListener("keyup", onKey, until);
    addEventListener("blur", () => link.release(), until);
    void link.open();
    return () => {
      until.abort();
      link.close();
    };
  }, [link]);
  return link;
}

/** Elsewhere, the space bar types or presses something. */
const isFreeForSpace = (target: HTMLElement) =>
  target.matches(".composer textarea:placeholder-shown, .hold, [aria-label=Voice]") ||
  !target.closest("input, textarea, select, button, summary, dialog");

function Level({ link }: { link: VoiceLink }) {
  const level = useStore(link.level);
  return (
    <svg
      viewBox="0 0 29 24"
      role="meter"
      aria-label="Microphone level"
      aria-valuenow={Math.round(100 * level)}
    >
      {BARS.map((share, index) => {
        const reach = 10 * share * level;
        return <line key={index} x1={2.5 + 6 * index} x2={2.5 + 6 * index} y1={12 - reach} y2={12 + reach} />;
      })}
    </svg>
  );
}

function askForPhrase(phrase: string, onChoose: (phrase?: string) => void) {
  const hint = "Two or three words that you would not say otherwise. Empty goes back to the usual one.";
  ask({
    title: "Wake phrase",
    body: <Field label="In this browser" name="phrase" defaultValue={phrase} maxLength={60} hint={hint} />,
    submit: "Save",
    run: (field) => {
      if (field("phrase") && !/\p{L}{2}./u.test(field("phrase")))
        throw new Error("That is too short to hear.");
      onChoose(field("phrase") || undefined);
    },
  });
}

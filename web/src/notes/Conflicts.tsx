import { useState } from "react";
import { Header } from "../shell/Frame";
import { act, Action, Button } from "../ui/buttons";
import { Segments } from "../ui/fields";
import { useShortcut } from "../ui/hooks";
import type { Conflict, Region } from "./edits";
import { SideBySide } from "./SideBySide";

const CHOICES = ["theirs", "mine", "both"] as const;

type Choice = (typeof CHOICES)[number];

interface Props {
  title: string;
  regions: Region[];
  onBack: () => void;
  onSave: (text: string) => unknown;
}

const resolved = ({ mine, theirs }: Conflict, choice: Choice) =>
  ({ mine, theirs, both: [...theirs, ...mine] })[choice];

export function Conflicts({ title, regions, onBack, onSave }: Props) {
  const [choices, setChoices] = useState<Record<number, Choice>>({});
  const choiceFor = (index: number) => choices[index] ?? "both";
  const text = () =>
    regions
      .flatMap((region, index) => (Array.isArray(region) ? region : resolved(region, choiceFor(index))))
      .join("\n");

  useShortcut("s", () => act(() => onSave(text())));
  return (
    <>
      <Header title={title} detail="Also changed elsewhere">
        <Button autoFocus onClick={onBack}>
          Back
        </Button>
        <Action className="primary" run={() => onSave(text())}>
          Save
        </Action>
      </Header>
      <div className="scroller">
        <div className="column page wide">
          <p role="alert">
            These lines were also changed elsewhere while you were editing. Nothing has been saved yet. Choose
            what to keep; all other changes of both sides are kept.
          </p>
          {regions.map(
            (region, index) =>
              !Array.isArray(region) && (
                <div key={index} className="stack">
                  <SideBySide
                    titles={["Theirs", "Mine"]}
                    hunks={[
                      [...region.theirs.map((line) => `-${line}`), ...region.mine.map((line) => `+${line}`)],
                    ]}
                  />
                  <Segments
                    label="Keep"
                    options={CHOICES}
                    value={choiceFor(index)}
                    onChange={(choice) => setChoices({ ...choices, [index]: choice })}
                  />
                </div>
              ),
          )}
        </div>
      </div>
    </>
  );
}

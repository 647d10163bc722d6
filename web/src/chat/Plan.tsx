import type { Schemas } from "../api/types";
import { ToolCall } from "./ToolCall";
import type { Call } from "./turns";
import "./plan.css";

interface Props {
  steps: Schemas["PlanStep"][];
  calls: Call[];
  waiting: boolean;
}

export const Plan = ({ steps, calls, waiting }: Props) => (
  <ol className="plan card" aria-label="Plan">
    {steps.map(({ text, status, specialist, details }, place) => (
      <li key={place} className={status}>
        <p>
          <span role="img" aria-label={status.replace("_", " ")} /> {text}{" "}
          {specialist && <small>{specialist}</small>}
        </p>
        {calls.map(
          (call, index) => call.task === place && <ToolCall key={index} call={call} waiting={waiting} />,
        )}
        {details && <small>{details}</small>}
      </li>
    ))}
  </ol>
);

import { api } from "../api/client";
import { useGet } from "../api/queries";
import { Action } from "../ui/buttons";
import { count, duration } from "../ui/format";
import { Problem } from "../ui/states";

const POLL_MS = 3000;

export const estimate = (seconds: number, measured: boolean) =>
  `${measured ? "about" : "perhaps"} ${duration(seconds)}`;

const draw = (imported: boolean) => () => api.POST("/v1/memory/drawing", { params: { query: { imported } } });

/** What is left to read for facts. Imported messages are read only if the owner asks. */
export function DrawOffer() {
  const { data } = useGet("/v1/memory/drawing", undefined, { refetchInterval: POLL_MS });
  if (!data) return null;
  const { waiting, waiting_seconds, offered, offered_seconds, measured, importing, problem } = data;
  return (
    <>
      <Problem text={problem} />
      {!waiting && !offered && <p className="muted">No message is waiting to be read for facts.</p>}
      {waiting > 0 && (
        <div className="row wrap">
          <span className="grow">
            {count(waiting, "message")} to read for facts, in {estimate(waiting_seconds, measured)} of quiet.
          </span>
          <Action run={draw(false)}>Read now</Action>
          {importing && <Action run={() => api.DELETE("/v1/memory/drawing")}>Leave out the imports</Action>}
        </div>
      )}
      {offered > 0 && (
        <div className="row wrap">
          <span className="grow">
            Drawing facts from {count(offered, "imported message")} of yours takes{" "}
            {estimate(offered_seconds, measured)}.
          </span>
          <Action run={draw(true)}>Draw facts</Action>
        </div>
      )}
    </>
  );
}

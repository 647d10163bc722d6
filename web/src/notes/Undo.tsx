import { api } from "../api/client";
import { useGet } from "../api/queries";
import { Action } from "../ui/buttons";

export const undoChange = (id: number) => api.POST("/v1/kb/undo", { body: { id } });

/** For a change to the vault. It asks the history, since the change may have been undone elsewhere. */
export function Undo({ change }: { change: number }) {
  const [known] = useGet("/v1/kb/history", { query: { cursor: change + 1, limit: 1 } }).data?.items ?? [];
  if (known?.id === change && known.undone) return <span className="muted">Undone.</span>;
  return <Action run={() => undoChange(change)}>Undo</Action>;
}

import { api } from "../api/client";
import { get, useGet, useIndexStatus } from "../api/queries";
import { Action } from "../ui/buttons";
import { ask } from "../ui/dialogs";
import { FolderField } from "../ui/fields";
import { count, dotted } from "../ui/format";

export const switchVault = (path: string | null) => api.PUT("/v1/kb/vault", { body: { path } });

export async function chooseVault() {
  const { path, own, known, changeable } = await get("/v1/kb/vault");
  const inContainer = (
    <p>
      Set <code>HEARTH_VAULT</code> in <code>.env</code>, and run <code>docker compose up</code> again.
    </p>
  );
  if (!changeable) return ask({ title: "Choose a vault", body: inContainer, submit: "Close" });
  ask({
    title: "Choose a vault",
    body: (
      <FolderField
        label="Folder"
        name="path"
        known={known}
        defaultValue={own ? "" : path}
        placeholder="~/Documents/Notes"
        hint="Any folder of Markdown files, or empty for Hearth’s own. No note is moved. Hearth adds an index and a log, in a folder named _Hearth."
      />
    ),
    submit: "Use this folder",
    run: (field) => switchVault(field("path") || null),
  });
}

export function VaultRow() {
  const { data: place } = useGet("/v1/kb/vault");
  const { data: status } = useIndexStatus("/v1/kb/status");
  return (
    <li className="entry">
      <span className="grow">
        {place?.own ? "Hearth’s own folder" : place?.path}
        <small>{dotted(status && count(status.total, "note"), place?.own && place.path)}</small>
      </span>
      <Action run={chooseVault}>Choose a vault</Action>
    </li>
  );
}

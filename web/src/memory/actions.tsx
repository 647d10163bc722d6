import { navigate } from "wouter/use-browser-location";
import { address, memoryAddress } from "../addresses";
import { api, replyOf } from "../api/client";
import type { Category, Memory, Schemas } from "../api/types";
import { dropAllDrafts } from "../chat/draft";
import { ask } from "../ui/dialogs";
import { Field, Select } from "../ui/fields";
import { toast } from "../ui/toasts";
import type { Filter } from "./Filters";

const CATEGORIES: Category[] = [
  "identity",
  "people",
  "home",
  "work",
  "health",
  "preference",
  "belongings",
  "plans",
];
const ENTITY_KINDS: Schemas["Entity"]["kind"][] = ["person", "place", "project"];

export const changeFact = (id: number, body: Schemas["FactChange"]) =>
  replyOf(api.PATCH("/v1/memory/{id}", { params: { path: { id } }, body }));

export const addFact = () =>
  ask({
    title: "Add a fact",
    body: <Field label="In your own words" name="text" required placeholder="I am allergic to peanuts" />,
    submit: "Remember",
    run: async (field) =>
      navigate(memoryAddress((await replyOf(api.POST("/v1/memory", { body: { text: field("text") } }))).id)),
  });

export const editFact = ({ id, text, category }: Memory, filter: Filter) =>
  ask({
    title: "Edit this fact",
    body: (
      <>
        <div className="field">
          <label htmlFor="wording">Wording</label>
          <textarea id="wording" name="text" rows={3} required defaultValue={text} />
          <small>The earlier wording is kept as its history.</small>
        </div>
        <Select
          label="Category"
          name="category"
          defaultValue={category ?? ""}
          options={category ? CATEGORIES : ["", ...CATEGORIES]}
        />
      </>
    ),
    submit: "Save",
    async run(field) {
      const fact = await changeFact(id, {
        text: field("text"),
        category: (field("category") as Category) || null,
      });
      navigate(memoryAddress(fact.id, filter), { replace: true });
    },
  });

export const editEntity = ({ id, name, kind, aliases }: Schemas["Entity"]) =>
  ask({
    title: `Edit ${name}`,
    body: (
      <>
        <Field label="Name" name="name" required defaultValue={name} />
        <Select label="Kind" name="kind" defaultValue={kind} options={ENTITY_KINDS} />
        <Field
          label="Also called"
          name="aliases"
          defaultValue={aliases.join(", ")}
          hint="Separated by commas. Another entry’s name merges it into this one."
        />
      </>
    ),
    submit: "Save",
    run(field) {
      const others = field("aliases")
        .split(",")
        .flatMap((each) => each.trim() || []);
      const body = { name: field("name"), kind: field("kind") as typeof kind, aliases: others };
      return api.PATCH("/v1/memory/entities/{id}", { params: { path: { id } }, body });
    },
  });

export const erase = ({ id, kind }: Memory, filter: Filter) =>
  ask({
    title: `Erase this ${kind}?`,
    body: <p>Its words leave memory, your chats and Hearth’s files on disk. This cannot be undone.</p>,
    submit: "Erase",
    dangerous: true,
    run: () => eraseAndReport({ id }, address("/memory", filter)),
  });

export const eraseAll = () =>
  ask({
    title: "Erase all memory and all chats?",
    body: (
      <>
        <p>This cannot be undone. Your notes stay as they are.</p>
        <Field label="Type “erase” to go on" required pattern="\s*[Ee]rase\s*" />
      </>
    ),
    submit: "Erase everything",
    dangerous: true,
    run: () => eraseAndReport({ all: true }, "/memory").then(dropAllDrafts),
  });

async function eraseAndReport(body: Schemas["EraseRequest"], then: string) {
  const { backups } = await replyOf(api.POST("/v1/memory/erase", { body }));
  navigate(then, { replace: true });
  if (!backups.length) return toast("Erased.");
  ask({
    title: "Erased, but for these backups",
    body: (
      <>
        <p>Hearth does not change a backup. Delete these files if the words must be gone from them too.</p>
        <pre className="wrapped">{backups.join("\n")}</pre>
      </>
    ),
    submit: "Close",
  });
}

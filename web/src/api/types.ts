import type { components } from "./schema";

export type Schemas = components["schemas"];

export type SessionEvent = Schemas["LoggedEvent"]["event"];
export type Source = Schemas["MemorySource"] | Schemas["NoteSource"];
export type TurnEnd = Schemas["Completed"] | Schemas["Failed"];
export type Role = Schemas["RoleState"]["role"];
export type Memory = Schemas["Memory"];
export type Category = NonNullable<Memory["category"]>;
export type Note = Schemas["NoteDetail"];
export type Job = Schemas["JobDetail"];

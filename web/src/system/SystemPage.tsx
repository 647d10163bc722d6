import {
  Activity as Pulse,
  Cpu,
  Database,
  KeyRound,
  Puzzle,
  Settings as Cog,
  ShieldCheck,
} from "lucide-react";
import { PartsPage } from "../shell/PartsPage";
import { Activity } from "./Activity";
import { Extensions } from "./Extensions";
import { Indexing } from "./Indexing";
import { Models } from "./Models";
import { Permissions } from "./Permissions";
import { Settings } from "./Settings";
import { Tokens } from "./Tokens";

const PARTS = [
  { name: "models", icon: Cpu, View: Models },
  { name: "activity", icon: Pulse, View: Activity },
  { name: "indexing", icon: Database, View: Indexing },
  { name: "permissions", icon: ShieldCheck, View: Permissions },
  { name: "extensions", icon: Puzzle, View: Extensions },
  { name: "tokens", icon: KeyRound, View: Tokens },
  { name: "settings", icon: Cog, View: Settings },
];

export default function SystemPage({ part }: { part: string }) {
  return <PartsPage section="system" parts={PARTS} part={part} />;
}

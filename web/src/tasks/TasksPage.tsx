import { CalendarClock, Inbox as Tray, Telescope } from "lucide-react";
import { PartsPage } from "../shell/PartsPage";
import { Inbox } from "./Inbox";
import { Research } from "./Research";
import { Schedules } from "./Schedules";
import "./tasks.css";

const PARTS = [
  { name: "inbox", icon: Tray, View: Inbox },
  { name: "schedules", icon: CalendarClock, View: Schedules },
  { name: "research", icon: Telescope, View: Research },
];

export default function TasksPage({ part }: { part: string }) {
  return <PartsPage section="tasks" parts={PARTS} part={part} />;
}

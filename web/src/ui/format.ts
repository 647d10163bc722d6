const DAY = new Intl.DateTimeFormat(undefined, { dateStyle: "medium" });
const MOMENT = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });
const NUMBER = new Intl.NumberFormat();

export const day = (at: string) => DAY.format(new Date(at));
export const moment = (at: string) => MOMENT.format(new Date(at));
export const number = (value: number) => NUMBER.format(value);
export const count = (value: number, thing: string) => `${number(value)} ${thing}${value === 1 ? "" : "s"}`;
export const seconds = (milliseconds: number) =>
  `${(milliseconds / 1000).toFixed(milliseconds < 995 ? 2 : 1)} s`;
export const capitalised = (word: string) => word.charAt(0).toUpperCase() + word.slice(1);
/** The parts that are given, on one line. */
export const dotted = (...parts: unknown[]) => parts.filter(Boolean).join(" · ");
export const titleOf = (path: string) => path.replace(/^.*\/|^canon:|\.md$/gi, "");
export const sectionTitle = (path: string, heading: string) =>
  titleOf(path) === heading ? heading : `${titleOf(path)} › ${heading}`;
export const folderOf = (path: string) => path.slice(0, Math.max(0, path.lastIndexOf("/")));

export const size = (bytes: number) =>
  bytes >= 1e9 ? `${(bytes / 1e9).toFixed(1)} GB` : `${Math.round(bytes / 1e6)} MB`;

export const duration = (seconds: number) =>
  seconds < 5400 ? `${Math.ceil(seconds / 60)} min` : `${Math.round(seconds / 3600)} h`;

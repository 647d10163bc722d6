import { api } from "../api/client";
import { Action } from "../ui/buttons";

/** Starts waiting jobs without a minute of quiet first. */
export const RunNow = () => <Action run={() => api.POST("/v1/modelmgr/run-now")}>Run now</Action>;

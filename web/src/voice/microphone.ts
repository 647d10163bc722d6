import captureUrl from "./capture?worker&url";
import { RATE } from "./format";

const PROBLEMS: Record<string, string> = {
  NotAllowedError: "The browser does not let Hearth use the microphone. Allow it beside the address.",
  NotFoundError: "There is no microphone. Plug one in.",
  NotReadableError: "The microphone cannot be opened. Another program may be using it.",
};
const INSECURE = "A browser gives a page the microphone only on localhost or over HTTPS.";
const UNPLUGGED = "The microphone was unplugged or turned off.";

interface Listener {
  onFrame: (frame: Int16Array<ArrayBuffer>) => void;
  onProblem: (message: string) => void;
}

/** It stays open until `signal` aborts. Throws an error whose message says what to do. */
export async function openMicrophone({ onFrame, onProblem }: Listener, signal: AbortSignal) {
  if (!navigator.mediaDevices) throw new Error(INSECURE);
  const audio = { echoCancellation: true, noiseSuppression: true, autoGainControl: true, channelCount: 1 };
  const stream = await navigator.mediaDevices.getUserMedia({ audio }).catch((error: Error) => {
    throw new Error(PROBLEMS[error.name] ?? `The microphone cannot be opened: ${error.message}`);
  });
  // At the device's own rate, because Firefox joins a microphone to no other.
  const context = new AudioContext();
  const close = () => {
    for (const track of stream.getTracks()) track.stop();
    void context.close();
  };
  if (signal.aborted) return close();
  signal.addEventListener("abort", close);
  stream.getTracks()[0]!.onended = () => onProblem(UNPLUGGED);

  await context.audioWorklet.addModule(captureUrl);
  const capture = new AudioWorkletNode(context, "capture", { channelCount: 1, channelCountMode: "explicit" });
  capture.port.onmessage = ({ data }) => onFrame(data);
  const lowPass = () => new BiquadFilterNode(context, { type: "lowpass", frequency: 0.45 * RATE, Q: -3 });
  context.createMediaStreamSource(stream).connect(lowPass()).connect(lowPass()).connect(capture);
  capture.connect(context.destination); // it gives silence, but Safari runs only what leads there
}

/** From 0 to 1, on a scale of decibels. */
export function levelOf(frame: Int16Array) {
  const power = frame.reduce((sum, sample) => sum + (sample / 0x8000) ** 2, 0) / frame.length;
  return Math.max(0, Math.min(1, 1 + (10 * Math.log10(power) + 12) / 48));
}

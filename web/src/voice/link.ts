import type { Schemas } from "../api/types";
import { Store } from "../ui/store";
import { levelOf, openMicrophone } from "./microphone";
import { Player } from "./player";

const LEAD_IN_FRAMES = 6; // people begin as they press, and let go before they have finished
const TAIL_MS = 120;
const LONGEST_BACKLOG_BYTES = 1_000_000;
const DROPPED = "The voice connection dropped. You can still type.";

interface VoiceView {
  /** Undefined until Hearth is ready to listen. */
  state?: Schemas["VoiceState"]["state"];
  loading?: Schemas["VoiceLoading"];
  transcript?: string;
  problem?: string;
  isHeld?: boolean;
  /** The microphone is off, and only a new link brings it back. */
  hasEnded?: boolean;
}

export interface VoiceOptions {
  sessionId: () => Promise<string>;
  handsFree: boolean;
  wakePhrase?: string;
  onSent: () => void;
  onUnsent: (words: string) => void;
}

/** Joins the microphone and the loudspeaker to one session, until it is closed. */
export class VoiceLink extends Store<VoiceView> {
  readonly level = new Store(0);
  private readonly closed = new AbortController();
  private player?: Player;
  private socket?: WebSocket;
  private leadIn: Int16Array<ArrayBuffer>[] = [];
  private releasing?: number;

  constructor(private readonly options: VoiceOptions) {
    super({});
  }

  async open() {
    try {
      this.player = new Player();
      await openMicrophone({ onFrame: this.hear, onProblem: this.end }, this.closed.signal);
      const session_id = await this.options.sessionId();
      if (this.closed.signal.aborted) return;
      const { handsFree: hands_free, wakePhrase: wake_phrase = null } = this.options;
      const socket = (this.socket = new WebSocket(`${location.origin.replace("http", "ws")}/v1/voice`));
      socket.binaryType = "arraybuffer";
      socket.onopen = () => this.send({ type: "start", session_id, hands_free, wake_phrase });
      socket.onmessage = ({ data }) =>
        typeof data === "string" ? this.receive(JSON.parse(data)) : this.player!.play(data);
      socket.onclose = ({ wasClean }) => this.end((wasClean && this.value.problem) || DROPPED);
    } catch (error) {
      this.end((error as Error).message);
    }
  }

  press() {
    clearTimeout(this.releasing);
    if (!this.value.state || this.value.isHeld) return;
    this.player!.hush();
    this.send({ type: "press" });
    for (const frame of this.leadIn.splice(0)) this.socket!.send(frame);
    this.update({ isHeld: true, problem: undefined });
  }

  release() {
    clearTimeout(this.releasing);
    if (!this.value.isHeld) return;
    this.releasing = setTimeout(() => {
      this.send({ type: "release" });
      this.update({ isHeld: false });
    }, TAIL_MS);
  }

  stop() {
    this.player?.hush();
    this.send({ type: "stop" });
    this.update({ isHeld: false });
  }

  close() {
    if (this.closed.signal.aborted) return;
    this.closed.abort();
    this.socket?.close();
    this.player?.close();
  }

  private hear = (frame: Int16Array<ArrayBuffer>) => {
    if (!this.value.state) return;
    this.level.set(levelOf(frame));
    if (this.socket!.bufferedAmount > LONGEST_BACKLOG_BYTES) this.end(DROPPED);
    else if (this.options.handsFree || this.value.isHeld) this.socket!.send(frame);
    else this.leadIn = [...this.leadIn, frame].slice(-LEAD_IN_FRAMES);
  };

  private receive(message: Schemas["FromVoice"]) {
    switch (message.type) {
      case "loading":
        return this.update({ loading: message });
      case "state": {
        const problem = message.state === "hearing" ? undefined : this.value.problem;
        return this.update({ state: message.state, loading: undefined, transcript: undefined, problem });
      }
      case "ready":
        return this.player!.chime();
      case "hush":
        return this.player!.hush();
      case "transcript":
        return message.sent ? this.options.onSent() : this.update({ transcript: message.text });
      case "saying":
        return;
      case "error":
        if (message.unsent) this.options.onUnsent(message.unsent);
        return this.update({ problem: message.message });
    }
  }

  private send(message: Schemas["ToVoice"]) {
    if (this.socket?.readyState === WebSocket.OPEN) this.socket.send(JSON.stringify(message));
  }

  private end = (problem: string) => {
    if (this.closed.signal.aborted) return;
    if (this.value.transcript) this.options.onUnsent(this.value.transcript);
    this.close();
    this.set({ problem, hasEnded: true });
  };

  private update(change: VoiceView) {
    this.set({ ...this.value, ...change });
  }
}

const PAUSE_MS = 180;
const ENDS_A_WORD = /[\s\p{P}]$/u;

/** Sends the message so far for the model to read ahead: after each word, and when typing pauses. */
export class ReadAhead {
  private timer?: number;
  private waiting?: string;
  private sent?: string;
  private inFlight = false;

  constructor(private readonly post: (draft: string) => Promise<unknown>) {}

  typed(text: string) {
    clearTimeout(this.timer);
    if (ENDS_A_WORD.test(text)) void this.send(text);
    else this.timer = setTimeout(() => this.send(text), PAUSE_MS);
  }

  cancel() {
    clearTimeout(this.timer);
    this.waiting = this.sent = undefined;
  }

  /** One request at a time, so that an older draft cannot overtake a newer one. */
  private async send(text: string) {
    this.waiting = text.trim();
    if (this.inFlight) return;
    this.inFlight = true;
    while (this.waiting !== undefined && this.waiting !== this.sent) {
      this.sent = this.waiting;
      // A lost draft costs only speed, and sending the message will show what is wrong.
      await this.post(this.sent).catch(() => {});
    }
    this.inFlight = false;
  }
}

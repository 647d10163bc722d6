/** An audio worklet: turns the microphone into frames of 16 kHz PCM16. */

import { FRAME, RATE } from "./format";

declare const sampleRate: number;
declare const AudioWorkletProcessor: new () => { port: MessagePort };
declare function registerProcessor(name: string, processor: unknown): void;

class Capture extends AudioWorkletProcessor {
  private frame = new Int16Array(FRAME);
  private filled = 0;
  private previous = 0;
  /** Where the next sample falls after the previous input sample, in input samples. */
  private offset = 0;

  process([channels]: Float32Array[][]) {
    for (const sample of channels?.[0] ?? []) {
      for (; this.offset < 1; this.offset += sampleRate / RATE) {
        this.add(this.previous + (sample - this.previous) * this.offset);
      }
      this.offset -= 1;
      this.previous = sample;
    }
    return true;
  }

  private add(sample: number) {
    this.frame[this.filled++] = Math.max(-1, Math.min(1, sample)) * 0x7fff;
    if (this.filled < FRAME) return;
    this.port.postMessage(this.frame);
    this.filled = 0;
  }
}

registerProcessor("capture", Capture);

import { RATE } from "./format";

const CHIME_HERTZ = [660, 880];
const NOTE_SECONDS = 0.09;

/** Plays pieces of 16 kHz PCM16 one after another, with no gap. */
export class Player {
  private readonly context = new AudioContext({ sampleRate: RATE });
  private readonly sources = new Set<AudioBufferSourceNode>();
  private endsAt = 0;

  play(pcm: ArrayBuffer) {
    const samples = Float32Array.from(new Int16Array(pcm), (sample) => sample / 0x8000);
    const buffer = new AudioBuffer({ length: samples.length, sampleRate: RATE });
    buffer.copyToChannel(samples, 0);
    const source = new AudioBufferSourceNode(this.context, { buffer });
    const start = Math.max(this.endsAt, this.context.currentTime);
    source.connect(this.context.destination);
    source.start(start);
    source.onended = () => this.sources.delete(source);
    this.sources.add(source);
    this.endsAt = start + buffer.duration;
  }

  hush() {
    for (const source of this.sources) source.stop();
    this.endsAt = 0;
  }

  chime() {
    CHIME_HERTZ.forEach((frequency, index) => {
      const start = this.context.currentTime + index * NOTE_SECONDS;
      const note = new OscillatorNode(this.context, { frequency });
      const volume = new GainNode(this.context, { gain: 0 });
      volume.gain.setTargetAtTime(0.15, start, 0.005);
      volume.gain.setTargetAtTime(0, start + NOTE_SECONDS, 0.03);
      note.connect(volume).connect(this.context.destination);
      note.start(start);
      note.stop(start + 3 * NOTE_SECONDS);
    });
  }

  close() {
    void this.context.close();
  }
}

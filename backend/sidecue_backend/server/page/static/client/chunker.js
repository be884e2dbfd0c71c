// Times a stream of PCM that comes with no times, and cuts it at whole samples.

import { bytes } from "./protocol.js";

const SLIP_SECONDS = 0.5; // sound that comes later than this follows a gap

export class Chunker {
  #part = []; // half a sample
  #end = -Infinity;

  /** Gives { time, end, pcm } for sound whose last sample was captured `now`. */
  chunk(data, rate, now) {
    const all = new Uint8Array(this.#part.length + data.byteLength);
    all.set(this.#part);
    all.set(bytes(data), this.#part.length);
    const samples = Math.floor(all.length / 2);
    this.#part = all.slice(2 * samples);
    const start = now - samples / rate;
    const time = start - this.#end > SLIP_SECONDS ? start : this.#end;
    this.#end = time + samples / rate;
    return { time, end: this.#end, pcm: all.subarray(0, 2 * samples) };
  }
}

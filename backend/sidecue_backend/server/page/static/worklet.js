// Runs on the audio thread, and posts the input as 16-bit chunks with the time of the first sample.

const CHUNK_SECONDS = 0.05;
const BLOCK = 128; // the samples in one call

class Chunker extends AudioWorkletProcessor {
  #length = Math.round((sampleRate * CHUNK_SECONDS) / BLOCK) * BLOCK;
  #chunk = new Int16Array(this.#length);
  #filled = 0;
  #time = 0;

  process([[samples]]) {
    if (!samples) this.#filled = 0; // nothing is connected
    for (const sample of samples ?? []) {
      if (this.#filled === 0) this.#time = currentTime;
      this.#chunk[this.#filled++] = Math.round(Math.max(-1, Math.min(1, sample)) * 32767);
      if (this.#filled === this.#length) {
        const pcm = this.#chunk.buffer;
        this.port.postMessage({ time: this.#time, pcm }, [pcm]);
        this.#chunk = new Int16Array(this.#length);
        this.#filled = 0;
      }
    }
    return true;
  }
}

registerProcessor("chunker", Chunker);

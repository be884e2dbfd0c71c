// Turns a source's sound into timed chunks, and its video into timed JPEG frames.

const FRAME_SECONDS = 0.09; // with a chunk every 0.05 s, ten frames a second
const LONGEST_SIDE = 960;
const JPEG_QUALITY = 0.75;
const SLIP_SECONDS = 0.25;
// A browser does not know its camera's angle. These are typical of phones and webcams.
const WIDE_DEGREES = 68;
const UPRIGHT_DEGREES = 42;

/** Make one in answer to a press, or the browser keeps it silent. */
export class Capture {
  context = new AudioContext();
  onSound = () => {};
  #video;
  #node;
  #canvas = document.createElement("canvas");
  #offset = 0; // the page's time at which the audio clock read 0
  #wall = Date.now();
  #time = 0;
  #frameAt = -Infinity;
  #isEncoding = false;
  #tries = 0;

  constructor(video) {
    this.#video = video;
  }

  /**
   * The page's time in seconds. It follows the audio clock, so that chunks join exactly, and jumps
   * over any time for which that clock stood still, as in a phone call or while the device slept.
   */
  now() {
    const wall = Date.now();
    this.#time += Math.max(0, wall - this.#wall) / 1000;
    this.#wall = wall;
    const lost = this.#time - this.#offset - this.context.currentTime;
    if (lost > SLIP_SECONDS) this.#offset += lost;
    return this.context.currentTime + this.#offset;
  }

  get camera() {
    const isUpright = this.#video.videoHeight > this.#video.videoWidth;
    return { fov_degrees: isUpright ? UPRIGHT_DEGREES : WIDE_DEGREES, mirrored: false };
  }

  /** The node to connect a source to. */
  input() {
    return (this.#node ??= this.#makeNode());
  }

  /** The present picture as { time, jpeg }, or null if there is none or it is too soon. */
  async frame() {
    const [video, canvas, time] = [this.#video, this.#canvas, this.now()];
    const isLive = video.videoWidth && !video.paused && video.readyState >= video.HAVE_CURRENT_DATA;
    if (!isLive || this.#isEncoding || time - this.#frameAt < FRAME_SECONDS) return null;
    this.#frameAt = time;
    const scale = Math.min(1, LONGEST_SIDE / Math.max(video.videoWidth, video.videoHeight));
    canvas.width = video.videoWidth * scale;
    canvas.height = video.videoHeight * scale;
    canvas.getContext("2d").drawImage(video, 0, 0, canvas.width, canvas.height);
    this.#isEncoding = true;
    const blob = await new Promise((done) => canvas.toBlob(done, "image/jpeg", JPEG_QUALITY));
    this.#isEncoding = false;
    return blob && { time, jpeg: await blob.arrayBuffer() };
  }

  async #makeNode() {
    // A browser remembers that an address failed, so each try has its own.
    const module = new URL(`worklet.js?try=${++this.#tries}`, import.meta.url);
    await this.context.audioWorklet.addModule(module).catch(() => {
      this.#node = null;
      throw new Error("Sidecue's server does not answer. Check that it is running, and try again.");
    });
    const mono = { channelCount: 1, channelCountMode: "explicit" };
    const node = new AudioWorkletNode(this.context, "chunker", mono);
    node.connect(this.context.destination); // it is silent, and Safari runs only what is connected
    node.port.onmessage = ({ data: { time, pcm } }) => {
      this.now();
      const start = time + this.#offset;
      this.onSound({ time: start, end: start + pcm.byteLength / 2 / this.context.sampleRate, pcm });
    };
    return node;
  }
}

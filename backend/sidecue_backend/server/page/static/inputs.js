// The microphone and the camera: choosing them, opening them and letting go of them.

import { $, device } from "./common.js";

const NO_CAMERA = "none";
const AUTOMATIC = "";
// Each of these would take the other people's voices for noise.
const UNFILTERED = { echoCancellation: false, noiseSuppression: false, autoGainControl: false };
const PICTURE = { width: { ideal: 1280 }, height: { ideal: 720 }, facingMode: "environment" };
const CAUSES = {
  NotAllowedError: "is blocked. Allow it for this page in the browser's settings",
  NotFoundError: "was not found",
  NotReadableError: "could not be opened. Another app may be using it",
};
const SILENCE_DECIBELS = -100;

export const isHandheld = matchMedia("(pointer: coarse)").matches;

export class Inputs {
  onProblem = () => {};
  #capture = null; // while they are open
  #streams = [];
  #source = null;
  #turn = 0; // a stream that arrives after its turn is over is stopped at once
  // A laptop's camera faces the wearer, who would be taken for somebody else.
  #chosen = { microphone: AUTOMATIC, camera: isHandheld ? AUTOMATIC : NO_CAMERA };

  constructor() {
    Object.assign(this.#chosen, device.get("inputs"));
    for (const kind of ["microphone", "camera"]) {
      $(kind).onchange = () => {
        this.#chosen[kind] = $(kind).value;
        device.set("inputs", this.#chosen);
        this.#reopen();
      };
    }
    navigator.mediaDevices.ondevicechange = () => {
      this.#list();
      if (!this.#source?.mediaStream.active) this.#reopen();
    };
    this.#list();
  }

  /** Throws without a microphone. Without a camera it says so, and goes on. */
  async open(capture) {
    this.close();
    const turn = this.#turn;
    this.#capture = capture;
    const node = await capture.input();
    const sound = await this.#ask("microphone", turn);
    if (!sound) return;
    this.#source = capture.context.createMediaStreamSource(sound);
    this.#source.connect(node);
    sound.getTracks()[0].onended = () => this.#reopen();
    // The sound does not wait while the wearer is asked about the camera.
    if (this.#chosen.camera !== NO_CAMERA) this.#openCamera(turn);
  }

  /** The device's own recording lights go out. */
  close() {
    this.#turn += 1;
    for (const stream of this.#streams.splice(0)) stop(stream);
    this.#source?.disconnect();
    this.#capture = this.#source = $("video").srcObject = null;
    $("level").value = SILENCE_DECIBELS;
  }

  showLevel(pcm) {
    if (!this.#source) return;
    const peak = new Int16Array(pcm).reduce((most, sample) => Math.max(most, Math.abs(sample)), 0);
    const decibels = Math.max(SILENCE_DECIBELS, 20 * Math.log10(peak / 32768));
    $("level").value = Math.max(decibels, $("level").value - 1.5); // it sinks, and does not flicker
  }

  #reopen() {
    if (this.#capture) this.open(this.#capture).catch((error) => this.onProblem(error.message));
  }

  async #openCamera(turn) {
    try {
      const picture = await this.#ask("camera", turn);
      if (!picture) return;
      picture.getTracks()[0].onended = () => {
        $("video").srcObject = null;
        this.onProblem("The camera has stopped. Sidecue goes on by sound alone.");
      };
      $("video").srcObject = picture;
      await $("video").play();
    } catch (error) {
      if (turn === this.#turn) this.onProblem(`${error.message} Sidecue goes on by sound alone.`);
    }
  }

  async #ask(kind, turn, id = this.#chosen[kind]) {
    if (turn !== this.#turn) return null;
    const which = id === AUTOMATIC ? {} : { deviceId: { exact: id } };
    const wanted =
      kind === "camera" ? { video: { ...PICTURE, ...which } } : { audio: { ...UNFILTERED, ...which } };
    let stream;
    try {
      stream = await navigator.mediaDevices.getUserMedia(wanted);
    } catch (error) {
      if (id !== AUTOMATIC && ["OverconstrainedError", "NotFoundError"].includes(error.name)) {
        this.onProblem(`The ${kind} that you chose is not connected, so Sidecue tries another.`);
        return this.#ask(kind, turn, AUTOMATIC);
      }
      throw new Error(`The ${kind} ${CAUSES[error.name] ?? CAUSES.NotReadableError}.`);
    }
    if (turn !== this.#turn) return stop(stream);
    this.#streams.push(stream);
    this.#list(); // a browser names its devices only once it has lent one
    return stream;
  }

  async #list() {
    const devices = await navigator.mediaDevices.enumerateDevices();
    const named = (kind) =>
      devices
        .filter((each) => each.kind === kind && each.label && each.deviceId !== "default")
        .map((each) => new Option(each.label, each.deviceId));
    const usual = isHandheld ? "Back camera" : "The usual camera";
    this.#offer("microphone", new Option("The usual microphone", AUTOMATIC), ...named("audioinput"));
    const cameras = [new Option("No camera", NO_CAMERA), new Option(usual, AUTOMATIC)];
    this.#offer("camera", ...cameras, ...named("videoinput"));
  }

  #offer(kind, ...options) {
    const chosen = this.#chosen[kind];
    if (!options.some(({ value }) => value === chosen)) {
      options.push(new Option("The one that you chose before", chosen));
    }
    $(kind).replaceChildren(...options);
    $(kind).value = chosen;
  }
}

function stop(stream) {
  for (const track of stream.getTracks()) track.stop();
  return null;
}

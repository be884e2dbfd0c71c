// The microphone and the camera: choosing them, opening them and letting go of them.

import { $, device, say } from "./common.js";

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
const HEADSET = /airpods|buds|bluetooth|headset|hands-?free/i;
const HEADSET_ADVICE = " A headset hears mostly you. If cues are missed, choose the device's own microphone.";
const SILENCE_DECIBELS = -100;

export const isHandheld = matchMedia("(pointer: coarse)").matches;

export class Inputs {
  onProblem = () => {}; // with a sentence, or with nothing once all is well
  onCamera = () => {}; // `hasCamera` may have changed
  #hasProblem = false;
  #hasCameraFailed = false;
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
        device.set("inputs", { ...device.get("inputs"), [kind]: $(kind).value });
        this.#reopen();
        this.onCamera();
      };
    }
    navigator.mediaDevices.ondevicechange = () => {
      this.#list();
      if (this.#hasProblem || !this.#source?.mediaStream.active) this.#reopen();
    };
    for (const name of ["microphone", "camera"]) this.#watchPermission(name);
    // Safari reports no change of permission, but the wearer comes back from its settings.
    document.addEventListener("visibilitychange", () => {
      if (!document.hidden && this.#hasProblem && !this.#source) this.#reopen();
    });
    this.#list();
  }

  get hasCamera() {
    return this.#chosen.camera !== NO_CAMERA && !this.#hasCameraFailed;
  }

  /** Throws without a microphone. Without a camera it says so, and goes on. */
  async open(capture) {
    this.close();
    this.#report("");
    const turn = this.#turn;
    this.#capture = capture;
    const node = await capture.input();
    const wantsCamera = this.#chosen.camera !== NO_CAMERA;
    // One call, since a second one mutes the first on iOS. If it fails, each is asked for alone.
    const wanted = { ...this.#wanted("microphone"), ...this.#wanted("camera") };
    const both = wantsCamera && (await this.#borrow(wanted, turn).catch(() => null));
    const [sound] = (both || (await this.#ask("microphone", turn)))?.getAudioTracks() ?? [];
    if (!sound) return;
    this.#source = capture.context.createMediaStreamSource(new MediaStream([sound]));
    this.#source.connect(node);
    sound.onended = () => this.#reopen();
    const advice = HEADSET.test(sound.label) ? HEADSET_ADVICE : "";
    say("in-use", sound.label && `Microphone in use: ${sound.label}.${advice}`);
    if (wantsCamera) this.#openCamera(turn, both);
  }

  /** The device's own recording lights go out. */
  close() {
    this.#turn += 1;
    for (const stream of this.#streams.splice(0)) stop(stream);
    this.#source?.disconnect();
    this.#capture = this.#source = $("video").srcObject = null;
    $("level").value = SILENCE_DECIBELS;
    say("in-use");
  }

  showLevel(pcm) {
    if (!this.#source) return;
    const peak = new Int16Array(pcm).reduce((most, sample) => Math.max(most, Math.abs(sample)), 0);
    const decibels = Math.max(SILENCE_DECIBELS, 20 * Math.log10(peak / 32768));
    $("level").value = Math.max(decibels, $("level").value - 1.5); // it sinks, and does not flicker
  }

  #report(problem, hasCameraFailed = false) {
    [this.#hasProblem, this.#hasCameraFailed] = [Boolean(problem), hasCameraFailed];
    this.onProblem(problem);
    this.onCamera();
  }

  #reopen() {
    if (this.#capture) this.open(this.#capture).catch((error) => this.#report(error.message));
  }

  async #watchPermission(name) {
    const permission = await navigator.permissions?.query({ name }).catch(() => null);
    permission?.addEventListener("change", () => {
      if (permission.state === "denied") return;
      if (!this.#capture) this.#report("");
      else if (this.#hasProblem) this.#reopen();
    });
  }

  async #openCamera(turn, lent) {
    try {
      const [picture] = (lent || (await this.#ask("camera", turn)))?.getVideoTracks() ?? [];
      if (!picture) return;
      picture.onended = () => {
        $("video").srcObject = null;
        this.#report("The camera has stopped. Sidecue goes on by sound alone.", true);
      };
      $("video").srcObject = new MediaStream([picture]);
      await $("video").play();
    } catch (error) {
      if (turn === this.#turn) this.#report(`${error.message} Sidecue goes on by sound alone.`, true);
    }
  }

  #wanted(kind, id = this.#chosen[kind]) {
    const which = id === AUTOMATIC ? {} : { deviceId: { exact: id } };
    return kind === "camera" ? { video: { ...PICTURE, ...which } } : { audio: { ...UNFILTERED, ...which } };
  }

  async #ask(kind, turn, id = this.#chosen[kind]) {
    try {
      return await this.#borrow(this.#wanted(kind, id), turn);
    } catch (error) {
      if (turn !== this.#turn) return null;
      if (id !== AUTOMATIC && ["OverconstrainedError", "NotFoundError"].includes(error.name)) {
        this.#report(`The ${kind} that you chose is not connected, so Sidecue tries another.`);
        return this.#ask(kind, turn, AUTOMATIC);
      }
      throw new Error(`The ${kind} ${CAUSES[error.name] ?? CAUSES.NotReadableError}.`);
    }
  }

  async #borrow(wanted, turn) {
    if (turn !== this.#turn) return null;
    const stream = await navigator.mediaDevices.getUserMedia(wanted);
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

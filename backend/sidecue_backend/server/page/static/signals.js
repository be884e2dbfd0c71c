// Vibrations and tones. A browser says that it gave one even when the phone is silenced, so only the
// wearer can tell whether they arrive.

import { $, write } from "./common.js";
import { isHandheld } from "./inputs.js";

// A cue is one short signal, and trouble is three low ones, so that neither passes for the other.
export const CUE = { pattern: [200], hertz: 660 };
export const TROUBLE = { pattern: [80, 120, 80, 120, 80], hertz: 330 };
const TONE_GAIN = 0.08;
const QUESTIONS = {
  vibration: "Did you feel a vibration just now? Until you say so, cues are shown as text too.",
  tone: "Did you hear a tone just now? Until you say so, cues are shown as text too.",
};
const REMEDIES = {
  vibration: "Cues are shown as text too. A phone in silent mode does not vibrate.",
  tone: "Cues are shown as text too. Check the volume, and silent mode.",
};

// A desktop browser has the function too, and does nothing with it.
export const canVibrate = isHandheld && "vibrate" in navigator;

export class Signals {
  context = null; // an AudioContext, once there has been a press
  #wanted = []; // the channels that this session's cues use, and this browser has
  #answers = new Map(); // by channel, whether the test arrived
  #asked = null;

  constructor() {
    $("felt").onclick = () => this.#answer(true);
    $("not-felt").onclick = () => this.#answer(false);
    $("test-again").onclick = () => {
      for (const [channel, arrived] of this.#answers) if (!arrived) this.#answers.delete(channel);
      this.#asked = null;
      this.#ask();
    };
  }

  /** Gives whether it went by a channel that the wearer has confirmed. */
  give(channels, { pattern, hertz }) {
    const vibrated = channels.includes("vibration") && canVibrate && navigator.vibrate(pattern);
    const sounded = channels.includes("tone") && this.context?.state === "running";
    if (sounded) playTone(this.context, pattern, hertz);
    return Boolean((vibrated && this.#answers.get("vibration")) || (sounded && this.#answers.get("tone")));
  }

  /** Tests each of these that the wearer has not answered for, one at a time. */
  test(channels) {
    const offered = canVibrate ? ["vibration", "tone"] : ["tone"];
    this.#wanted = offered.filter((channel) => channels.includes(channel));
    this.#ask();
  }

  /** The phone may be silenced before the next session. */
  reset() {
    this.#answers.clear();
    this.test([]);
  }

  #answer(arrived) {
    this.#answers.set(this.#asked, arrived);
    $("cue").focus({ preventScroll: true });
    this.#ask();
  }

  #ask() {
    const untested = this.#wanted.find((channel) => !this.#answers.has(channel));
    const failed = this.#wanted.find((channel) => this.#answers.get(channel) === false);
    if (untested && untested !== this.#asked) this.give([untested], CUE);
    this.#asked = untested;
    const text = QUESTIONS[untested] ?? REMEDIES[failed] ?? "";
    write("signal-text", text);
    $("signal-test").hidden = !text;
    $("felt").hidden = $("not-felt").hidden = !untested;
  }
}

/** `pattern` is as for a vibration: milliseconds on, off and on again. */
function playTone(context, pattern, hertz) {
  const tone = new OscillatorNode(context, { frequency: hertz });
  const volume = new GainNode(context, { gain: 0 });
  let time = context.currentTime;
  for (const [index, milliseconds] of pattern.entries()) {
    volume.gain.setTargetAtTime(index % 2 ? 0 : TONE_GAIN, time, 0.02);
    time += milliseconds / 1000;
  }
  volume.gain.setTargetAtTime(0, time, 0.05);
  tone.connect(volume).connect(context.destination);
  tone.start();
  tone.stop(time + 0.4);
}

// What reaches the wearer: the state, and one cue at a time as text, a vibration or a soft tone.

import { $, element, facts } from "./common.js";
import { isHandheld } from "./inputs.js";

const STATES = { ...facts.states, stopped: "Not listening", starting: "Starting" };
const ADVICE = {
  stopped: "After you start, one line appears here when someone talks to you.",
  paused: "The microphone and the camera are off.",
  behind: "Sidecue cannot keep up, and may miss cues.",
  no_audio: "Sidecue hears nothing, so there are no cues. Check the microphone.",
  disconnected: "There are no cues for now. Sidecue keeps trying to connect.",
};
const TROUBLES = ["behind", "no_audio", "disconnected"];
const DIRECTIONS = { left: "← left", ahead: "↑ ahead", right: "right →" };
// A cue is one short signal, and trouble is three low ones, so that neither passes for the other.
const CUE = { pattern: [200], hertz: 660 };
const TROUBLE = { pattern: [80, 120, 80, 120, 80], hertz: 330 };
const TROUBLE_LASTS_MS = 1000; // a link that mends itself at once is not worth a signal
const TONE_GAIN = 0.08;

// A desktop browser has the function too, and does nothing with it.
export const canVibrate = isHandheld && "vibrate" in navigator;

export class Display {
  onDismiss = () => {};
  context = null; // an AudioContext, once there has been a press
  #settings;
  #state;
  #showing = null; // { cue }, where a recap or an example has no cue
  #clearing;
  #warning;

  constructor() {
    $("dismiss").onclick = $("cue").onclick = () => this.#dismiss();
    addEventListener("keydown", ({ key }) => key === "Escape" && this.#dismiss());
    this.setState("stopped");
  }

  setSettings(settings) {
    this.#settings = settings;
    $("display").dataset.size = settings.text_size;
    $("display").style.setProperty("--ink", facts.textColours[settings.contrast]);
  }

  colourOf(player) {
    const { palette, contrast } = this.#settings;
    return facts.palettes[palette][player?.replace("Player", "")] ?? facts.textColours[contrast];
  }

  setState(state) {
    const [wasTrouble, isTrouble] = [this.#state, state].map((each) => TROUBLES.includes(each));
    this.#state = $("display").dataset.state = state;
    $("state").textContent = STATES[state];
    document.title = `${STATES[state]} · Sidecue`;
    $("display").classList.toggle("trouble", isTrouble);
    if (!this.#showing || ["paused", "stopped"].includes(state)) this.#clear();
    if (!isTrouble) clearTimeout(this.#warning);
    else if (!wasTrouble) this.#warning = setTimeout(() => this.warn(), TROUBLE_LASTS_MS);
  }

  /** A wearer who waits for a vibration or a tone is not watching the state. */
  warn() {
    this.#signal(Object.values(this.#settings.cues).flat(), TROUBLE);
  }

  /** Gives whether the cue reached the wearer, as far as the page can tell. */
  showCue(cue) {
    const isSignalled = this.#signal(cue.channels, CUE);
    const isWritten = cue.channels.includes("text") || !isSignalled;
    const canBeSeen = !document.hidden && !$("notice").open;
    this.#clear();
    if (!isWritten || !canBeSeen) return isSignalled;
    const lines = [element("p", cue.text, "cue")];
    if (DIRECTIONS[cue.direction]) {
      lines.push(element("p", DIRECTIONS[cue.direction], "direction"));
      lines[1].style.color = this.colourOf(cue.speaker);
    }
    this.#show(lines, cue.id);
    this.#clearing = setTimeout(() => this.#clear(), cue.seconds * 1000);
    return true;
  }

  /** The wearer asked for it, so it stays until they dismiss it or a cue comes. */
  showRecap(recap) {
    this.#clear();
    this.#show([element("p", recap.text, "recap")]);
  }

  #show(lines, cue) {
    this.#showing = { cue };
    $("cue").replaceChildren(...lines);
    $("dismiss").hidden = false;
  }

  #dismiss() {
    if (this.#showing?.cue) this.onDismiss(this.#showing.cue);
    if (this.#showing) this.#clear();
  }

  #clear() {
    clearTimeout(this.#clearing);
    this.#showing = null;
    if (document.activeElement === $("dismiss")) $("cue").focus({ preventScroll: true });
    $("dismiss").hidden = true;
    const advice = ADVICE[this.#state];
    $("cue").replaceChildren(...(advice ? [element("p", advice, "advice")] : []));
  }

  #signal(channels, { pattern, hertz }) {
    const vibrated = channels.includes("vibration") && canVibrate && navigator.vibrate(pattern);
    const sounded = channels.includes("tone") && this.context?.state === "running";
    if (sounded) playTone(this.context, pattern, hertz);
    return vibrated || sounded;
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

// What reaches the wearer: the state, and one cue at a time as text, a vibration or a soft tone.

import { $, DIRECTIONS, element, facts } from "./common.js";
import { CUE, Signals, TROUBLE } from "./signals.js";

const STATES = { ...facts.states, stopped: "Not listening", starting: "Starting" };
const ADVICE = {
  stopped: "After you start, one line appears here when someone talks to you.",
  paused: "The microphone and the camera are off.",
  behind: "Cues may be missed. Turn the camera off, move nearer the Wi-Fi, or close other programs on Sidecue's computer.",
  no_audio: "Sidecue hears nothing, so there are no cues. Check the microphone.",
  disconnected: "There are no cues for now. Sidecue keeps trying to connect.",
};
const PAUSED_AND_CUT_OFF = "You have paused, and the link is lost too. Sidecue keeps trying to connect.";
const TROUBLES = ["behind", "no_audio", "disconnected"];
const TROUBLE_LASTS_MS = 1000; // a link that mends itself at once is not worth a signal
const SMALLEST_FIT = 0.5; // of the chosen size. What is still too long scrolls
const FIT_WITH_WORDS = 0.75;
const FEWEST_WORDS = 6;

export class Display {
  onDismiss = () => {};
  signals = new Signals();
  #settings;
  #state;
  #isPaused = false;
  #showing = null; // a cue. An example has no `id`
  #clearing;
  #warning;

  constructor() {
    $("dismiss").onclick = $("cue").onclick = () => this.#dismiss();
    addEventListener("keydown", ({ key }) => key === "Escape" && this.#dismiss());
    new ResizeObserver(() => this.#fit()).observe($("cue"));
    $("notice").onclose = () => $("stage").prepend($("display"));
    this.setState("stopped");
  }

  /** Every channel that the wearer's cues use. */
  get channels() {
    return Object.values(this.#settings.cues).flat();
  }

  get cue() {
    return this.#showing;
  }

  setSettings(settings) {
    this.#settings = settings;
    $("display").dataset.size = settings.text_size;
    $("display").style.setProperty("--ink", facts.textColours[settings.contrast]);
    this.#fit();
  }

  colourOf(player) {
    const { palette, contrast } = this.#settings;
    return facts.palettes[palette][player?.replace("Player", "")] ?? facts.textColours[contrast];
  }

  setState(state, isPaused = false) {
    this.#isPaused = isPaused;
    const [wasTrouble, isTrouble] = [this.#state, state].map((each) => TROUBLES.includes(each));
    this.#state = $("display").dataset.state = state;
    $("state").textContent = STATES[state];
    document.title = `${STATES[state]} · Sidecue`;
    $("display").classList.toggle("trouble", isTrouble);
    if (!this.#showing || isPaused || state === "stopped") this.#clear();
    if (!isTrouble) clearTimeout(this.#warning);
    else if (!wasTrouble) this.#warning = setTimeout(() => this.warn(), TROUBLE_LASTS_MS);
  }

  /** A wearer who waits for a vibration or a tone is not watching the state. */
  warn() {
    this.signals.give(this.channels, TROUBLE);
  }

  /** Gives whether the cue reached the wearer, as far as the page can tell. */
  showCue(cue) {
    const isSignalled = this.signals.give(cue.channels, CUE);
    const isWritten = cue.channels.includes("text") || !isSignalled;
    this.#clear();
    if (!isWritten) return true;
    const lines = [element("p", cue.text, "cue")];
    if (DIRECTIONS[cue.direction]) {
      lines.push(element("p", DIRECTIONS[cue.direction], "direction"));
      lines[1].style.color = this.colourOf(cue.speaker);
    }
    if (cue.words) lines.push(Object.assign(element("q", cue.words, "words"), { dir: "auto" }));
    this.#show(lines, cue);
    this.#clearing = setTimeout(() => this.#clear(), cue.seconds * 1000);
    return isSignalled || !document.hidden;
  }

  /** The cue's speaker has proved to be the wearer. */
  retract(cue) {
    if (cue === this.#showing) this.#draw([element("p", facts.ownVoice, "cue")]);
  }

  #show(lines, cue) {
    this.#showing = cue;
    this.#draw(lines);
    $("dismiss").hidden = false;
    $("display").scrollIntoView({ block: "nearest" }); // on a screen too small to hold it in place
  }

  #draw(lines) {
    $("cue").replaceChildren(...lines);
    this.#fit();
  }

  /** The display keeps its size, so a long text gets smaller. Its words then lose their beginning. */
  #fit() {
    const [box, quote] = [$("cue"), $("cue").querySelector("q")];
    const words = quote ? this.#showing.words.split(" ") : [];
    const fits = (size) => {
      box.style.setProperty("--fit", size);
      return box.scrollHeight <= box.clientHeight;
    };
    if (quote) quote.textContent = words.join(" ");
    while (words.length > FEWEST_WORDS && !fits(FIT_WITH_WORDS)) {
      words.shift();
      quote.textContent = `… ${words.join(" ")}`;
    }
    for (let size = 1; !fits(size) && size > SMALLEST_FIT; ) size -= 1 / 16;
  }

  #dismiss() {
    if (this.#showing?.id) this.onDismiss(this.#showing.id);
    if (this.#showing) this.#clear();
  }

  #clear() {
    clearTimeout(this.#clearing);
    this.#showing = null;
    if (document.activeElement === $("dismiss")) $("cue").focus({ preventScroll: true });
    $("dismiss").hidden = true;
    const advice = this.#isPaused && this.#state === "disconnected" ? PAUSED_AND_CUT_OFF : ADVICE[this.#state];
    this.#draw(advice ? [element("p", advice, "advice")] : []);
  }
}

// The wearer's session, from Start to End: it joins the inputs, the client and what is shown.

import { Capture } from "./capture.js";
import { Client } from "./client.js";
import { $, facts, say, tab } from "./common.js";
import { Display } from "./display.js";
import { People } from "./people.js";
import * as protocol from "./protocol.js";
import { Receipts } from "./receipts.js";
import { Settings } from "./settings.js";
import { Voice } from "./voice.js";
import { WakeLock } from "./wakelock.js";

const PASSING_MS = 20_000; // how long a note stays about something that is over
const NEW_SESSION = "The last session was lost, so this is a new one. " +
  "People's names are forgotten, and words are not being kept.";

/** `source` is the Inputs or the Scene. `memory` holds the token and the settings. */
export class Listening {
  onUnpaired = () => {};
  mayStart = async () => true;
  display = new Display();
  #people = new People(this.display);
  #voice = new Voice();
  #receipts = new Receipts();
  #wakeLock = new WakeLock();
  #source;
  #memory;
  #capture = null;
  #client = null;
  #isStarting = false;
  #session = null;
  #lastCue = null;
  #keepsWords = false;
  #timers = {};

  constructor(source, memory) {
    this.#source = source;
    this.#memory = memory;
    this.settings = new Settings(memory, this.display);
    source.onProblem = (text) => say("input-problem", text);
    this.settings.onChange = (wearer) => {
      this.#send(protocol.configure({ wearer }));
      this.#render();
    };
    this.display.onDismiss = (cue) => this.#send(protocol.dismiss(cue));
    this.#people.onName = (player, name) => this.#send(protocol.namePlayer(player, name));
    this.#voice.onEnrol = (seconds) => {
      this.#send(protocol.enrol(this.#client.now(), this.#client.now() + seconds));
    };
    this.#bind();
    this.#render();
  }

  get isLive() {
    return this.#client !== null || this.#isStarting;
  }

  end() {
    this.#client?.end();
    this.#receipts.close({ isEndedByWearer: true });
    this.#stop();
    $("ended").hidden = false;
  }

  #bind() {
    $("before").onsubmit = (event) => {
      event.preventDefault();
      this.#start();
    };
    $("stop").onclick = () => this.end();
    $("pause").onclick = () => this.#setPaused(!this.#client.isPaused);
    $("check").onclick = () => this.#check($("check").getAttribute("aria-pressed") !== "true");
    $("recap").onclick = () => this.#send(protocol.askRecap());
    $("bookmark").onclick = () => {
      this.#send(protocol.bookmark(this.#client.now()));
      this.#receipts.expect("bookmark");
    };
    $("right").onclick = () => this.#judge(true);
    $("wrong").onclick = () => this.#judge(false);
    $("words").onsubmit = (event) => {
      event.preventDefault();
      this.#send(protocol.keepWords(!this.#keepsWords, $("consent").checked));
    };
    $("consent").onchange = () => {
      if (!$("consent").checked) this.#send(protocol.keepWords(false, false));
    };
    $("example").onclick = () => this.#showExample();
    $("people").ontoggle = () => {
      this.#send(protocol.configure({ subscribe: this.#subscriptions() }));
      this.#showPicture();
    };
    $("inputs").ontoggle = $("video").onemptied = () => this.#showPicture();
    $("video").onresize = () => {
      if (this.#capture) this.#send(protocol.configure({ camera: this.#capture.camera }));
      this.#showPicture();
    };
    document.onvisibilitychange = () => {
      if (this.#client && !document.hidden) this.#capture.context.resume(); // a call suspends it
    };
  }

  /** Call it in answer to a press, without which a browser runs no audio. */
  #wakeAudio() {
    if (!this.#capture) {
      this.#capture = new Capture($("video"));
      this.#capture.onSound = (chunk) => this.#hear(chunk);
      this.display.signals.context = this.#capture.context;
    }
    return this.#capture.context.resume();
  }

  async #open() {
    this.#note("problem");
    say("input-problem");
    this.#wakeAudio();
    try {
      await this.#source.open(this.#capture);
      return true;
    } catch (error) {
      this.#source.close();
      say("input-problem", error.message);
      return false;
    }
  }

  async #check(isChecking) {
    $("check").setAttribute("aria-pressed", isChecking);
    if (!isChecking) this.#source.close();
    else if (!(await this.#open())) this.#check(false);
  }

  async #start() {
    if (this.#isStarting) return;
    this.#isStarting = true;
    $("check").setAttribute("aria-pressed", false);
    $("check").hidden = $("ended").hidden = true;
    this.display.setState("starting");
    say("unsaved");
    this.#wakeLock.hold();
    const answers = await Promise.all([this.#open(), this.mayStart()]);
    this.#isStarting = false;
    if (answers.includes(false)) return this.#stop();
    this.#client = new Client({
      clock: () => this.#capture.now(),
      hello: () => ({
        token: this.#memory.get("token"),
        rate: this.#capture.context.sampleRate,
        wearer: this.settings.chosen,
        subscribe: this.#subscriptions(),
        camera: this.#capture.camera,
      }),
      earlier: tab.get("place"), // from before the page was reloaded
      on: this.#handlers(),
    });
    $("inputs").open = false;
    this.#render();
    $("pause").focus({ preventScroll: true });
  }

  #stop() {
    this.#source.close();
    this.#wakeLock.release();
    this.display.signals.reset();
    if (this.#client) tab.set("place", null);
    this.#client = this.#session = null;
    this.#forgetSession();
    this.display.setState("stopped");
    this.#render();
    $("start").focus({ preventScroll: true });
  }

  async #setPaused(isPaused) {
    this.#client.setPaused(isPaused);
    this.#setState(this.#client.state); // which a lost link leaves as it was
    if (isPaused) {
      this.#wakeLock.release();
      return this.#source.close();
    }
    this.#wakeLock.hold();
    if (!(await this.#open()) && this.#client) this.#setPaused(true);
  }

  async #hear(chunk) {
    if ($("inputs").open) this.#source.showLevel(chunk.pcm);
    const client = this.#client;
    if (!client) return;
    const takesFrame = client.takesFrame;
    client.sendAudio(chunk);
    const frame = takesFrame && (await this.#capture.frame());
    if (frame) client.sendFrame(frame.time, frame.jpeg);
  }

  #handlers() {
    return {
      state: (state) => this.#setState(state),
      refused: (error) => this.#refused(error),
      ready: (ready) => this.#begin(ready),
      settings: (choices) => this.#adopt(choices),
      cue: (cue) => this.#cue(cue),
      recap: (recap) => this.display.showRecap(recap),
      turn: (turn) => [this.#people, this.#voice].forEach((part) => part.hear(turn)),
      people: (people) => this.#people.see(people),
      merge: (merge) => {
        this.#people.merge(merge);
        if (merge.into === "Player0") this.display.retract(merge.from);
      },
      suggestion: (suggestion) => this.#people.suggest(suggestion),
      logging: ({ working, message }) => {
        say("unlogged", working ? "" : message);
        this.#receipts.setLogging(working);
      },
      error: ({ message }) => this.#note("problem", message, PASSING_MS),
    };
  }

  #setState(state) {
    this.display.setState(state, this.#client?.isPaused);
    this.#receipts.setConnected(state !== "disconnected");
    this.#render();
  }

  #refused(error) {
    this.#stop();
    this.display.warn();
    if (["bad_token", "revoked"].includes(error.code)) this.onUnpaired();
    else this.#note("problem", error.message);
  }

  #begin(ready) {
    tab.set("place", this.#client.place);
    if (this.#session && this.#session !== ready.session) {
      this.#forgetSession();
      this.#note("problem", NEW_SESSION, PASSING_MS);
    }
    this.#session = ready.session;
    if (this.#source.isSynthetic) this.#send(protocol.keepWords(true, true));
    this.#adopt(ready);
  }

  #forgetSession() {
    this.#receipts.close({ isEndedByWearer: false });
    this.#people.reset();
    this.#voice.reset();
    this.#setLastCue(null);
    this.#keepsWords = $("consent").checked = false;
    say("unlogged");
  }

  #adopt({ wearer, players, keep_words }) {
    this.settings.adopt(wearer);
    this.#people.setNames(players);
    this.#keepsWords = keep_words;
    if (keep_words) $("consent").checked = true;
    this.#render();
  }

  #cue(cue) {
    if (!this.display.showCue(cue)) return;
    this.#send(protocol.shown(cue.id));
    this.#setLastCue(cue.id);
  }

  #setLastCue(cue, isRight = null) {
    this.#lastCue = cue;
    $("right").disabled = $("wrong").disabled = !cue;
    $("right").setAttribute("aria-pressed", isRight === true);
    $("wrong").setAttribute("aria-pressed", isRight === false);
  }

  #judge(isRight) {
    this.#send(protocol.verdict(this.#lastCue, isRight));
    this.#setLastCue(this.#lastCue, isRight);
    this.#receipts.expect("mark");
  }

  async #showExample() {
    const [{ channels }, seconds] = [this.display, this.settings.all.cue_seconds];
    if (channels.includes("tone")) await this.#wakeAudio();
    const text = `Example: ${facts.cues.addressed}`;
    this.display.showCue({ text, direction: "left", speaker: "Player1", channels, seconds });
  }

  #send(action) {
    this.#client?.send(action);
  }

  #subscriptions() {
    return $("people").open || this.#source.isSynthetic ? ["turn", "people"] : ["turn"];
  }

  #note(id, text, milliseconds) {
    say(id, text);
    clearTimeout(this.#timers[id]);
    if (milliseconds) this.#timers[id] = setTimeout(() => this.#note(id), milliseconds);
  }

  /** Unseen, the video stays in the page, since some browsers stop one that is not displayed. */
  #showPicture() {
    const isWanted = $("people").open || $("inputs").open || this.#source.isSynthetic;
    $("picture").classList.toggle("visually-hidden", !(isWanted && $("video").videoWidth));
  }

  #render() {
    const isLive = this.#client !== null;
    $("before").hidden = $("words-hint").hidden = $("check").hidden = isLive;
    $("during").hidden = $("words-fields").disabled = !isLive;
    // The names can be changed at any time: beside Start, and then among the settings.
    const home = isLive ? $("settings") : $("before");
    if ($("names-field").parentNode !== home) home.prepend($("names-field"));
    $("pause").textContent = isLive && this.#client.isPaused ? "Continue" : "Pause";
    $("recap").disabled = this.#client?.state === "disconnected";
    $("enrol").disabled = this.#client?.state !== "listening";
    $("keep").textContent = this.#keepsWords ? "Stop keeping words" : "Keep words from now on";
    $("keeping").hidden = $("notice-words").hidden = !this.#keepsWords;
    $("notice-no-words").hidden = this.#keepsWords;
    if (isLive) this.display.signals.test(this.display.channels);
  }
}

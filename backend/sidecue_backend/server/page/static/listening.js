// The wearer's session, from Start to End: it joins the inputs, the client and what is shown.

import { Capture } from "./capture.js";
import { Client, protocol } from "./client/index.js";
import { $, WEARER, facts, say, tab } from "./common.js";
import { Corrections } from "./corrections.js";
import { Display } from "./display.js";
import { Live } from "./live.js";
import { Marks } from "./marks.js";
import { Names } from "./names.js";
import { People } from "./people.js";
import { Recap } from "./recap.js";
import { Settings } from "./settings.js";
import { Voice } from "./voice.js";
import { WakeLock } from "./wakelock.js";
import { Words } from "./words.js";

const PASSING_MS = 20_000; // how long a note stays about something that is over
const NEW_SESSION = "The last session was lost, so this is a new one. " +
  "People's names are forgotten, and words are not being kept.";
const UNPLAIN = ["bad_message", "bad_media"]; // their messages name fields, for a client's developer
const NOT_TAKEN = "Sidecue could not use what this page last sent. If that happens again, reload the page.";

/** `source` is the Inputs or the Scene. `memory` holds the token and the settings. */
export class Listening {
  onUnpaired = () => {};
  mayStart = async () => true;
  display = new Display();
  // All that the page's parts need of the session.
  #link = { send: (action) => this.#send(action), now: () => this.#client.now(), isListening: false };
  #corrections = new Corrections(this.#link);
  #people = new People(this.#link, this.#corrections, this.display);
  #marks = new Marks(this.#link, this.#corrections, this.display);
  #recap = new Recap(this.#link, this.#people);
  #words = new Words(this.#link);
  #wakeLock = new WakeLock();
  #live;
  #voice;
  #names;
  #source;
  #memory;
  #capture = null;
  #client = null;
  #isStarting = false;
  #session = null;
  #timers = {};

  constructor(source, memory) {
    this.#source = source;
    this.#memory = memory;
    this.settings = new Settings(memory, this.display);
    this.#live = new Live(memory, this.display);
    this.#voice = new Voice(this.#link, memory, this.settings);
    this.#names = new Names(this.#link, this.settings);
    source.onProblem = (text) => say("input-problem", text);
    source.onCamera = () => this.#render();
    this.settings.onChange = (wearer) => {
      this.#send(protocol.configure({ wearer }));
      this.#render();
    };
    this.#live.onChange = () => this.#subscribe();
    this.display.onDismiss = (cue) => this.#send(protocol.dismiss(cue));
    this.#bind();
    this.#render();
  }

  get isLive() {
    return this.#client !== null || this.#isStarting;
  }

  end() {
    if (this.#client) Object.assign(this.#client, { on: {} }).end();
    this.#marks.receipts.close({ isEndedByWearer: true });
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
    $("example").onclick = () => this.#showExample();
    $("people").ontoggle = () => {
      this.#subscribe();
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
        voice_print: this.#voice.print,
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
    this.#setState("stopped");
    $("start").focus({ preventScroll: true });
  }

  async #setPaused(isPaused) {
    this.#client.setPaused(isPaused);
    this.#setState(this.#client.state); // which a lost link leaves as it was
    if (isPaused) {
      this.#wakeLock.release();
      this.#recap.close();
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
      ready: (ready, { isResumed }) => this.#begin(ready, isResumed),
      settings: (choices) => this.#adopt(choices),
      cue: (cue) => this.#cue(cue),
      speaking: (speaking) => this.#live.speaking(speaking),
      caption: (caption) => this.#live.caption(caption),
      recap: (recap) => this.#recap.show(recap),
      turn: (turn) => this.#people.hear(turn),
      people: (people) => this.#people.see(people),
      merge: (merge) => {
        for (const part of [this.#people, this.#live]) part.merge(merge);
        if (merge.into === WEARER && this.display.cue?.speaker === merge.from) this.display.retract(this.display.cue);
      },
      outcome: (outcome) => {
        const asker = { enrol: this.#voice, teach_name: this.#names }[outcome.request];
        (asker ?? this.#corrections).answer(outcome);
      },
      suggestion: (suggestion) => this.#people.suggest(suggestion),
      logging: ({ working, message }) => {
        say("unlogged", working ? "" : message);
        this.#marks.receipts.setLogging(working);
      },
      error: ({ code, message }) => {
        if (code === "bad_voice_print") this.#voice.refuse(message);
        else this.#note("problem", UNPLAIN.includes(code) ? NOT_TAKEN : message, PASSING_MS);
      },
    };
  }

  #setState(state) {
    this.display.setState(state, this.#client?.isPaused);
    this.#live.setState(state);
    this.#marks.receipts.setConnected(state !== "disconnected");
    this.#render();
  }

  #refused(error) {
    this.#stop();
    this.display.warn();
    if (!["bad_token", "revoked"].includes(error.code)) return this.#note("problem", error.message);
    this.#voice.forget(); // the device may have been lost, or the account deleted
    this.onUnpaired();
  }

  #begin(ready, isResumed) {
    tab.set("place", this.#client.place);
    if (this.#session && this.#session !== ready.session) {
      this.#forgetSession();
      this.#note("problem", NEW_SESSION, PASSING_MS);
    }
    if (isResumed && !this.#session) {
      this.settings.overrule(ready.wearer);
      this.#send(protocol.configure({ subscribe: this.#subscriptions(), camera: this.#capture.camera }));
    }
    this.#session = ready.session;
    if (this.#source.isSynthetic) this.#send(protocol.keepWords(true, true));
    this.#live.clear();
    this.#adopt(ready);
  }

  #forgetSession() {
    this.#marks.receipts.close({ isEndedByWearer: false });
    this.#marks.setCue(null);
    this.#recap.close();
    for (const part of [this.#people, this.#corrections, this.#voice, this.#names, this.#words]) part.reset();
    say("unlogged");
  }

  #adopt(choices) {
    this.settings.adopt(choices.wearer);
    for (const part of [this.#people, this.#voice, this.#names, this.#words]) part.adopt(choices);
    this.#render();
  }

  #cue(cue) {
    if (!this.display.showCue(cue)) return;
    this.#send(protocol.shown(cue.id));
    this.#marks.setCue(cue);
  }

  async #showExample() {
    const [{ channels }, { cue_seconds: seconds, cue_words }] = [this.display, this.settings.all];
    if (channels.includes("tone")) await this.#wakeAudio();
    const [text, words] = [`Example: ${facts.cues.addressed}`, cue_words && "It is good to see you."];
    this.display.showCue({ text, words, direction: "left", speaker: "Player1", channels, seconds });
  }

  /** Gives whether there is a session to send it to. */
  #send(action) {
    this.#client?.send(action);
    return this.#client !== null;
  }

  #subscribe() {
    this.#send(protocol.configure({ subscribe: this.#subscriptions() }));
  }

  #subscriptions() {
    const isPictured = $("people").open || this.#source.isSynthetic;
    return ["turn", ...(isPictured ? ["people"] : []), ...this.#live.subscriptions];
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
    $("no-camera").hidden = this.#source.hasCamera;
    this.#link.isListening = this.#client?.state === "listening";
    for (const part of [this.#voice, this.#names]) part.render();
    if (isLive) this.display.signals.test(this.display.channels);
  }
}

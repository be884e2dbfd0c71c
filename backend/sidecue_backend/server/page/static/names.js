// Teaching Sidecue how one of the wearer's names sounds, and warning of one that it cannot work out.

import { protocol } from "./client/index.js";
import { $, element, facts, write } from "./common.js";
import { Saying } from "./saying.js";

const SAYING_SECONDS = 6;

export class Names {
  #link;
  #settings;
  #saying = new Saying($("teach-note"), () => this.render());
  #unpronounceable = [];

  constructor(link, settings) {
    this.#link = link;
    this.#settings = settings;
    $("teach").onclick = () => this.#teach($("name-to-teach").value);
    $("teach-warned").onclick = () => this.#teach(this.#unpronounceable[0]);
    $("unteach").onclick = () => {
      settings.change({ taught: {} });
      this.#saying.finish();
      $("name-to-teach").focus({ preventScroll: true });
    };
    this.render();
  }

  reset() {
    this.#unpronounceable = [];
    this.#saying.finish();
  }

  adopt({ unpronounceable = [] }) {
    this.#unpronounceable = unpronounceable;
    this.render();
  }

  answer({ ok, text }) {
    this.#saying.finish(text, ok);
  }

  render() {
    const { names, taught } = this.#settings.all;
    const choice = $("name-to-teach");
    if (names.join("\n") !== [...choice.options].map(({ value }) => value).join("\n")) {
      choice.replaceChildren(...names.map((name) => new Option(name, name)));
    }
    const lessons = Object.entries(taught).filter(([name, said]) => names.includes(name) && said.length);
    $("taught").replaceChildren(
      ...lessons.map(([name, said]) => element("li", `For ${name}, Sidecue also listens for “${said.join("”, “")}”.`)),
    );
    $("unteach").hidden = $("taught").hidden = !lessons.length;
    const isBusy = !this.#link.isListening || this.#saying.isWaiting;
    $("teach").disabled = $("teach-warned").disabled = isBusy || !names.length;
    write("teach-hint", !names.length ? "Give your name first." : this.#link.isListening ? "" : "Start listening first.");
    const listed = new Intl.ListFormat("en", { type: "disjunction" }).format(this.#unpronounceable);
    write("name-warning-text", listed && facts.unpronounceable.replace("{}", () => listed));
    $("name-warning").hidden = !listed;
  }

  #teach(name) {
    const now = this.#link.now();
    $("name-to-teach").value = name;
    $("own").open = true;
    this.#link.send(protocol.teachName(name, now, now + SAYING_SECONDS));
    this.#saying.ask("Say only this name, once, the way that people say it:", name, SAYING_SECONDS);
  }
}

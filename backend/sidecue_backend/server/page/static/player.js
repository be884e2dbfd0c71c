// One player's row in "Who is who": their name, their last words, and ways to put a mistake right.

import { protocol } from "./client/index.js";
import { $, WEARER, tidyName } from "./common.js";

export class PlayerRow {
  element;
  person; // the id, once one has come. Unlike a label, it never passes to somebody else
  #player;
  #newest = null; // turn
  #shown = null;

  constructor(player, link, corrections) {
    const isWearer = player === WEARER;
    this.#player = this.person = player;
    this.element = $(isWearer ? "own-row" : "player").content.firstElementChild.cloneNode(true);
    const ask = (request) => {
      this.#part("details").open = false;
      this.#part("summary").focus({ preventScroll: true });
      corrections.ask(request, "people-outcome");
    };
    this.#part("details").ontoggle = () => this.#showTurn();
    this.#part(".whose").onclick = () => ask(protocol.correctSpeaker(this.#shown.id, !isWearer));
    if (isWearer) return;
    this.#part(".label").textContent = player;
    this.#part(".name").onchange = ({ target }) => {
      link.send(protocol.namePlayer(this.person, tidyName(target.value) || null));
    };
    this.#part(".ignore").onclick = () => ask(protocol.ignorePlayer(this.person, this.#part(".ignored").hidden));
    this.#part(".same").onsubmit = (event) => {
      event.preventDefault();
      ask(protocol.mergePlayers(this.person, this.#part("select").value));
    };
  }

  hear(turn) {
    this.#newest = turn;
    this.#showTurn();
  }

  /** `others` is a list of [person, name]. */
  render({ name, colour, isIgnored, others }) {
    this.element.style.setProperty("--colour", colour);
    if (this.#player === WEARER) return;
    if (this.#part(".name") !== document.activeElement) this.#part(".name").value = name ?? "";
    this.#part(".ignored").hidden = !isIgnored;
    this.#part(".ignore").textContent = isIgnored ? "Stop ignoring this voice" : "Ignore this voice";
    this.#part(".same").hidden = !others.length;
    const choice = this.#part("select");
    if (choice.dataset.others === JSON.stringify(others)) return; // a redrawn list would close
    choice.dataset.others = JSON.stringify(others);
    const chosen = choice.value;
    const options = others.map(([person, called]) => new Option(called, person, false, person === chosen));
    choice.replaceChildren(new Option("Choose", ""), ...options);
  }

  /** The words stand still while the wearer decides about them. */
  #showTurn() {
    if (this.#part("details").open && this.#shown) return;
    this.#shown = this.#newest;
    this.#part(".said").textContent = this.#shown ? `Last said: ${this.#shown.text}` : "";
    this.#part(".whose").disabled = !this.#shown;
  }

  #part(selector) {
    return this.element.querySelector(selector);
  }
}

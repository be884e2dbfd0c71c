// Who is who: each player's name and last words, their box in the picture, and suggested names.

import { $, element, tidyName } from "./common.js";

const WEARER = "Player0";
const BOXES_LAST_MS = 2500; // a busy server sees one frame a second, and boxes must not blink

export class People {
  onName = () => {}; // with a player, and a name or null
  #display;
  #names = {};
  #rows = new Map();
  #suggestions = new Map(); // by player, oldest first
  #fading;

  constructor(display) {
    this.#display = display;
    $("accept").onclick = () => this.#answer(true);
    $("decline").onclick = () => this.#answer(false);
  }

  reset() {
    this.#names = {};
    this.#rows.clear();
    this.#suggestions.clear();
    $("players").replaceChildren();
    this.#render();
  }

  setNames(names) {
    this.#names = names;
    for (const player in names) {
      this.#row(player);
      this.#suggestions.delete(player);
    }
    this.#render();
  }

  hear({ speaker, text }) {
    if (speaker && speaker !== WEARER) {
      const row = this.#row(speaker);
      if (text) row.querySelector(".hint").textContent = `Last said: ${text}`;
    }
  }

  see({ people }) {
    $("boxes").replaceChildren(...people.map((person) => this.#box(person)));
    clearTimeout(this.#fading);
    this.#fading = setTimeout(() => $("boxes").replaceChildren(), BOXES_LAST_MS);
  }

  /** A freed label may go to somebody new, so nothing stays behind under it. */
  merge({ from, into }) {
    const suggestion = this.#suggestions.get(from);
    if (suggestion && into !== WEARER && !this.#names[into]) this.#suggestions.set(into, suggestion);
    this.#suggestions.delete(from);
    this.#rows.get(from)?.remove();
    this.#rows.delete(from);
    if (into !== WEARER) this.#row(into);
    this.#render();
  }

  suggest({ player, name }) {
    this.#suggestions.set(player, name);
    this.#render();
  }

  #answer(isAccepted) {
    const [[player, name]] = this.#suggestions;
    this.#suggestions.delete(player);
    if (isAccepted) this.onName(player, name);
    $("cue").focus({ preventScroll: true });
    this.#render();
  }

  #box({ player, box: [left, top, right, bottom] }) {
    if (player !== WEARER) this.#row(player);
    const box = element("div");
    box.append(element("span", this.#names[player] ?? player));
    box.style.color = this.#display.colourOf(player);
    const edges = [top, 1 - right, 1 - bottom, left];
    box.style.inset = edges.map((share) => `${100 * Math.max(0, share)}%`).join(" ");
    return box;
  }

  #row(player) {
    if (!this.#rows.has(player)) {
      const row = $("player").content.firstElementChild.cloneNode(true);
      row.querySelector(".label").textContent = player;
      row.onsubmit = (event) => event.preventDefault();
      row.onchange = ({ target }) => this.onName(player, tidyName(target.value) || null);
      $("players").append(row); // last, so that no row moves while the wearer types in it
      this.#rows.set(player, row);
      this.#render();
    }
    return this.#rows.get(player);
  }

  #render() {
    $("nobody").hidden = this.#rows.size > 0;
    for (const [player, row] of this.#rows) {
      const input = row.querySelector("input");
      if (input !== document.activeElement) input.value = this.#names[player] ?? "";
      row.style.setProperty("--colour", this.#display.colourOf(player));
    }
    const [first] = this.#suggestions;
    $("suggestion").hidden = !first;
    $("suggestion-text").textContent = first ? `${first[0]} may be ${first[1]}` : "";
  }
}

// What every part of the page shares: its elements, the server's facts and the browser's memory.

export const $ = (id) => document.getElementById(id);
export const facts = JSON.parse($("facts").textContent);
export const WEARER = "Player0";
export const DIRECTIONS = { left: "← left", ahead: "↑ ahead", right: "right →" };

export function element(tag, text = "", className = "") {
  return Object.assign(document.createElement(tag), { textContent: text, className });
}

/** Shows a note, or hides it when there is nothing to say. */
export function say(id, text = "") {
  Object.assign($(id), { textContent: text, hidden: !text });
}

/** A screen reader says a status again whenever it is written, so it is written only when it changes. */
export function write(id, text) {
  if ($(id).textContent !== text) $(id).textContent = text;
}

/** A name as the server takes it: one line, with no control characters. */
export function tidyName(typed) {
  return typed.toWellFormed().replace(/[\p{Cc}\s]+/gu, " ").trim();
}

/** A browser that refuses storage still works, and forgets everything when the page closes. */
export class Memory {
  static #unsaved = new Map();
  #area;
  #prefix;

  constructor(area, prefix = "") {
    this.#area = area;
    this.#prefix = `sidecue.${prefix}`;
  }

  get(name) {
    const key = this.#prefix + name;
    if (Memory.#unsaved.has(this.#area + key)) return Memory.#unsaved.get(this.#area + key);
    try {
      return JSON.parse(window[this.#area].getItem(key));
    } catch {
      return null;
    }
  }

  /** Whether it will still be there after the page has closed. */
  lasts(name) {
    return !Memory.#unsaved.has(this.#area + this.#prefix + name);
  }

  set(name, value) {
    const key = this.#prefix + name;
    try {
      window[this.#area].setItem(key, JSON.stringify(value));
      Memory.#unsaved.delete(this.#area + key);
    } catch {
      Memory.#unsaved.set(this.#area + key, value);
    }
  }
}

export const device = new Memory("localStorage");
export const tab = new Memory("sessionStorage");

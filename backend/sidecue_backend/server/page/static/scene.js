// The demo's recording, in place of a microphone and a camera. It opens and closes as they do.

import { $ } from "./common.js";

export class Scene {
  isSynthetic = true; // so its picture is always shown, and the log may keep its words
  hasCamera = true;
  #source = null;
  #node = null;

  constructor() {
    Object.assign($("video"), { src: "/scene", muted: false, preload: "auto" });
  }

  async open(capture) {
    const node = await capture.input();
    if (!this.#source) {
      this.#source = capture.context.createMediaElementSource($("video"));
      this.#source.connect(capture.context.destination);
    }
    this.#source.connect((this.#node = node));
    await $("video").play().catch((error) => {
      if (error.name === "AbortError") return; // it was paused before it began
      throw new Error("This browser cannot play the scene, which is H.264 video.");
    });
  }

  close() {
    $("video").pause();
    if (this.#node) this.#source.disconnect(this.#node);
    this.#node = null;
  }

  showLevel() {}
}

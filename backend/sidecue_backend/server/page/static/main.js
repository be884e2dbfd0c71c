// The page's start: pairing if need be, and then listening, to the room or to the demo's scene.

import { $, device, say, tab } from "./common.js";
import { Inputs } from "./inputs.js";
import { Listening } from "./listening.js";
import { pair, pairTyped, takeLink } from "./pairing.js";
import { Scene } from "./scene.js";

const UNPAIRED = "This device is no longer paired, so Sidecue has stopped listening.";
const DEMO_IS_OVER = "This demo is over. To see it again, run: sidecue demo --open";

async function main() {
  // A second link to an open page changes only the #, which loads nothing.
  onhashchange = () => location.reload();
  $("show-notice").onclick = () => $("notice").showModal();
  if (!isSecureContext) return show("insecure");

  const link = takeLink();
  if (link.has("pair")) tab.set("demo", link.has("demo") && Object.fromEntries(link));
  const demo = tab.get("demo");
  const memory = demo ? tab : device; // the demo leaves the wearer's own token and settings alone
  const listening = demo ? playDemo(demo) : new Listening(new Inputs(), memory);

  async function join(pairing) {
    try {
      const { token, wearer } = await pairing;
      memory.set("token", token);
      tab.set("place", null);
      const name = demo ? demo.demo : wearer;
      if (name && !listening.settings.all.names.length) listening.settings.change({ names: [name] });
      show("listening");
    } catch (error) {
      // A paired device may well be given its old link again.
      if (memory.get("token")) show("listening");
      else show("pairing", error.message);
    }
  }

  listening.onUnpaired = () => {
    memory.set("token", null);
    show("pairing", demo ? DEMO_IS_OVER : UNPAIRED);
  };
  $("pairing-form").onsubmit = (event) => {
    event.preventDefault();
    join(pairTyped(event.target.elements.secret.value));
    event.target.reset();
  };
  if (link.has("pair")) await join(pair(link.get("pair"), Boolean(demo)));
  else show(memory.get("token") ? "listening" : "pairing");
}

function show(view, problem) {
  for (const each of ["insecure", "pairing", "listening"]) $(each).hidden = each !== view;
  say("pairing-problem", problem);
  if (problem) $("pairing-title").focus();
}

function playDemo({ demo: wearer, log }) {
  const listening = new Listening(new Scene(), tab);
  document.body.classList.add("demo");
  $("display").after($("picture"));
  $("demo-wearer").textContent = wearer;
  $("about-demo").hidden = false;
  $("start").textContent = "Play the scene";
  $("people").open = true;
  $("video").onended = () => listening.end();
  if (/^\/review[\w/-]*$/.test(log)) $("log").href = $("ended-log").href = log;
  return listening;
}

main();

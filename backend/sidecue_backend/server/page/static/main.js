// The page's start: pairing if need be, and then listening, to the room or to the demo's scene.

import { $, say, tab } from "./common.js";
import { Inputs } from "./inputs.js";
import { Listening } from "./listening.js";
import { pair, pairTyped, takeLink } from "./pairing.js";
import { Scene } from "./scene.js";
import { adopt, currentWearer, heldTokens, memoryOf, nameFirstWearer } from "./wearers.js";

const UNPAIRED = "This device is no longer paired, so Sidecue has stopped listening.";
const DEMO_IS_OVER = "This demo is over. To see it again, run: sidecue demo --open";

let listener = null; // { wearer }, once the page is set up for one

async function main() {
  // A second link to an open page changes only the #, which loads nothing.
  onhashchange = () => location.reload();
  $("show-notice").onclick = showNotice;
  if (!isSecureContext) return show("insecure");

  const link = takeLink();
  if (link.has("pair")) tab.set("demo", link.has("demo") && Object.fromEntries(link));
  $("not-me").onclick = () => tab.set("passedOver", null);
  $("pairing-form").onsubmit = (event) => {
    event.preventDefault();
    join(pairTyped(event.target.elements.secret.value, heldTokens()));
    event.target.reset();
  };
  if (tab.get("demo")) return playDemo(link.get("pair"), tab.get("demo"));
  await nameFirstWearer();
  if (link.has("pair")) await join(pair(link.get("pair"), { tokens: heldTokens() }), true);
  else await enter();
}

async function join(pairing, isLink) {
  try {
    await adopt(await pairing);
  } catch (error) {
    // A paired device may well be given its old link again.
    return isLink ? enter(error.message) : show("pairing", error.message);
  }
  if (!tab.get("demo")) return enter();
  tab.set("demo", false);
  location.reload();
}

async function enter(problem) {
  let wearer;
  try {
    wearer = await currentWearer();
  } catch (error) {
    return show("pairing", error.message);
  }
  if (!memoryOf(wearer).get("token")) return show("pairing", problem);
  if (listener && listener.wearer !== wearer) return location.reload();
  listener ??= listenAs(wearer);
  show("listening");
}

function listenAs(wearer) {
  const memory = memoryOf(wearer);
  const listening = new Listening(new Inputs(), memory);
  for (const name of $("whose").querySelectorAll("bdi")) name.textContent = wearer;
  $("whose").hidden = !wearer;
  listening.onUnpaired = () => {
    memory.set("token", null);
    show("pairing", UNPAIRED);
  };
  // Somebody else may have signed in, in another tab.
  listening.mayStart = async () => {
    const isSame = (await currentWearer().catch(() => undefined)) === wearer;
    if (!isSame) location.reload();
    return isSame;
  };
  document.addEventListener("visibilitychange", () => {
    if (!document.hidden && !listening.isLive) listening.mayStart();
  });
  return { wearer };
}

/** The notice covers the page, so the display goes with it, and cues go on. */
function showNotice() {
  if ($("display").dataset.state !== "stopped") $("notice").prepend($("display"));
  $("notice").showModal();
}

function show(view, problem) {
  for (const each of ["insecure", "pairing", "listening"]) $(each).hidden = each !== view;
  say("pairing-problem", problem);
  if (problem) $("pairing-title").focus();
}

/** The demo leaves the wearer's own token and settings alone. */
async function playDemo(code, { demo: wearer, log }) {
  const listening = new Listening(new Scene(), tab);
  document.body.classList.add("demo");
  $("display").after($("picture"));
  $("demo-wearer").textContent = wearer;
  $("about-demo").hidden = false;
  $("start").textContent = "Play the scene";
  $("people").open = true;
  $("video").onended = () => listening.end();
  if (/^\/review[\w/-]*$/.test(log)) $("log").href = $("ended-log").href = log;
  listening.onUnpaired = () => {
    tab.set("token", null);
    show("pairing", DEMO_IS_OVER);
  };
  if (wearer) listening.settings.change({ names: [wearer] });
  if (code) tab.set("token", await pair(code, { isDemo: true }).catch(() => tab.get("token")));
  if (tab.get("token")) show("listening");
  else show("pairing", DEMO_IS_OVER);
}

main();

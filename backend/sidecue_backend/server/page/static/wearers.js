// Whose device this browser is. Each wearer who has paired it has a token and settings of their own.

import { Memory, device, tab } from "./common.js";
import { ask, pair } from "./pairing.js";

const COOKIE_SECONDS = 400 * 24 * 3600; // the most that browsers allow

const paired = () => device.get("paired") ?? []; // { wearer, id }, oldest first

/** The first wearer has the plain keys, under which a browser that names nobody has its token. */
export function memoryOf(wearer) {
  const [first] = paired();
  return !wearer || !first || wearer === first.wearer ? device : new Memory("localStorage", `of.${wearer}.`);
}

export function heldTokens() {
  return paired().map(({ wearer }) => memoryOf(wearer).get("token")).filter(Boolean);
}

/** Asks the server whose token it is, in a browser that has one and names nobody. */
export async function nameFirstWearer() {
  if (!paired().length && device.get("token")) await keep(device.get("token")).catch(() => {});
}

/** Who listens here: whoever is signed in, or else who did last. Null if nobody is known. */
export async function currentWearer() {
  const [last, visitor] = [device.get("wearer"), await signedIn()];
  if (!visitor || visitor === last || visitor === tab.get("passedOver")) return last;
  if (memoryOf(visitor).get("token")) device.set("wearer", visitor);
  else if (memoryOf(last).get("token")) await keep(await pair((await ask("/v1/pairings", {})).code));
  return device.get("wearer");
}

/** A link or a token says whose device this is, even with somebody else signed in. */
export async function adopt(token) {
  await keep(token);
  tab.set("passedOver", await signedIn());
  tab.set("place", null);
}

async function keep(token) {
  const own = await ask("/v1/device", undefined, { "Sidecue-Device-Token": token });
  const all = [...new Map([...paired(), own].map((each) => [each.wearer, each])).values()];
  device.set("paired", all);
  device.set("wearer", own.wearer);
  const memory = memoryOf(own.wearer);
  memory.set("token", token);
  const settings = memory.get("settings");
  if (!settings?.names?.length) memory.set("settings", { ...settings, names: [own.wearer] });
  // So that the list of devices can mark this one.
  const ids = all.map(({ id }) => id).join(".");
  document.cookie = `sidecue_devices=${ids}; path=/review; max-age=${COOKIE_SECONDS}; samesite=lax`;
}

async function signedIn() {
  const account = await ask("/v1/account").catch(() => null);
  return account?.is_wearer ? account.name : null;
}

// Trades a pairing code for this device's token, which never travels in an address.

const DEMO_DEVICE = "Synthetic demo";
const PATIENCE_MS = 15_000;
const SYSTEMS = { iPhone: /iPhone/, iPad: /iPad/, Android: /Android/, Chromebook: /CrOS/, Mac: /Mac/, Windows: /Windows/, Linux: /Linux/ };

/** What a link brought after its #. It is taken out of the address, and so out of the history. */
export function takeLink() {
  const link = new URLSearchParams(location.hash.slice(1));
  history.replaceState(null, "", location.pathname);
  return link;
}

/** Gives a token, from one, a pairing link or its code, as a person pastes it. */
export async function pairTyped(typed, tokens) {
  const token = typed.match(/(?:^|[^\w-])(sc_[\w-]+)/);
  const code = typed.match(/pair=([\w-]+)/);
  return token && !code ? token[1] : pair(code?.[1] ?? typed.trim(), { tokens });
}

/** If one of the `tokens` is the same wearer's, that comes back, and no second device is made. */
export async function pair(code, { isDemo = false, tokens = [] } = {}) {
  const system = Object.keys(SYSTEMS).find((name) => SYSTEMS[name].test(navigator.userAgent));
  const device = isDemo ? DEMO_DEVICE : `Browser on ${system ?? "a device"}`;
  return (await ask("/v1/pair", { code, device, tokens })).token;
}

/** A POST if there is a body. It throws a sentence for the wearer. */
export async function ask(path, body, headers = { "Content-Type": "application/json" }) {
  let response, answer;
  try {
    const [method, signal] = [body ? "POST" : "GET", AbortSignal.timeout(PATIENCE_MS)];
    response = await fetch(path, { method, headers, signal, body: JSON.stringify(body) });
    answer = await response.json();
  } catch {
    throw new Error("Sidecue's server does not answer. Check that it is running, and try again.");
  }
  if (!response.ok) throw new Error(answer.detail);
  return answer;
}

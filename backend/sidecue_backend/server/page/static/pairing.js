// Trades a pairing code for this device's token, which then travels only in a hello.

const DEMO_DEVICE = "Synthetic demo";
const SYSTEMS = { iPhone: /iPhone/, iPad: /iPad/, Android: /Android/, Chromebook: /CrOS/, Mac: /Mac/, Windows: /Windows/, Linux: /Linux/ };

/** What a link brought after its #. It is taken out of the address, and so out of the history. */
export function takeLink() {
  const link = new URLSearchParams(location.hash.slice(1));
  history.replaceState(null, "", location.pathname);
  return link;
}

/** Gives { token, wearer }, from a token, a pairing link or its code, as a person pastes it. */
export async function pairTyped(typed) {
  const token = typed.match(/(?:^|[^\w-])(sc_[\w-]+)/);
  const code = typed.match(/pair=([\w-]+)/);
  return token && !code ? { token: token[1] } : pair(code?.[1] ?? typed.trim());
}

export async function pair(code, isDemo = false) {
  const system = Object.keys(SYSTEMS).find((name) => SYSTEMS[name].test(navigator.userAgent));
  const device = isDemo ? DEMO_DEVICE : `Browser on ${system ?? "a device"}`;
  const headers = { "Content-Type": "application/json" };
  let response, answer;
  try {
    const body = JSON.stringify({ code, device });
    response = await fetch("/v1/pair", { method: "POST", headers, body });
    answer = await response.json();
  } catch {
    throw new Error("Sidecue's server does not answer. Check that it is running, and try again.");
  }
  if (!response.ok) throw new Error(answer.detail);
  return answer;
}

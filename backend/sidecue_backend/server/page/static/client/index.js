// Sidecue's client for browsers and Node. docs/javascript-client.md is its manual.

export { Client } from "./client.js";
export * as protocol from "./protocol.js";

import type { Action, HelloFields, Ready, ServerError, ServerMessage } from "./messages.js";

export type * from "./messages.js";
export * as protocol from "./protocol.js";

export type Bytes = ArrayBuffer | ArrayBufferView;

/** Show every state but "listening". */
export type State = "starting" | "listening" | "paused" | "behind" | "no_audio" | "disconnected";

/** All that is needed to resume a session from another page or process. It is plain JSON. */
export interface Place {
  key?: string;
  began: number;
}

export type Handlers = {
  [Message in Exclude<ServerMessage, Ready> as Message["type"]]?: (message: Message) => void;
} & {
  /** After each connection. Unless it `isResumed`, this is a new session, with new players. */
  ready?: (ready: Ready, how: { isResumed: boolean }) => void;
  state?: (state: State) => void;
  /** The server has refused the client for good, and no handler is called again. */
  refused?: (error: ServerError) => void;
};

export interface Options {
  /** Such as "http://127.0.0.1:8765". In a page, the default is the page's own origin. */
  server?: string;
  /** An object is kept up to date for later sessions. A function is asked at each connection. */
  hello: HelloFields | (() => HelloFields);
  on?: Handlers;
  /** Seconds that never go back, by which media is timed. The default is `performance.now()`'s. */
  clock?: () => number;
  /** The `place` of a session to resume. */
  earlier?: Place | null;
  /** In place of the global one, such as that of the `ws` package. */
  WebSocket?: new (url: string) => unknown;
}

/** One wearer's live stream. It connects at once, and reconnects and resumes by itself. */
export class Client {
  constructor(options: Options);
  /** They may be replaced at any time. */
  on: Handlers;
  readonly state: State | null;
  readonly place: Place;
  readonly isPaused: boolean;
  /** Whether a frame could go now without holding up sound. */
  readonly takesFrame: boolean;
  /** The session's capture clock, which the times in messages are on. */
  now(): number;
  /** Sends mono 16-bit PCM that has just been captured. It may be cut anywhere. */
  sendPcm(pcm: Bytes): void;
  /** Sends whole samples, with the times of their start and end on `clock`. */
  sendAudio(chunk: { time: number; end: number; pcm: Bytes }): void;
  /** Sends a picture, or drops it if there is no link. `time` is on `clock`. */
  sendFrame(time: number, jpeg: Bytes): void;
  /** It waits for a link, and is sent again if a cut may have lost it. */
  send(action: Action): void;
  setPaused(isPaused: boolean): void;
  /** Finishes the session. It settles after the last message, or after 5 s. */
  end(): Promise<void>;
}

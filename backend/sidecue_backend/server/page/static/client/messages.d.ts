// The messages of docs/protocol.md. Times are seconds on the session's capture clock.

export type CueKind = "addressed" | "question" | "name" | "mentioned" | "group" | "next";
export type Channel = "text" | "vibration" | "tone";
export type Direction = "left" | "ahead" | "right";
export type Subscription = "speaking" | "caption" | "turn" | "forecast" | "people" | "prompt";

export interface WearerSettings {
  names: string[];
  cues: Partial<Record<CueKind, Channel[]>>;
  sensitivity: number;
  cue_seconds: number;
  text_size: "normal" | "large" | "largest";
  contrast: "soft" | "normal" | "high";
  palette: "standard" | "colour_blind" | "plain";
  taught?: Record<string, string[]>;
  any_name?: boolean;
  cue_words?: boolean;
  keep_voice?: boolean;
  learn_from_marks?: boolean;
  odds_shift?: number;
}

export interface Display {
  width: number;
  height: number;
  shape?: "rectangle" | "round";
  colour?: boolean;
  font_sizes?: number[];
  character_width?: number;
}

export interface Layout {
  font_size: number;
  background: string;
  lines: { text: string; x: number; y: number; colour: string }[];
}

// From the client

export interface Changes {
  wearer?: Partial<WearerSettings> & { preset?: "standard" | "quiet" | "vibration" | "easy_read" | "everything" };
  subscribe?: Subscription[];
  camera?: { fov_degrees?: number; mirrored?: boolean };
  display?: Display;
}

export interface HelloFields extends Changes {
  token: string;
  /** Of the mono 16-bit sound, in hertz. */
  rate: number;
  voice_print?: string | null;
}

export interface Hello extends Omit<HelloFields, "rate"> {
  type: "hello";
  audio: { encoding: "pcm_s16le"; rate: number; channels: number };
  pace?: "live" | "batch";
  resume?: string;
  last_seq?: number;
}

export type Action =
  | ({ type: "configure" } & Changes)
  | { type: "shown"; cue: string }
  | { type: "dismiss"; cue: string }
  | { type: "verdict"; cue: string; right: boolean }
  | { type: "bookmark"; time?: number; missed?: boolean }
  | { type: "name_player"; player: string; name: string | null }
  | { type: "ask_recap" }
  | { type: "keep_words"; keep: boolean; consent?: boolean }
  | { type: "enrol"; start: number; end: number; sentence?: string }
  | { type: "forget_voice" }
  | { type: "teach_name"; name: string; start: number; end: number }
  | { type: "correct_speaker"; turn: string; is_wearer: boolean }
  | { type: "merge_players"; player: string; into: string }
  | { type: "ignore_player"; player: string; ignore?: boolean };

/** A `Client` sends all but the actions by itself. */
export type ClientMessage =
  | Action
  | Hello
  | { type: "pause"; time?: number }
  | { type: "continue"; time?: number }
  | { type: "end" };

// From the server. An optional field is one that the first release does not send.

interface Choices {
  wearer: WearerSettings;
  theme: { text: string; background: string; players: Record<string, string> };
  players: Record<string, string>;
  paused: boolean;
  keep_words: boolean;
  voice?: "unknown" | "guessed" | "enrolled" | "saved";
  voice_print?: string | null;
  ignored?: string[];
  unpronounceable?: string[];
}

interface Speech {
  start: number;
  end: number;
  /** Such as "Player2". Player0 is the wearer, and null is somebody unsure. */
  speaker: string | null;
  /** An id that no other speaker is ever given. Prefer it to the label in an action. */
  person?: string | null;
  text: string;
}

export interface Ready extends Choices {
  type: "ready";
  session: string;
  resume: string;
  limits: Record<string, number>;
  heard_until: number;
}

export interface Settings extends Choices {
  type: "settings";
}

export interface Status {
  type: "status";
  state: string;
  lag: number;
  heard_until: number;
}

export interface Turn extends Speech {
  type: "turn";
  id: string;
  to: Record<string, number>;
  about: Record<string, number>;
  for_wearer: number | null;
}

export interface Cue extends Speech {
  type: "cue";
  id: string;
  turn: string;
  kind: CueKind;
  direction: Direction | null;
  confidence: number;
  expires_at: number;
  reasons: string[];
  channels: Channel[];
  seconds: number;
  layout: Layout | null;
  words?: string | null;
}

export interface Speaking {
  type: "speaking";
  time: number;
  speaker: string | null;
  person?: string | null;
  /** The name to show, or null for nobody. */
  text: string | null;
  direction: Direction | null;
  confidence: number;
  layout: Layout | null;
}

export interface Caption extends Speech {
  type: "caption";
  name: string;
  final: boolean;
  direction: Direction | null;
  seconds: number;
  layout: Layout | null;
}

export interface Recap {
  type: "recap";
  text: string;
  speaker: string | null;
  words: string | null;
  start: number | null;
  end: number | null;
  pages: Layout[];
  lines?: { speaker: string | null; words: string; age: number; unanswered: boolean; text: string }[];
  line_pages?: Layout[];
}

export interface People {
  type: "people";
  time: number;
  people: {
    player: string;
    person?: string | null;
    box: [number, number, number, number];
    keypoints: Record<string, [number, number]>;
  }[];
}

export interface ServerError {
  type: "error";
  code: string;
  message: string;
  fatal: boolean;
}

export type ServerMessage =
  | Ready
  | Settings
  | Status
  | Turn
  | Cue
  | Speaking
  | Caption
  | Recap
  | People
  | ServerError
  | { type: "outcome"; request: string; ok: boolean; code: string; text: string }
  | { type: "forecast"; turn: string; next: Record<string, number> }
  | { type: "suggestion"; player: string; name: string; confidence: number; text: string }
  | { type: "merge"; from: string; into: string; from_person?: string | null; into_person?: string | null }
  | { type: "prompt"; turn: string; text: string; png: string | null }
  | { type: "logging"; working: boolean; message: string };

export {};

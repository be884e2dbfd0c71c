import type { Bytes } from "./index.js";
import type { Changes, ClientMessage, HelloFields } from "./messages.js";

type Of<Type> = Extract<ClientMessage, { type: Type }>;

export const STREAM_PATH: string;
export const AUDIO: 1;
export const JPEG: 2;
export const NO_RESEND: number;

export function bytes(data: Bytes): Uint8Array;
export function media(kind: 1 | 2, time: number, payload: Bytes): Uint8Array;
export function hello(fields: HelloFields & { resume?: string; last_seq?: number }): Of<"hello">;
export function configure(changes: Changes): Of<"configure">;
export function pause(time?: number): Of<"pause">;
export function goOn(time?: number): Of<"continue">;
export function shown(cue: string): Of<"shown">;
export function dismiss(cue: string): Of<"dismiss">;
export function verdict(cue: string, right: boolean): Of<"verdict">;
export function bookmark(time?: number): Of<"bookmark">;
export function missed(time?: number): Of<"bookmark">;
export function namePlayer(player: string, name: string | null): Of<"name_player">;
export function askRecap(): Of<"ask_recap">;
export function keepWords(keep: boolean, consent?: boolean): Of<"keep_words">;
export function enrol(start: number, end: number, sentence?: string): Of<"enrol">;
export function forgetVoice(): Of<"forget_voice">;
export function teachName(name: string, start: number, end: number): Of<"teach_name">;
export function correctSpeaker(turn: string, isWearer: boolean): Of<"correct_speaker">;
export function mergePlayers(player: string, into: string): Of<"merge_players">;
export function ignorePlayer(player: string, ignore?: boolean): Of<"ignore_player">;
export function end(): Of<"end">;

export {};

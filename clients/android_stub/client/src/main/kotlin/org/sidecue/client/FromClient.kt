// The text messages that a client sends. docs/protocol.md is the reference.
package org.sidecue.client

import kotlinx.serialization.SerialName
import kotlinx.serialization.Serializable

@Serializable sealed interface ClientMessage

/** What the wearer does during a session. */
@Serializable sealed interface Action : ClientMessage

@Serializable
@SerialName("hello")
data class Hello(
    val token: String,
    val audio: AudioFormat,
    val wearer: Wearer? = null,
    val subscribe: List<String>? = null,
    val pace: String? = null,
    val camera: Camera? = null,
    val display: Display? = null,
    val resume: String? = null,
    val lastSeq: Long? = null,
    val voicePrint: String? = null,
) : ClientMessage {
    override fun toString() = "Hello($audio)" // the token and the print stay out of logs
}

@Serializable @SerialName("end") internal data object End : ClientMessage

@Serializable
@SerialName("enrol")
data class Enrol(val start: Double, val end: Double, val sentence: String? = null) : Action

@Serializable @SerialName("forget_voice") data object ForgetVoice : Action

@Serializable
@SerialName("teach_name")
data class TeachName(val name: String, val start: Double, val end: Double) : Action

@Serializable
@SerialName("correct_speaker")
data class CorrectSpeaker(val turn: String, val isWearer: Boolean) : Action

@Serializable
@SerialName("merge_players")
data class MergePlayers(val player: String, val into: String) : Action

@Serializable
@SerialName("ignore_player")
data class IgnorePlayer(val player: String, val ignore: Boolean) : Action

@Serializable
@SerialName("configure")
data class Configure(
    val wearer: Wearer? = null,
    val camera: Camera? = null,
    val display: Display? = null,
    val subscribe: List<String>? = null,
) : Action

@Serializable @SerialName("pause") data class Pause(val time: Double? = null) : Action

@Serializable @SerialName("continue") data class Continue(val time: Double? = null) : Action

@Serializable @SerialName("shown") data class Shown(val cue: String) : Action

@Serializable @SerialName("dismiss") data class Dismiss(val cue: String) : Action

@Serializable
@SerialName("verdict")
data class Verdict(val cue: String, val right: Boolean) : Action

@Serializable
@SerialName("bookmark")
data class Bookmark(val time: Double? = null, val missed: Boolean = false) : Action

@Serializable
@SerialName("name_player")
data class NamePlayer(val player: String, val name: String?) : Action

@Serializable @SerialName("ask_recap") data object AskRecap : Action

@Serializable
@SerialName("keep_words")
data class KeepWords(val keep: Boolean, val consent: Boolean = false) : Action

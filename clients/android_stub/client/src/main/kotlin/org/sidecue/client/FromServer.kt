// The messages that the server sends. docs/protocol.md is the reference.
package org.sidecue.client

import kotlinx.serialization.SerialName
import kotlinx.serialization.Serializable

@Serializable sealed interface ServerMessage

/** A message that carries all that the wearer has chosen. */
interface Choices {
    val wearer: Wearer
    val theme: Theme
    val players: Map<String, String>
    val paused: Boolean
    val keepWords: Boolean
    val voice: String
    val voicePrint: String?
    val ignored: List<String>
    val unpronounceable: List<String>
}

@Serializable
@SerialName("ready")
data class Ready(
    val session: String,
    val resume: String,
    val limits: Map<String, Double>,
    val heardUntil: Double,
    override val wearer: Wearer,
    override val theme: Theme,
    override val players: Map<String, String>,
    override val paused: Boolean,
    override val keepWords: Boolean,
    override val voice: String = "unknown",
    override val voicePrint: String? = null,
    override val ignored: List<String> = emptyList(),
    override val unpronounceable: List<String> = emptyList(),
) : ServerMessage, Choices {
    override fun toString() = "Ready($session)" // the resume key stays out of logs
}

@Serializable
@SerialName("settings")
data class Settings(
    override val wearer: Wearer,
    override val theme: Theme,
    override val players: Map<String, String>,
    override val paused: Boolean,
    override val keepWords: Boolean,
    override val voice: String = "unknown",
    override val voicePrint: String? = null,
    override val ignored: List<String> = emptyList(),
    override val unpronounceable: List<String> = emptyList(),
) : ServerMessage, Choices {
    override fun toString() = "Settings($wearer)" // the print stays out of logs
}

@Serializable
@SerialName("status")
data class Status(val state: String, val lag: Double, val heardUntil: Double) : ServerMessage

@Serializable
@SerialName("turn")
data class Turn(
    val id: String,
    val start: Double,
    val end: Double,
    val speaker: String?,
    val text: String,
    val to: Map<String, Double>,
    val about: Map<String, Double>,
    val forWearer: Double? = null,
    val person: String? = null,
) : ServerMessage

@Serializable
@SerialName("cue")
data class Cue(
    val id: String,
    val turn: String,
    val kind: String,
    val speaker: String?,
    val text: String,
    val direction: String?,
    val confidence: Double,
    val start: Double,
    val end: Double,
    val expiresAt: Double,
    val reasons: List<String>,
    val channels: List<String>,
    val seconds: Double,
    val layout: Layout?,
    val words: String? = null,
    val person: String? = null,
) : ServerMessage

@Serializable
@SerialName("speaking")
data class Speaking(
    val time: Double,
    val speaker: String?,
    val text: String?,
    val direction: String?,
    val confidence: Double,
    val layout: Layout?,
    val person: String? = null,
) : ServerMessage

@Serializable
@SerialName("caption")
data class Caption(
    val start: Double,
    val end: Double,
    val speaker: String?,
    val name: String,
    val text: String,
    @SerialName("final") val isFinal: Boolean,
    val direction: String?,
    val seconds: Double,
    val layout: Layout?,
    val person: String? = null,
) : ServerMessage

@Serializable
@SerialName("outcome")
data class Outcome(val request: String, val ok: Boolean, val code: String, val text: String) :
    ServerMessage

@Serializable
@SerialName("forecast")
data class Forecast(val turn: String, val next: Map<String, Double>) : ServerMessage

@Serializable
@SerialName("suggestion")
data class Suggestion(
    val player: String,
    val name: String,
    val confidence: Double,
    val text: String,
) : ServerMessage

@Serializable
@SerialName("recap")
data class Recap(
    val text: String,
    val speaker: String?,
    val words: String?,
    val start: Double?,
    val end: Double?,
    val pages: List<Layout>,
    val lines: List<Line> = emptyList(),
    val linePages: List<Layout> = emptyList(),
) : ServerMessage {
    @Serializable
    data class Line(
        val speaker: String?,
        val words: String,
        val age: Double,
        val unanswered: Boolean,
        val text: String,
    )
}

@Serializable
@SerialName("merge")
data class Merge(
    val from: String,
    val into: String,
    val fromPerson: String? = null,
    val intoPerson: String? = null,
) : ServerMessage

@Serializable
@SerialName("people")
data class People(val time: Double, val people: List<Person>) : ServerMessage {
    @Serializable
    data class Person(
        val player: String,
        val box: List<Double>,
        val keypoints: Map<String, List<Double>>,
        val person: String? = null,
    )
}

@Serializable
@SerialName("prompt")
data class Prompt(val turn: String, val text: String, val png: String?) : ServerMessage

@Serializable
@SerialName("logging")
data class Logging(val working: Boolean, val message: String) : ServerMessage

@Serializable
@SerialName("error")
data class ServerError(val code: String, val message: String, val fatal: Boolean) : ServerMessage

/** A type that a later release added. */
@Serializable internal data object Unknown : ServerMessage

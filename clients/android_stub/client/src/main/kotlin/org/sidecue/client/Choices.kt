// What a device declares and a wearer chooses. docs/protocol.md explains each field.
package org.sidecue.client

import kotlinx.serialization.Serializable

@Serializable
data class AudioFormat(val encoding: String, val rate: Int, val channels: Int) {
    constructor(rate: Int, channels: Int = 1) : this("pcm_s16le", rate, channels)

    internal fun secondsOf(pcm: ByteArray) = pcm.size / (2.0 * rate * channels)
}

@Serializable data class Camera(val fovDegrees: Double, val mirrored: Boolean)

@Serializable
data class Display(
    val width: Int,
    val height: Int,
    val shape: String? = null,
    val colour: Boolean? = null,
    val fontSizes: List<Int>? = null,
    val characterWidth: Double? = null,
)

/** From a client, a null field is left as it is. The server gives all but `preset`. */
@Serializable
data class Wearer(
    val names: List<String>? = null,
    val preset: String? = null,
    val cues: Map<String, List<String>>? = null,
    val sensitivity: Int? = null,
    val cueSeconds: Double? = null,
    val textSize: String? = null,
    val contrast: String? = null,
    val palette: String? = null,
    val taught: Map<String, List<String>>? = null,
    val anyName: Boolean? = null,
    val cueWords: Boolean? = null,
    val keepVoice: Boolean? = null,
    val learnFromMarks: Boolean? = null,
    val oddsShift: Double? = null,
)

@Serializable
data class Theme(val text: String, val background: String, val players: Map<String, String>)

/** One screenful, for the display that the hello declared. */
@Serializable
data class Layout(val fontSize: Int, val background: String, val lines: List<Line>) {
    @Serializable data class Line(val text: String, val x: Int, val y: Int, val colour: String)
}

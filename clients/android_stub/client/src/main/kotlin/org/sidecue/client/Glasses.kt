package org.sidecue.client

/** What a vendor's SDK must do to run Sidecue. No method may block. */
interface Glasses {
    val audio: AudioFormat
    val camera: Camera?

    /** With a display, cues come laid out for it. */
    val display: Display?

    /** Starts the microphone and the camera. Any thread may call [capture]. */
    fun start(capture: Capture)

    /** Turns the microphone and the camera off, until the next [start]. */
    fun stop()

    /** Called whenever the view changes. Show every state but [State.LISTENING]. */
    fun show(view: View)

    /** Vibrates or plays a tone, as [channels] say, for a cue or because hearing has stopped. */
    fun signal(channels: Collection<String>, isTrouble: Boolean)

    interface Capture {
        fun sound(pcm: ByteArray)

        /** A picture taken [age] seconds ago. */
        fun frame(jpeg: ByteArray, age: Double = 0.0)
    }
}

enum class State(val words: String) {
    LISTENING("Listening"),
    PAUSED("Paused"),
    BEHIND("Running behind"),
    NO_AUDIO("No sound"),
    DISCONNECTED("Not connected"),
}

/** All that the wearer is to see now. There is never both a [cue] and a [recap]. */
data class View(
    val state: State,
    val cue: Cue? = null,
    val recap: Recap? = null,
    val suggestion: Suggestion? = null,
    /** Why the link is down, or what the server last refused. */
    val problem: String? = null,
    val choices: Choices? = null,
)

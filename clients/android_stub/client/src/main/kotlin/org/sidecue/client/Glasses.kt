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

/**
 * All that the wearer is to see now. There is never both a [cue] and a [recap]. With room for only
 * one thing, the order is: [prompt], [cue], [notice], [recap], [caption], [speaking].
 */
data class View(
    val state: State,
    val cue: Cue? = null,
    val recap: Recap? = null,
    val suggestion: Suggestion? = null,
    /** Why the link is down, or what the server last refused. */
    val problem: String? = null,
    val choices: Choices? = null,
    /** Null unless somebody else is speaking, and Sidecue is listening. */
    val speaking: Speaking? = null,
    val caption: Caption? = null,
    /** What the wearer is to say aloud now. */
    val prompt: String? = null,
    /** How one of the wearer's requests has ended. */
    val notice: String? = null,
    /** The others who have been heard: from each permanent id to its label. */
    val people: Map<String, String> = emptyMap(),
    /** The newest speech that was taken for the wearer's. */
    val ownTurn: Turn? = null,
)

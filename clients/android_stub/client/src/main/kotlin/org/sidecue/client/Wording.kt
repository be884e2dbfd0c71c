package org.sidecue.client

/** What the wearer reads that the server does not send. The words are those of the Python client. */
object Wording {
    const val SENTENCE = "This is my own voice. I am reading these words out loud now."
    const val OWN_VOICE = "That was your own voice"
    const val NO_LINES = "Sidecue heard nobody else in the last 5 minutes"
    const val NO_ANSWER = "No answer came. Try again."
    const val NOT_LISTENING = "Sidecue is not listening. Try again when it is."
    const val WITHOUT_VIDEO =
        "With no camera, or with stills, Sidecue cannot follow who faces you. It goes by your " +
            "name, by replies to what you said, and by whether only one other person is there. " +
            "It misses more. Enrol your voice, so that it can tell your words from other people's."

    fun voice(state: String) =
        when (state) {
            "guessed" -> "Sidecue has only a guess at your voice. It may be wrong."
            "enrolled" -> "Sidecue knows your voice."
            "saved" -> "Sidecue is using the voice that this device saved."
            else -> "Sidecue does not know your voice."
        }

    fun unpronounceable(name: String) =
        "Sidecue cannot tell how $name sounds, so it may miss it. Teach it by saying it."

    /** An unanswered question comes first. */
    fun recap(recap: Recap) =
        recap.lines.map { it.text }.ifEmpty {
            listOf(if (recap.words == null) NO_LINES else recap.text)
        }
}

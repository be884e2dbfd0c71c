package org.sidecue.client

private const val SOUND_SECONDS = 3.0 // older sound could give only cues that have expired
private const val CONFIRMED_SECONDS = 2.0 // a server that speaks this long after an action has it
private const val ACTIONS = 256

/** What waits to be sent. Each part is bounded, and the oldest gives way. */
internal class Backlog {
    private class Sound(val end: Double, val message: ByteArray)

    private val actions = ArrayDeque<Action>()
    private val unconfirmed = ArrayDeque<Pair<Double, Action>>()
    private val unsent = ArrayDeque<Sound>()
    private val sent = ArrayDeque<Sound>() // which the server may not have had
    private var frame: ByteArray? = null

    val hasMedia
        get() = unsent.isNotEmpty() || frame != null

    fun add(action: Action) {
        while (actions.size >= ACTIONS) actions.removeFirst()
        actions.addLast(action)
    }

    fun addSound(start: Double, end: Double, pcm: ByteArray) {
        unsent.addLast(Sound(end, media(AUDIO, start, pcm)))
        for (sounds in listOf(sent, unsent)) sounds.removeAll { it.end <= end - SOUND_SECONDS }
    }

    fun addFrame(time: Double, jpeg: ByteArray) {
        frame = media(JPEG, time, jpeg)
    }

    fun takeAction(now: Double): Action? {
        val action = actions.removeFirstOrNull() ?: return null
        if (unconfirmed.size == ACTIONS) unconfirmed.removeFirst()
        if (action != AskRecap) unconfirmed.addLast(now to action)
        return action
    }

    /** The server has just been heard from. */
    fun confirm(now: Double) {
        unconfirmed.removeAll { (sentAt, _) -> sentAt < now - CONFIRMED_SECONDS }
    }

    /** An outcome has come, so a cut must not have its request carried out twice. */
    fun answer(request: String) {
        val answered = unconfirmed.indexOfFirst { (_, action) -> requestOf(action) == request }
        if (answered >= 0) unconfirmed.removeAt(answered)
    }

    fun takeSound() = unsent.removeFirstOrNull()?.also(sent::addLast)?.message

    /** Null while sound waits. */
    fun takeFrame() = if (unsent.isEmpty()) frame.also { frame = null } else null

    /** A new socket goes on from where the server stopped hearing. */
    fun rewind(heardUntil: Double) {
        unsent.addAll(0, sent.filter { it.end > heardUntil })
        sent.clear()
        actions.addAll(0, unconfirmed.map { it.second })
        unconfirmed.clear()
    }

    fun dropMedia() {
        unsent.clear()
        sent.clear()
        frame = null
    }

    /** Only a change of settings, or forgetting a voice, means anything to a new session. */
    fun dropSession() {
        rewind(0.0)
        dropMedia()
        actions.retainAll { it is Configure || it is ForgetVoice }
    }
}

private fun requestOf(action: Action) =
    when (action) {
        is Enrol -> "enrol"
        is TeachName -> "teach_name"
        is CorrectSpeaker -> "correct_speaker"
        is MergePlayers -> "merge_players"
        is IgnorePlayer -> "ignore_player"
        else -> null
    }

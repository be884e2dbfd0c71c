package org.sidecue.client

import kotlin.concurrent.timer

private const val TICK_MILLIS = 100L
private const val READING_SECONDS = 10.0
private const val NAME_SECONDS = 5.0
private val TROUBLES = setOf(State.NO_AUDIO, State.DISCONNECTED)

/**
 * Sidecue on one pair of [Glasses]: it joins them to a server, and takes the wearer's actions.
 *
 * [subscribe] may have "speaking" and "caption". Store what [onKept] is given, and pass it as [kept]
 * next time. It must not block.
 */
class Aid
@JvmOverloads
constructor(
    server: Server,
    token: String,
    private val glasses: Glasses,
    wearer: Wearer? = null,
    subscribe: List<String> = emptyList(),
    private var kept: Kept = Kept(),
    private val onKept: (Kept) -> Unit = {},
) : AutoCloseable {
    private val hello =
        kept.addedTo(
            Hello(
                token,
                glasses.audio,
                wearer,
                subscribe + "turn", // for the wearer to correct
                camera = glasses.camera,
                display = glasses.display,
            )
        )
    private var forgottenPrint: String? = null // a message that was on its way may still have it
    private val events = Events()
    private val client = Client(server, hello, events)
    private val presenter = Presenter(monotonic())
    private var shown: View? = null
    private var isOver = false

    @Synchronized
    fun start() {
        glasses.start(events)
        client.start()
        timer("sidecue-view", daemon = true, period = TICK_MILLIS) {
            if (!refresh()) cancel()
        }
    }

    /** Pauses, which stops capture on the device, or continues. */
    fun togglePause() = act {
        presenter.pause(!presenter.isPaused, monotonic())
        if (presenter.isPaused) {
            glasses.stop()
            client.send(Pause(client.now()))
        } else {
            client.send(Continue(client.now()))
            glasses.start(events)
        }
    }

    /** Clears the cue or the recap. */
    fun dismiss() = act {
        shown?.cue?.let { client.send(Dismiss(it.id)) }
        presenter.clear()
    }

    /** Marks the newest cue right or wrong. */
    fun judge(right: Boolean) = act {
        presenter.lastCue?.let { client.send(Verdict(it.id, right)) }
    }

    fun bookmark() = act { client.send(Bookmark(client.now())) }

    /** "You missed one": somebody has just spoken to the wearer, and no cue came. */
    fun missed() = act { client.send(Bookmark(client.now(), missed = true)) }

    /** Has the wearer read a sentence. The outcome is a [View.notice]. */
    fun enrol() =
        askToSay("enrol", "Read aloud: ${Wording.SENTENCE}", READING_SECONDS) { start, end ->
            Enrol(start, end, Wording.SENTENCE)
        }

    /** Has the wearer say one of their names. */
    fun teach(name: String) =
        askToSay("teach_name", "Say $name, once", NAME_SECONDS) { start, end ->
            TeachName(name, start, end)
        }

    /** The device forgets at once, even with no link. */
    fun forgetVoice() = act {
        forgottenPrint = kept.voicePrint ?: forgottenPrint
        keep(kept.copy(voicePrint = null))
        client.send(ForgetVoice)
    }

    /** The newest cue came from the wearer's own voice. */
    fun wasMe() = act { presenter.lastCue?.let { client.send(CorrectSpeaker(it.turn, true)) } }

    /** For "that was not me", give the id of [View.ownTurn]. */
    fun correct(turn: String, isWearer: Boolean) = act {
        client.send(CorrectSpeaker(turn, isWearer))
    }

    /** These two of [View.people] are one. */
    fun merge(person: String, into: String) = act { client.send(MergePlayers(person, into)) }

    fun ignore(person: String, isIgnored: Boolean = true) = act {
        client.send(IgnorePlayer(person, isIgnored))
    }

    fun askRecap() = act { client.send(AskRecap) }

    fun configure(wearer: Wearer) = act { client.send(Configure(wearer)) }

    fun name(player: String, name: String?) = act { client.send(NamePlayer(player, name)) }

    override fun close() = stop(null)

    private fun askToSay(
        request: String,
        text: String,
        seconds: Double,
        inSpan: (Double, Double) -> Action,
    ) = act {
        if (presenter.view(monotonic()).state == State.LISTENING) {
            presenter.prompt(request, text, monotonic() + seconds)
            client.send(inSpan(client.now(), client.now() + seconds))
        } else {
            presenter.tell(Wording.NOT_LISTENING, monotonic())
        }
    }

    private fun keep(newest: Kept) {
        if (newest != kept) onKept(newest)
        kept = newest
    }

    private fun stop(refusal: String?) = act {
        isOver = true
        if (!presenter.isPaused) glasses.stop()
        client.end()
        presenter.end(refusal, monotonic())
        if (refusal == null) shown = null // the wearer did it, so there is no trouble to signal
    }

    @Synchronized
    private fun act(action: () -> Unit) {
        if (isOver) return
        action()
        refresh()
    }

    @Synchronized
    private fun refresh(): Boolean {
        val view = presenter.view(monotonic())
        if (view != shown) glasses.show(view)
        // A wearer who takes cues by touch or ear must not mistake a fault for a quiet table.
        if (view.state in TROUBLES && shown?.state.let { it != null && it !in TROUBLES }) {
            glasses.signal(view.choices?.wearer?.cues?.values.orEmpty().flatten().toSet(), true)
        }
        shown = view
        return !isOver
    }

    private inner class Events : Client.Listener, Glasses.Capture {
        override fun sound(pcm: ByteArray) = act {
            presenter.hear(pcm, monotonic())
            client.sendAudio(pcm)
        }

        override fun frame(jpeg: ByteArray, age: Double) = client.sendFrame(jpeg, age)

        override fun onMessage(message: ServerMessage) = act {
            if (message is Cue) {
                if (presenter.isPaused) return@act
                glasses.signal(message.channels, false)
                client.send(Shown(message.id))
            }
            if (message is Choices) {
                val print = message.voicePrint.takeIf { it != forgottenPrint }
                keep(Kept(print, message.wearer.taught, message.wearer.oddsShift))
            }
            presenter.take(message, monotonic())
        }

        override fun onLost(reason: String) = act { presenter.complain(reason, monotonic()) }

        override fun onEnd(refusal: String?) = stop(refusal)
    }
}

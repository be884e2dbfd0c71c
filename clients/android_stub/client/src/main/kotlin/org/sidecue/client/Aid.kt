package org.sidecue.client

import kotlin.concurrent.timer

private const val TICK_MILLIS = 100L
private val TROUBLES = setOf(State.NO_AUDIO, State.DISCONNECTED)

/** Sidecue on one pair of [Glasses]: it joins them to a server, and takes the wearer's actions. */
class Aid(server: Server, token: String, private val glasses: Glasses, wearer: Wearer? = null) :
    AutoCloseable {
    private val hello =
        Hello(token, glasses.audio, wearer, camera = glasses.camera, display = glasses.display)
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

    fun askRecap() = act { client.send(AskRecap) }

    fun configure(wearer: Wearer) = act { client.send(Configure(wearer)) }

    fun name(player: String, name: String?) = act { client.send(NamePlayer(player, name)) }

    override fun close() = stop(null)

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
            presenter.take(message, monotonic())
        }

        override fun onLost(reason: String) = act { presenter.complain(reason, monotonic()) }

        override fun onEnd(refusal: String?) = stop(refusal)
    }
}

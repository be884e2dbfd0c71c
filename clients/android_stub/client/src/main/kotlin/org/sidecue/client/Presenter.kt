package org.sidecue.client

// Each leaves time to show the state within 3 s.
private const val SILENT_SECONDS = 2.0
private const val STATUS_SECONDS = 2.5
private const val PROBLEM_SECONDS = 10.0

/** Decides what the wearer sees. It has no clock and no threads. */
internal class Presenter(now: Double) {
    private var view = View(State.DISCONNECTED)
    private var session: String? = null
    private var soundAt = now
    private var statusAt = Double.NEGATIVE_INFINITY
    private var cueUntil = now
    private var problemUntil = now

    var isPaused = false
        private set

    /** The newest cue, which can still be marked after it has gone. */
    var lastCue: Cue? = null
        private set

    fun view(now: Double) =
        view.copy(
            state =
                when {
                    isPaused -> State.PAUSED
                    now - soundAt > SILENT_SECONDS -> State.NO_AUDIO
                    now - statusAt > STATUS_SECONDS -> State.DISCONNECTED
                    else -> view.state
                },
            cue = view.cue.takeIf { now < cueUntil },
            problem = view.problem.takeIf { now < problemUntil },
        )

    fun hear(pcm: ByteArray, now: Double) {
        if (pcm.any { it.toInt() != 0 }) soundAt = now
    }

    fun take(message: ServerMessage, now: Double) {
        if (message is Choices) view = view.copy(choices = message)
        when (message) {
            is Ready -> {
                if (message.session != session) lastCue = null
                withdraw { message.session != session }
                session = message.session
                problemUntil = now
            }
            is Settings -> withdraw { it.player in message.players }
            is Merge -> withdraw { it.player == message.from }
            is Status -> {
                val state = State.entries.find { it.name.lowercase() == message.state }
                // Only this device knows whether it is capturing.
                if (state != State.PAUSED) view = view.copy(state = state ?: State.NO_AUDIO)
                statusAt = now
            }
            is Cue -> {
                lastCue = message
                view = view.copy(cue = message.takeIf { "text" in it.channels }, recap = null)
                cueUntil = now + message.seconds
            }
            is Recap -> view = view.copy(cue = null, recap = message)
            is Suggestion -> view = view.copy(suggestion = message)
            is ServerError -> complain(message.message, now)
            is Logging -> complain(message.message, now)
            else -> {}
        }
    }

    fun complain(problem: String, now: Double, seconds: Double = PROBLEM_SECONDS) {
        view = view.copy(problem = problem)
        problemUntil = now + seconds
    }

    fun clear() {
        view = view.copy(cue = null, recap = null)
    }

    fun pause(isPaused: Boolean, now: Double) {
        this.isPaused = isPaused
        soundAt = now
        clear()
    }

    /** The session is over, and nothing more will be heard. */
    fun end(refusal: String?, now: Double) {
        view = View(State.DISCONNECTED, choices = view.choices)
        isPaused = false
        soundAt = Double.POSITIVE_INFINITY
        refusal?.let { complain(it, now, Double.POSITIVE_INFINITY) }
    }

    private fun withdraw(isOutdated: (Suggestion) -> Boolean) {
        view = view.copy(suggestion = view.suggestion?.takeUnless(isOutdated))
    }
}

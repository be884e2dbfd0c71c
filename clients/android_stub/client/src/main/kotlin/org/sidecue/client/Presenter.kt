package org.sidecue.client

// Each leaves time to show the state within 3 s.
private const val SILENT_SECONDS = 2.0
private const val STATUS_SECONDS = 2.5
private const val PROBLEM_SECONDS = 10.0
private const val NOTICE_SECONDS = 6.0
private const val ANSWER_SECONDS = 10.0 // after a prompt, for the server's outcome
private const val MOST_PEOPLE = 24
private const val WEARER = "Player0"

/** Decides what the wearer sees. It has no clock and no threads. */
internal class Presenter(now: Double) {
    private var view = View(State.DISCONNECTED)
    private var session: String? = null
    private var soundAt = now
    private var statusAt = Double.NEGATIVE_INFINITY
    private var cueUntil = now
    private var problemUntil = now
    private var captionUntil = now
    private var noticeUntil = now
    private var promptUntil = now
    private var awaited: String? = null // the type of the request that the prompt is for

    var isPaused = false
        private set

    /** The newest cue, which can still be marked after it has gone. */
    var lastCue: Cue? = null
        private set

    fun view(now: Double): View {
        val state =
            when {
                isPaused -> State.PAUSED
                now - soundAt > SILENT_SECONDS -> State.NO_AUDIO
                now - statusAt > STATUS_SECONDS -> State.DISCONNECTED
                else -> view.state
            }
        if (state != State.LISTENING) view = view.copy(speaking = null, caption = null)
        if (awaited != null && now >= promptUntil + ANSWER_SECONDS) {
            awaited = null
            tell(Wording.NO_ANSWER, now)
        }
        return view.copy(
            state = state,
            cue = view.cue.takeIf { now < cueUntil },
            problem = view.problem.takeIf { now < problemUntil },
            caption = view.caption.takeIf { now < captionUntil },
            prompt = view.prompt.takeIf { awaited != null && now < promptUntil && !isPaused },
            notice = view.notice.takeIf { now < noticeUntil },
        )
    }

    fun hear(pcm: ByteArray, now: Double) {
        if (pcm.any { it.toInt() != 0 }) soundAt = now
    }

    fun take(message: ServerMessage, now: Double) {
        if (message is Choices) view = view.copy(choices = message)
        when (message) {
            is Ready -> {
                if (message.session != session) {
                    lastCue = null
                    view = view.copy(people = emptyMap(), ownTurn = null)
                }
                view = view.copy(speaking = null)
                withdraw { message.session != session }
                session = message.session
                problemUntil = now
            }
            is Settings -> withdraw { it.player in message.players }
            is Merge -> merge(message, now)
            is Turn -> note(message)
            is Speaking -> view = view.copy(speaking = message.takeIf { it.text != null })
            is Caption -> {
                view = view.copy(caption = message)
                captionUntil = now + message.seconds
            }
            is Outcome -> {
                if (message.request == awaited) awaited = null
                tell(message.text, now)
            }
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

    fun tell(notice: String, now: Double) {
        view = view.copy(notice = notice)
        noticeUntil = now + NOTICE_SECONDS
    }

    /** Shows what to say, until the outcome of the [request] comes or the time is up. */
    fun prompt(request: String, text: String, until: Double) {
        view = view.copy(prompt = text, notice = null)
        awaited = request
        promptUntil = until
    }

    fun clear() {
        view = view.copy(cue = null, recap = null, notice = null)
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
        awaited = null
        soundAt = Double.POSITIVE_INFINITY
        refusal?.let { complain(it, now, Double.POSITIVE_INFINITY) }
    }

    private fun note(turn: Turn) {
        val speaker = turn.speaker ?: return
        val id = turn.person ?: speaker
        if (speaker == WEARER) {
            if (turn.text.isNotEmpty()) view = view.copy(ownTurn = turn)
        } else if (id !in view.people) {
            val people = view.people.toList() + (id to speaker)
            view = view.copy(people = people.takeLast(MOST_PEOPLE).toMap())
        }
    }

    private fun merge(merge: Merge, now: Double) {
        withdraw { it.player == merge.from }
        val people = view.people.filterValues { it != merge.from }
        if (merge.into != WEARER) {
            view = view.copy(people = people + ((merge.intoPerson ?: merge.into) to merge.into))
        } else if (view.cue?.speaker == merge.from && now < cueUntil) {
            view = view.copy(people = people, cue = null)
            tell(Wording.OWN_VOICE, now)
        } else {
            view = view.copy(people = people)
        }
    }

    private fun withdraw(isOutdated: (Suggestion) -> Boolean) {
        view = view.copy(suggestion = view.suggestion?.takeUnless(isOutdated))
    }
}

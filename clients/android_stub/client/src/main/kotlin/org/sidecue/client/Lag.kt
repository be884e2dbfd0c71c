package org.sidecue.client

private const val BEHIND_SECONDS = 2.0
private const val CAUGHT_UP_SECONDS = 1.5 // less, so that a lag near the limit does not flicker
private const val BREAK_SECONDS = 2.0 // a longer one is shown as no sound

/**
 * How far the server's hearing trails the microphone, in capture time. Only the client can tell: to
 * the server, sound that is always late looks punctual.
 */
internal class Lag {
    private var isBehind = false
    private var start = 0.0 // of the sound that has run without a break
    private var end = Double.NEGATIVE_INFINITY

    /** After a pause or a cut, earlier sound is not waited for. */
    fun restart() {
        isBehind = false
        end = Double.NEGATIVE_INFINITY
    }

    fun sound(start: Double, end: Double) {
        if (start - this.end > BREAK_SECONDS) this.start = start
        this.end = end
    }

    /** The status as the wearer should have it. */
    fun check(status: Status): Status {
        val seconds = end - maxOf(start, status.heardUntil)
        isBehind = seconds > if (isBehind) CAUGHT_UP_SECONDS else BEHIND_SECONDS
        return if (isBehind) status.copy(state = "behind", lag = seconds) else status
    }
}

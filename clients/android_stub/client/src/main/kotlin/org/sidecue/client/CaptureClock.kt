package org.sidecue.client

private const val GAP_SECONDS = 0.5 // sound that comes later than this does not continue the last

internal fun monotonic() = System.nanoTime() / 1e9

/** A session's clock. It counts sound, so that it never drifts from the microphone's own. */
internal class CaptureClock(private val wall: () -> Double) {
    private var soundEnd = 0.0
    private var arrivedAt = wall()

    fun now() = soundEnd + (wall() - arrivedAt)

    /** The start of sound that has just been captured. */
    fun stamp(seconds: Double): Double {
        val start = (now() - seconds).takeIf { it > soundEnd + GAP_SECONDS } ?: soundEnd
        soundEnd = start + seconds
        arrivedAt = wall()
        return start
    }
}

package org.sidecue.client

import java.nio.ByteBuffer
import kotlin.test.Test
import kotlin.test.assertEquals
import kotlin.test.assertNull

class BacklogTest {
    private val backlog = Backlog()

    private fun addSeconds(seconds: IntRange) =
        seconds.forEach { backlog.addSound(it + 0.0, it + 1.0, ByteArray(2)) }

    private fun timeOf(message: ByteArray) = ByteBuffer.wrap(message).getDouble(1)

    private fun sounds() = generateSequence(backlog::takeSound).map(::timeOf).toList()

    private fun actions(now: Double = 0.0) = generateSequence { backlog.takeAction(now) }.toList()

    @Test
    fun `an hour without a link keeps three seconds of sound, and then one frame`() {
        addSeconds(0..3599)
        repeat(3600) { backlog.addFrame(it + 0.0, ByteArray(2)) }
        repeat(3600) { backlog.add(Bookmark(it + 0.0)) }
        assertNull(backlog.takeFrame())
        assertEquals(listOf(3597.0, 3598.0, 3599.0), sounds())
        assertEquals(3599.0, timeOf(backlog.takeFrame()!!))
        assertNull(backlog.takeFrame())
        assertEquals(256, actions().size)
    }

    @Test
    fun `a new socket gets again what the old one may have lost`() {
        addSeconds(0..2)
        sounds()
        backlog.add(Bookmark(1.0))
        actions(now = 1.0)
        listOf(Verdict("c1", true), AskRecap).forEach(backlog::add)
        actions(now = 3.0)
        backlog.confirm(3.5)
        backlog.rewind(heardUntil = 1.0)
        assertEquals(listOf(1.0, 2.0), sounds())
        assertEquals(listOf(Verdict("c1", true)), actions())
    }

    @Test
    fun `a request that was answered is not sent again`() {
        val merge = MergePlayers("Player2", "Player1")
        listOf(merge, TeachName("Sam", 0.0, 5.0)).forEach(backlog::add)
        actions()
        backlog.answer("teach_name")
        backlog.rewind(heardUntil = 0.0)
        assertEquals(listOf(merge), actions())
    }

    @Test
    fun `a new session gets settings, and no sound, verdict or consent`() {
        val configure = Configure(Wearer(sensitivity = 2))
        addSeconds(0..2)
        listOf(configure, Verdict("c1", true), KeepWords(true, true)).forEach(backlog::add)
        actions()
        backlog.dropSession()
        assertEquals(listOf(configure), actions())
        assertEquals(emptyList(), sounds())
    }

    @Test
    fun `sound is timed by its length, until it stops for a while`() {
        var wall = 100.0
        val clock = CaptureClock { wall }
        val starts = listOf(0.25, 0.5, 0.0, 10.25).map { wall += it; clock.stamp(0.25) }
        assertEquals(listOf(0.0, 0.25, 0.5, 10.75), starts)
    }
}

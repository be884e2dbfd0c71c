package org.sidecue.client

import kotlin.test.Test
import kotlin.test.assertEquals

class LagTest {
    private val lag = Lag()

    private fun state(soundUntil: Double, heardUntil: Double): String {
        lag.sound(soundUntil - 1, soundUntil)
        return lag.check(Status("listening", 0.0, heardUntil)).state
    }

    @Test
    fun `it is behind while the server trails the microphone, until it has caught up`() {
        val states = listOf(0.6, 1.5, 2.5, 1.8, 0.6).mapIndexed { i, by -> state(i + 1.0, i + 1 - by) }
        assertEquals(listOf("listening", "listening", "behind", "behind", "listening"), states)
    }

    @Test
    fun `time without sound is no lag`() {
        assertEquals("listening", state(10.0, 0.0))
        assertEquals("listening", state(20.0, 10.0))
        lag.restart()
        assertEquals("listening", state(22.5, 20.0))
    }
}

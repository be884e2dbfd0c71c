package org.sidecue.client

import kotlin.test.Test
import kotlin.test.assertEquals
import kotlin.test.assertNull

class PresenterTest {
    private val presenter = Presenter(0.0)
    private val cue = example<Cue>("cue")

    private fun work(now: Double, pcm: Byte = 1, status: String? = "status") {
        presenter.hear(ByteArray(320) { pcm }, now)
        status?.let { presenter.take(serverExample(it), now) }
    }

    @Test
    fun `it is listening only once the server says so`() {
        work(0.1, status = null)
        assertEquals(State.DISCONNECTED, presenter.view(0.1).state)
        work(0.2)
        assertEquals(State.LISTENING, presenter.view(0.2).state)
        work(0.3, status = "status_behind")
        assertEquals(State.BEHIND, presenter.view(0.3).state)
    }

    @Test
    fun `zeros and a silent server each show within three seconds`() {
        work(10.0)
        work(12.8, pcm = 0)
        assertEquals(State.NO_AUDIO, presenter.view(12.8).state)
        work(20.0)
        work(22.8, status = null)
        assertEquals(State.DISCONNECTED, presenter.view(22.8).state)
    }

    @Test
    fun `it says paused only while this device has stopped capturing`() {
        work(1.0)
        presenter.take(cue, 1.0)
        presenter.pause(true, 1.0)
        assertEquals(View(State.PAUSED), presenter.view(1.1))
        presenter.pause(false, 60.0)
        work(60.1, status = "status_paused")
        assertEquals(State.LISTENING, presenter.view(60.1).state)
    }

    @Test
    fun `a cue stays for its seconds, and one without text is never shown`() {
        presenter.take(cue, 10.0)
        assertEquals(cue, presenter.view(12.9).cue)
        assertNull(presenter.view(13.0).cue)
        assertEquals(cue, presenter.lastCue)
        presenter.take(serverExample("cue_someone"), 20.0)
        assertNull(presenter.view(20.0).cue)
    }

    @Test
    fun `a suggested name goes once its player is named`() {
        presenter.take(serverExample("suggestion"), 1.0)
        assertEquals("Ana", presenter.view(1.0).suggestion?.name)
        presenter.take(serverExample("settings"), 2.0)
        assertNull(presenter.view(2.0).suggestion)
    }
}

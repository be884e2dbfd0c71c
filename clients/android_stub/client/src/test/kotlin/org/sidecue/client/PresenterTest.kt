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

    @Test
    fun `a speaker and a caption go when their time is up or hearing stops, and stay gone`() {
        work(1.0)
        listOf("speaking", "caption").forEach { presenter.take(serverExample(it), 1.0) }
        assertEquals("What do you", presenter.view(1.0).caption?.text)
        work(5.0)
        assertEquals("Ana" to null, presenter.view(5.0).run { speaking?.text to caption })
        presenter.take(serverExample("speaking_nobody"), 5.0)
        assertNull(presenter.view(5.0).speaking)

        presenter.take(serverExample("speaking"), 5.0)
        assertEquals(View(State.NO_AUDIO), presenter.view(9.0))
        work(9.1)
        assertEquals(View(State.LISTENING), presenter.view(9.1))
    }

    @Test
    fun `a prompt gives way to its outcome, or to the news that none came`() {
        presenter.prompt("enrol", "Read", 10.0)
        assertEquals("Read", presenter.view(9.0).prompt)
        val outcome = example<Outcome>("outcome")
        presenter.take(outcome, 9.0)
        assertEquals(null to outcome.text, presenter.view(9.0).run { prompt to notice })
        assertNull(presenter.view(20.0).notice)
        presenter.prompt("enrol", "Read", 30.0)
        assertEquals(null to Wording.NO_ANSWER, presenter.view(40.0).run { prompt to notice })
    }

    @Test
    fun `a cue is taken back, and its speaker is no other person, if it was the wearer`() {
        listOf(serverExample("turn"), cue).forEach { presenter.take(it, 1.0) }
        assertEquals(mapOf("p2-0" to "Player2"), presenter.view(1.0).people)
        presenter.take(Merge("Player2", "Player0"), 2.0)
        assertEquals(View(State.DISCONNECTED, notice = Wording.OWN_VOICE), presenter.view(2.0))
    }

    @Test
    fun `a recap is its lines, or says that there are none`() {
        val (lines, nothing) = listOf("recap_lines", "recap_nothing").map { example<Recap>(it) }
        assertEquals(lines.lines.map { it.text }, Wording.recap(lines))
        assertEquals(listOf(Wording.NO_LINES), Wording.recap(nothing))
    }
}

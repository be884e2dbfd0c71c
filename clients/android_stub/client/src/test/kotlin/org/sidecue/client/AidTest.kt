package org.sidecue.client

import java.net.InetAddress
import java.util.concurrent.BlockingQueue
import java.util.concurrent.LinkedBlockingQueue
import java.util.concurrent.TimeUnit
import kotlin.concurrent.timer
import kotlin.test.AfterTest
import kotlin.test.Test
import kotlin.test.assertEquals
import kotlin.test.assertNotNull
import kotlin.test.assertNull
import kotlin.test.assertTrue
import mockwebserver3.MockResponse
import mockwebserver3.MockWebServer
import okhttp3.Response
import okhttp3.WebSocket
import okhttp3.WebSocketListener

private fun <T> BlockingQueue<T>.next(): T & Any = assertNotNull(poll(60, TimeUnit.SECONDS))

/** The client over real sockets, against a server that says what the test tells it to. */
class AidTest {
    private class Peer : WebSocketListener() {
        lateinit var socket: WebSocket
        @Volatile var sendsStatus = false
        val texts = LinkedBlockingQueue<ClientMessage>()

        override fun onOpen(webSocket: WebSocket, response: Response) {
            socket = webSocket
        }

        override fun onMessage(webSocket: WebSocket, text: String) {
            texts += json.decodeFromString<ClientMessage>(text)
        }

        fun hello() = texts.next() as Hello

        fun say(message: ServerMessage) {
            socket.send(json.encodeToString(message))
            if (message is Ready) sendsStatus = true
        }
    }

    private class FakeGlasses : Glasses {
        override val audio = AudioFormat(16_000)
        override val camera = null
        override val display = null
        val views = LinkedBlockingQueue<View>()
        @Volatile var capture: Glasses.Capture? = null

        override fun start(capture: Glasses.Capture) {
            this.capture = capture
        }

        override fun stop() {
            capture = null
        }

        override fun show(view: View) {
            views += view
        }

        override fun signal(channels: Collection<String>, isTrouble: Boolean) {}

        fun await(isIt: (View) -> Boolean) = generateSequence { views.next() }.first(isIt)
    }

    private val peers = List(3) { Peer() }
    private val server =
        MockWebServer().apply {
            peers.forEach { enqueue(MockResponse.Builder().webSocketUpgrade(it).build()) }
            start(InetAddress.getByName("127.0.0.1"), 0)
        }
    private val glasses = FakeGlasses()
    private val kept = LinkedBlockingQueue<Kept>()
    private val aid =
        Aid(
                Server("http://127.0.0.1:${server.port}"),
                "sc_example",
                glasses,
                kept = Kept.from(Kept("old print", oddsShift = 0.5).toText()),
                onKept = kept::put,
            )
            .apply { start() }
    private val ready = example<Ready>("ready")
    private val cue = example<Cue>("cue").copy(expiresAt = 1000.0, seconds = 1000.0)
    private val status = serverExample("status")
    private val heartbeat =
        timer(period = 500) { peers.filter(Peer::sendsStatus).forEach { it.say(status) } }

    @AfterTest
    fun stop() {
        heartbeat.cancel()
        aid.close()
        server.close()
    }

    @Test
    fun `it resumes, and starts anew with the same settings if the session is lost`() {
        assertNull(peers[0].hello().resume)
        peers[0].say(ready)
        peers[0].socket.close(1001, null)

        assertEquals(ready.resume, peers[1].hello().resume)
        peers[1].say(ServerError("no_session", "Gone.", fatal = true))

        val hello = peers[2].hello()
        assertNull(hello.resume)
        assertEquals(ready.wearer, hello.wearer)
    }

    @Test
    fun `a server that falls silent is left for a new socket`() {
        peers[0].hello()
        peers[0].say(ready)
        peers[0].sendsStatus = false
        assertEquals(ready.resume, peers[1].hello().resume)
    }

    @Test
    fun `an expired cue is never shown, and a fresh one is shown and can be dismissed`() {
        peers[0].hello()
        listOf(ready, cue.copy(id = "old", expiresAt = 0.0), cue).forEach(peers[0]::say)
        assertEquals(cue, glasses.await { it.cue != null }.cue)
        aid.dismiss()
        assertEquals(listOf(Shown(cue.id), Dismiss(cue.id)), List(2) { peers[0].texts.next() })
    }

    @Test
    fun `a pause stops capture with no server, and the server is told later`() {
        peers[0].hello()
        aid.togglePause()
        assertNull(glasses.capture)
        glasses.await { it.state == State.PAUSED }
        peers[0].say(ready)
        assertTrue(peers[0].texts.next() is Pause)
        aid.togglePause()
        assertNotNull(glasses.capture)
    }

    @Test
    fun `a revoked device stops capturing and says why`() {
        val refusal = example<ServerError>("error_revoked")
        peers[0].hello()
        listOf(ready, refusal).forEach(peers[0]::say)
        assertEquals(State.DISCONNECTED, glasses.await { it.problem == refusal.message }.state)
        assertNull(glasses.capture)
    }

    @Test
    fun `the device keeps each new print for a new session, and forgets it with no link`() {
        val first = peers[0].hello()
        assertEquals("old print" to 0.5, first.voicePrint to first.wearer?.oddsShift)
        peers[0].say(ready.copy(voicePrint = "new print"))
        assertEquals("new print", kept.next().voicePrint)
        peers[0].say(ServerError("no_session", "Gone.", fatal = true))
        assertEquals("new print", peers[1].hello().voicePrint)

        aid.forgetVoice()
        assertNull(assertNotNull(kept.poll()).voicePrint)
        peers[1].say(ready.copy(voicePrint = "new print"))
        assertEquals(ForgetVoice, peers[1].texts.next())
        peers[1].say(cue)
        glasses.await { it.cue != null }
        assertNull(kept.poll())
    }

    @Test
    fun `the wearer enrols only while it listens, and puts a cue right`() {
        peers[0].hello()
        aid.enrol()
        glasses.await { it.notice == Wording.NOT_LISTENING }
        val sound = timer(period = 100) { glasses.capture?.sound(ByteArray(3200) { 1 }) }
        peers[0].say(ready)
        glasses.await { it.state == State.LISTENING }
        aid.enrol()
        sound.cancel()
        assertEquals(Wording.SENTENCE, (peers[0].texts.next() as Enrol).sentence)
        peers[0].say(cue)
        assertEquals(Shown(cue.id), peers[0].texts.next())
        aid.wasMe()
        assertEquals(CorrectSpeaker(cue.turn, true), peers[0].texts.next())
        aid.missed()
        assertTrue((peers[0].texts.next() as Bookmark).missed)
    }
}

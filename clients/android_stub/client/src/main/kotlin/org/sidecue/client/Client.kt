package org.sidecue.client

import java.util.concurrent.locks.ReentrantLock
import kotlin.concurrent.thread
import kotlin.concurrent.withLock
import okhttp3.Response
import okhttp3.WebSocket
import okhttp3.WebSocketListener
import okio.ByteString.Companion.toByteString

private const val TICK_MILLIS = 50L
private const val RETRY_SECONDS = 0.5
private const val HELLO_SECONDS = 10.0
private const val QUIET_SECONDS = 4.0 // a live server sends a status twice a second
private const val SOCKET_BYTES = 16 * 1024 // what OkHttp may hold; the rest stays in the backlog
private const val FRAME_BYTES = 8 * 1024 * 1024 - 9
private val PASSING_ERRORS = setOf("no_session", "busy", "internal", "restarting")

/**
 * One session on a server. It reconnects and resumes by itself. If the server has lost the session,
 * it starts another with the same settings, and [Ready.session] changes.
 *
 * Any thread may call it. At live pace no call waits; at batch pace media waits for room, and a
 * lost link is final.
 */
class Client(server: Server, private var hello: Hello, private val listener: Listener) :
    AutoCloseable {
    /** It is called on the client's threads, and must not block. */
    interface Listener {
        /**
         * Never a cue that has expired, or one that comes during a pause. A [Status] also says
         * "behind" when the link is what delays the sound.
         */
        fun onMessage(message: ServerMessage)

        /** The link is down, and the client goes on trying. */
        fun onLost(reason: String) {}

        /** Nothing more will come. [refusal] is null after [end]. */
        fun onEnd(refusal: String?) {}
    }

    private val http = server.http()
    private val request = server.request("v1/stream").build()
    private val isLive = hello.pace != "batch"
    private val lock = ReentrantLock()
    private val changed = lock.newCondition()
    private val backlog = Backlog()
    private val lag = Lag()
    private var clock = newClock()
    private var socket: WebSocket? = null
    private var deadline = monotonic() // of the socket or, with none, of the wait before the next
    private var lastSeq = hello.lastSeq ?: NO_RESEND // the server sends later ones again on resume
    private var sentBytes = 0L // of media
    private var consumedBytes = 0L
    private var aheadBytes = Long.MAX_VALUE
    private var isReady = false
    private var isPaused = false
    private var isEnding = false
    private var hasSentEnd = false
    private var isOver = false

    /** Seconds on the session's capture clock. */
    fun now() = lock.withLock { clock.now() }

    fun start() {
        thread(name = "sidecue-client", isDaemon = true) {
            while (tick()) Thread.sleep(TICK_MILLIS)
        }
    }

    /** Sound that has just been captured, in the hello's format and in whole samples. */
    fun sendAudio(pcm: ByteArray) = offer {
        val seconds = hello.audio.secondsOf(pcm)
        require(seconds <= 1) { "Send a second of sound at most." }
        val start = clock.stamp(seconds)
        if (isLive) lag.sound(start, start + seconds)
        backlog.addSound(start, start + seconds, pcm)
    }

    /** A picture taken [age] seconds ago. It replaces one that is still unsent. */
    fun sendFrame(jpeg: ByteArray, age: Double = 0.0) = offer {
        require(jpeg.size <= FRAME_BYTES) { "A frame must be under 8 MiB." }
        backlog.addFrame(maxOf(0.0, clock.now() - age), jpeg)
    }

    /** From a [Pause] on, no sound or picture leaves the device until a [Continue]. */
    fun send(action: Action): Unit =
        lock.withLock {
            if (isOver) return
            when (action) {
                is Pause -> isPaused = true
                is Continue -> isPaused = false
                is ForgetVoice -> hello = hello.copy(voicePrint = null)
                is Configure ->
                    hello =
                        hello.copy(
                            camera = action.camera ?: hello.camera,
                            display = action.display ?: hello.display,
                            subscribe = action.subscribe ?: hello.subscribe,
                        )
                else -> {}
            }
            if (isPaused) {
                backlog.dropMedia()
                lag.restart()
            }
            backlog.add(action)
            pump()
        }

    /** Finishes the session once the backlog is sent, or at once if the link is down. */
    fun end() = lock.withLock { isEnding = true }

    /** Drops the link. The server keeps the session until its time to resume runs out. */
    override fun close() =
        lock.withLock {
            isOver = true
            drop()
            changed.signalAll()
        }

    private fun offer(add: () -> Unit) =
        lock.withLock {
            while (!isLive && backlog.hasMedia && !isOver) changed.await()
            if (!isPaused && !isEnding && !isOver) add()
            pump()
        }

    /** Actions go first, then sound, and a frame only into an idle socket. */
    private fun pump() {
        val socket = socket?.takeIf { isReady && !hasSentEnd } ?: return
        while (socket.queueSize() < SOCKET_BYTES) {
            val action = backlog.takeAction(monotonic())
            if (action != null) socket.send(encode(action))
            else if (!sendMedia(socket, backlog::takeSound)) break
        }
        if (!isLive || socket.queueSize() == 0L) sendMedia(socket, backlog::takeFrame)
        if (isEnding && !backlog.hasMedia && socket.queueSize() == 0L) {
            hasSentEnd = socket.send(encode(End))
        }
        changed.signalAll()
    }

    private fun sendMedia(socket: WebSocket, take: () -> ByteArray?): Boolean {
        if (sentBytes - consumedBytes >= aheadBytes) return false
        val message = take() ?: return false
        sentBytes += message.size
        socket.send(message.toByteString())
        return true
    }

    private fun tick(): Boolean {
        var news = {}
        lock.withLock {
            if (isOver) return false
            val isDue = monotonic() >= deadline
            when {
                socket == null && isEnding -> news = finish(null)
                socket == null && isDue -> connect()
                isDue && (isLive || !isReady) -> news = lose("The server does not answer.")
                else -> pump()
            }
        }
        news()
        return true
    }

    private fun connect() {
        hello = hello.copy(lastSeq = if (hello.resume == null) 0L else lastSeq)
        socket = http.newWebSocket(request, Events()).also { it.send(encode(hello)) }
        deadline = monotonic() + HELLO_SECONDS
    }

    // The next three return the call to the listener, which is made once the lock is let go.

    private fun take(message: ServerMessage, envelope: Envelope): () -> Unit {
        lastSeq = envelope.seq ?: lastSeq
        consumedBytes = envelope.consumedBytes ?: consumedBytes
        deadline = monotonic() + QUIET_SECONDS
        if (isReady) backlog.confirm(monotonic())
        if (message is Choices) {
            hello = hello.copy(wearer = message.wearer, voicePrint = message.voicePrint)
        }
        when (message) {
            is Ready -> goOn(message)
            is Status -> {
                val status = lag.check(message)
                return { listener.onMessage(status) }
            }
            is Outcome -> backlog.answer(message.request)
            is Cue -> if (isPaused || (isLive && clock.now() > message.expiresAt)) return {}
            is ServerError ->
                if (message.fatal) {
                    // A recording cannot go on in a new session.
                    if (!isLive || message.code !in PASSING_ERRORS) return finish(message.message)
                    if (message.code == "no_session") forgetSession()
                    return lose(message.message)
                }
            Unknown -> return {}
            else -> {}
        }
        return { listener.onMessage(message) }
    }

    private fun lose(reason: String): () -> Unit {
        // What the server had not yet heard of a recording is no longer here to send again.
        if (!isLive && isReady) return finish(reason)
        drop()
        deadline = monotonic() + RETRY_SECONDS
        return { listener.onLost(reason) }
    }

    private fun finish(refusal: String?): () -> Unit {
        close()
        return { listener.onEnd(refusal) }
    }

    private fun goOn(ready: Ready) {
        hello = hello.copy(resume = ready.resume)
        isReady = true
        lag.restart()
        if (!isLive) aheadBytes = ready.limits["ahead_bytes"]?.toLong() ?: aheadBytes
        backlog.rewind(ready.heardUntil)
        if (ready.paused != isPaused) backlog.add(if (isPaused) Pause() else Continue())
        pump()
    }

    private fun forgetSession() {
        hello = hello.copy(resume = null)
        clock = newClock()
        backlog.dropSession()
    }

    private fun drop() {
        socket?.cancel()
        socket = null
        isReady = false
        hasSentEnd = false
    }

    private fun newClock() = CaptureClock { if (isLive) monotonic() else 0.0 }

    private inner class Events : WebSocketListener() {
        override fun onMessage(webSocket: WebSocket, text: String) =
            ifCurrent(webSocket) {
                runCatching { decode(text) to envelopeOf(text) }
                    .fold({ (message, envelope) -> take(message, envelope) }) {
                        finish("The server sent a message that cannot be read.")
                    }
            }

        override fun onClosing(webSocket: WebSocket, code: Int, reason: String) =
            ifCurrent(webSocket) {
                if (hasSentEnd && code == 1000) finish(null) else lose("The server hung up.")
            }

        override fun onFailure(webSocket: WebSocket, t: Throwable, response: Response?) =
            ifCurrent(webSocket) { lose(t.message ?: "The connection was lost.") }

        private fun ifCurrent(webSocket: WebSocket, step: () -> () -> Unit) {
            lock.withLock { if (webSocket === socket) step() else null }?.invoke()
        }
    }
}

// Run by tests/backend/devices/test_kotlin.py, against the backend.
package org.sidecue.client

import java.io.File
import java.io.IOException
import java.util.concurrent.CompletableFuture
import kotlin.system.exitProcess

private const val CHUNK_BYTES = 3200 // 0.1 s

/**
 * Pairs by a link, streams a folder, and prints each message as a line of JSON.
 *
 * The folder has sound.pcm at 16 kHz, and N.jpg for the picture at N tenths of a second. At live
 * pace the sound repeats until a cue has come on the second socket.
 */
fun main(arguments: Array<String>) {
    val (text, folder, pace) = arguments
    val link = PairingLink.find(text)!!
    val token =
        try {
            link.redeem("Kotlin")
        } catch (error: IOException) {
            System.err.println(error.message)
            exitProcess(1)
        }
    val ended = CompletableFuture<String?>()
    val hasCueAfterResume = CompletableFuture<Unit>()
    val listener =
        object : Client.Listener {
            private var sockets = 0

            override fun onMessage(message: ServerMessage) {
                println(json.encodeToString(message))
                if (message is Ready) sockets++
                if (message is Cue && sockets > 1) hasCueAfterResume.complete(Unit)
            }

            override fun onEnd(refusal: String?) {
                ended.complete(refusal)
            }
        }
    val hello = Hello(token, AudioFormat(16_000), Wearer(listOf("Sam")), listOf("turn"), pace)
    val client = Client(link.server, hello, listener).apply { start() }
    val chunks = File(folder, "sound.pcm").readBytes().asList().chunked(CHUNK_BYTES)
    do {
        chunks.forEachIndexed { index, chunk ->
            val picture = File(folder, "$index.jpg")
            if (picture.exists()) client.sendFrame(picture.readBytes())
            client.sendAudio(chunk.toByteArray())
            if (pace == "live") Thread.sleep(100)
        }
    } while (pace == "live" && !hasCueAfterResume.isDone && !ended.isDone)
    client.end()
    val refusal = ended.get()?.also(System.err::println)
    exitProcess(if (refusal == null) 0 else 1)
}

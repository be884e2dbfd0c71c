package org.sidecue.client

import kotlin.test.Test
import kotlin.test.assertEquals
import kotlin.test.assertFalse
import kotlin.test.assertNotNull
import kotlin.test.assertNull
import kotlinx.serialization.json.JsonArray
import kotlinx.serialization.json.JsonElement
import kotlinx.serialization.json.JsonObject
import kotlinx.serialization.json.JsonPrimitive
import kotlinx.serialization.json.double
import kotlinx.serialization.json.doubleOrNull
import kotlinx.serialization.json.int
import kotlinx.serialization.json.jsonObject
import kotlinx.serialization.json.jsonPrimitive
import okio.ByteString.Companion.decodeHex
import okio.ByteString.Companion.toByteString

class WireTest {
    /** 6 and 6.0 are one number. */
    private fun plain(value: JsonElement): Any =
        when (value) {
            is JsonObject -> value.mapValues { plain(it.value) }
            is JsonArray -> value.map(::plain)
            is JsonPrimitive -> value.doubleOrNull ?: value
        }

    @Test
    fun `each client example is written as the protocol has it`() {
        for ((name, example) in examples("client")) {
            val written = encode(json.decodeFromString(example.toString()))
            assertEquals(plain(example), plain(json.parseToJsonElement(written)), name)
        }
    }

    @Test
    fun `each server example is read with no field lost`() {
        for ((name, example) in examples("server")) {
            val again = json.encodeToJsonElement(ServerMessage.serializer(), serverExample(name))
            assertEquals(plain(example), plain(again), name)
        }
    }

    @Test
    fun `what a later release adds is ignored`() {
        val future = examples("future").mapValues { decode(it.value.toString()) }
        assertEquals(Unknown, future["unknown_type"])
        assertEquals(serverExample("status"), future["unknown_field"])
    }

    @Test
    fun `the envelope is read beside the message`() {
        val (numbered, consumed) = examples("envelope").values.map { it.toString() }
        assertEquals(Envelope(seq = 41), envelopeOf(numbered))
        assertEquals(serverExample("merge_persons"), decode(numbered))
        assertEquals(Envelope(consumedBytes = 790_000), envelopeOf(consumed))
    }

    @Test
    fun `media is packed as in the examples`() {
        for (example in examples("media").values) {
            fun field(name: String) = example.jsonObject.getValue(name).jsonPrimitive
            val payload = field("payload_hex").content.decodeHex().toByteArray()
            val packed = media(field("kind").int.toByte(), field("time").double, payload)
            assertEquals(field("message_hex").content, packed.toByteString().hex())
        }
    }

    @Test
    fun `secrets stay out of logs`() {
        val logged = "${Hello("sc_secret", AudioFormat(8000))} ${serverExample("ready")}"
        assertFalse("sc_secret" in logged || "example-key" in logged)
        val settings = example<Settings>("settings_voice")
        val print = assertNotNull(settings.voicePrint)
        assertFalse(print in "$settings ${View(State.PAUSED, choices = settings)} ${Kept(print)}")
    }

    @Test
    fun `a pairing link is found as people share it`() {
        val sha256 = "ab".repeat(32)
        val link = "https://192.168.1.20:8765/#pair=a-b_C&sha256=$sha256"
        for (text in listOf(link, " $link\r\n", "Here: <$link>.", "$link, thanks")) {
            val server = assertNotNull(PairingLink.find(text), text).server
            assertEquals(Server("https://192.168.1.20:8765/", sha256), server)
        }
        for (text in listOf("", "hello", "https://192.168.1.20:8765/", link.dropLast(1))) {
            assertNull(PairingLink.find(text), text)
        }
    }
}

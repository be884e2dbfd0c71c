// Messages as text and bytes.
package org.sidecue.client

import java.nio.ByteBuffer
import kotlinx.serialization.ExperimentalSerializationApi
import kotlinx.serialization.Serializable
import kotlinx.serialization.json.Json
import kotlinx.serialization.json.JsonNamingStrategy
import kotlinx.serialization.modules.SerializersModule

internal const val AUDIO: Byte = 1
internal const val JPEG: Byte = 2
internal const val NO_RESEND = (1L shl 53) - 1 // as a `lastSeq`, it is past every message

@OptIn(ExperimentalSerializationApi::class)
internal val json = Json {
    ignoreUnknownKeys = true
    namingStrategy = JsonNamingStrategy.SnakeCase
    serializersModule = SerializersModule {
        polymorphicDefaultDeserializer(ServerMessage::class) { Unknown.serializer() }
    }
}

internal fun encode(message: ClientMessage): String = json.encodeToString(message)

internal fun decode(text: String): ServerMessage = json.decodeFromString(text)

/** The fields that a socket adds to the server's messages, whatever their type. */
@Serializable internal data class Envelope(val seq: Long? = null, val consumedBytes: Long? = null)

internal fun envelopeOf(text: String): Envelope = json.decodeFromString(text)

internal fun media(kind: Byte, time: Double, payload: ByteArray): ByteArray =
    ByteBuffer.allocate(9 + payload.size).put(kind).putDouble(time).put(payload).array()

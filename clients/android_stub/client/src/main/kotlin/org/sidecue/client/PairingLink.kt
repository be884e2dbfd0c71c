package org.sidecue.client

import java.io.IOException
import kotlinx.serialization.Serializable
import okhttp3.HttpUrl.Companion.toHttpUrlOrNull
import okhttp3.MediaType.Companion.toMediaType
import okhttp3.RequestBody.Companion.toRequestBody

private const val ANSWER_BYTES = 16L * 1024

/** The link in a server's QR code: `https://HOST:PORT/#pair=CODE&sha256=HEX`. */
class PairingLink private constructor(val server: Server, private val code: String) {
    /** Trades the one-use code for a token. It blocks, and an error's message is fit to show. */
    @Throws(IOException::class)
    fun redeem(device: String): String {
        val body = json.encodeToString(mapOf("code" to code, "device" to device))
        val request = server.request("v1/pair").post(body.toRequestBody(JSON)).build()
        server.http().newCall(request).execute().use { response ->
            val text = response.peekBody(ANSWER_BYTES).string()
            val answer = runCatching { json.decodeFromString<Answer>(text) }.getOrNull()
            return answer?.token
                ?: throw IOException(answer?.detail ?: "Pairing failed: HTTP ${response.code}.")
        }
    }

    @Serializable private class Answer(val token: String? = null, val detail: String? = null)

    companion object {
        private val JSON = "application/json".toMediaType()
        private val LINK = Regex("""https?://[^\s<>"]*[\w-]""", RegexOption.IGNORE_CASE)
        private val SHA256 = Regex("[0-9a-fA-F]{64}")

        /** The link in [text], which may be a shared message with words around it. */
        fun find(text: String): PairingLink? {
            val url = LINK.find(text)?.value?.toHttpUrlOrNull() ?: return null
            val fields = url.newBuilder().encodedQuery(url.encodedFragment).build()
            val code = fields.queryParameter("pair")?.ifEmpty { null } ?: return null
            val sha256 = fields.queryParameter("sha256")
            if (sha256 != null && !SHA256.matches(sha256)) return null
            val base = url.newBuilder().query(null).fragment(null).toString()
            return PairingLink(Server(base, sha256), code)
        }
    }
}

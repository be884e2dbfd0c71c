package org.sidecue.client

import java.security.cert.CertificateException
import java.security.cert.X509Certificate
import java.util.concurrent.TimeUnit
import javax.net.ssl.SSLContext
import javax.net.ssl.X509TrustManager
import okhttp3.HttpUrl.Companion.toHttpUrl
import okhttp3.OkHttpClient
import okhttp3.Request
import okio.ByteString.Companion.toByteString

/**
 * A Sidecue server, such as `https://192.168.1.20:8765`.
 *
 * With [sha256], the fingerprint in its pairing link, that one certificate is trusted and no other.
 * Without it, the system's authorities decide.
 */
data class Server(val url: String, val sha256: String? = null) {
    internal fun request(path: String) =
        Request.Builder().url(url.toHttpUrl().newBuilder().addPathSegments(path).build())

    internal fun http(): OkHttpClient {
        val builder = OkHttpClient.Builder().connectTimeout(3, TimeUnit.SECONDS)
        if (sha256 != null) {
            val pin = Pin(sha256)
            val tls = SSLContext.getInstance("TLS").apply { init(null, arrayOf(pin), null) }
            // The pin names one server, so its host name has nothing to add.
            builder.sslSocketFactory(tls.socketFactory, pin).hostnameVerifier { _, _ -> true }
        }
        return builder.followRedirects(false).build()
    }
}

private class Pin(private val sha256: String) : X509TrustManager {
    override fun checkServerTrusted(chain: Array<X509Certificate>, authType: String) {
        val offered = chain.first().encoded.toByteString().sha256().hex()
        if (!offered.equals(sha256, ignoreCase = true)) {
            throw CertificateException("The server's certificate is not the one that was paired.")
        }
    }

    override fun checkClientTrusted(chain: Array<X509Certificate>, authType: String) =
        throw CertificateException("This side is the client.")

    override fun getAcceptedIssuers() = emptyArray<X509Certificate>()
}

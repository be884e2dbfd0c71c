package org.sidecue.client

import kotlinx.serialization.Serializable

/** What a wearer's own device keeps from one session to the next. The server keeps none of it. */
@Serializable
data class Kept(
    val voicePrint: String? = null,
    val taught: Map<String, List<String>>? = null,
    val oddsShift: Double? = null,
) {
    fun toText(): String = json.encodeToString(this)

    override fun toString() = "Kept" // the print stays out of logs

    internal fun addedTo(hello: Hello): Hello {
        val wearer = hello.wearer ?: Wearer()
        return hello.copy(
            wearer =
                wearer.copy(
                    taught = wearer.taught ?: taught,
                    oddsShift = wearer.oddsShift ?: oddsShift,
                ),
            voicePrint = voicePrint.takeIf { wearer.keepVoice != false },
        )
    }

    companion object {
        /** Text that [toText] did not write holds nothing. */
        fun from(text: String?): Kept =
            runCatching { json.decodeFromString<Kept>(text.orEmpty()) }.getOrDefault(Kept())
    }
}

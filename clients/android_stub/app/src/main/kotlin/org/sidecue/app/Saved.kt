package org.sidecue.app

import android.content.Context
import kotlin.properties.ReadWriteProperty
import kotlin.reflect.KProperty
import org.sidecue.client.Kept
import org.sidecue.client.Server
import org.sidecue.client.Wearer

/** What a wearer may switch on. Each is off at first. */
internal enum class Extra(val words: String) {
    SPEAKING("Show who is speaking"),
    CAPTION("Show captions"),
    CUE_WORDS("Show the words with a cue"),
    ANY_NAME("Tell me whenever my name is heard"),
    KEEP_VOICE("Keep my voice on this phone"),
    LEARN_FROM_MARKS("Learn from the cues that I mark"),
}

/** The pairing and the wearer's choices, in storage that only this app can read. */
internal class Saved(context: Context) {
    private val store = context.getSharedPreferences("sidecue", Context.MODE_PRIVATE)

    private var url by Text("url")
    private var sha256 by Text("sha256")
    var token by Text("token")
        private set

    /** As the wearer typed them, with commas between. */
    var names by Text("names")
    var preset by Text("preset")

    private var keptText by Text("kept")
    var kept
        get() = Kept.from(keptText)
        set(value) {
            keptText = value.toText()
        }

    var extras: Set<Extra>
        get() = Extra.entries.filter { store.getBoolean(it.name, false) }.toSet()
        set(value) {
            Extra.entries.forEach { store.edit().putBoolean(it.name, it in value).apply() }
        }

    val subscriptions
        get() = extras.intersect(setOf(Extra.SPEAKING, Extra.CAPTION)).map { it.name.lowercase() }

    val server
        get() = url?.let { Server(it, sha256) }

    val wearer
        get() =
            Wearer(
                names?.split(',', '，', '、', '،')?.filter(String::isNotBlank),
                preset,
                anyName = Extra.ANY_NAME in extras,
                cueWords = Extra.CUE_WORDS in extras,
                keepVoice = Extra.KEEP_VOICE in extras,
                learnFromMarks = Extra.LEARN_FROM_MARKS in extras,
            )

    fun pair(server: Server, token: String) {
        url = server.url
        sha256 = server.sha256
        this.token = token
        keptText = null // the link may be another wearer's
    }

    private inner class Text(private val key: String) : ReadWriteProperty<Saved, String?> {
        override fun getValue(thisRef: Saved, property: KProperty<*>) = store.getString(key, null)

        override fun setValue(thisRef: Saved, property: KProperty<*>, value: String?) =
            store.edit().putString(key, value).apply()
    }
}

package org.sidecue.app

import android.content.Context
import kotlin.properties.ReadWriteProperty
import kotlin.reflect.KProperty
import org.sidecue.client.Server
import org.sidecue.client.Wearer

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

    val server
        get() = url?.let { Server(it, sha256) }

    val wearer
        get() = Wearer(names?.split(',', '，', '、', '،')?.filter(String::isNotBlank), preset)

    fun pair(server: Server, token: String) {
        url = server.url
        sha256 = server.sha256
        this.token = token
    }

    private inner class Text(private val key: String) : ReadWriteProperty<Saved, String?> {
        override fun getValue(thisRef: Saved, property: KProperty<*>) = store.getString(key, null)

        override fun setValue(thisRef: Saved, property: KProperty<*>, value: String?) =
            store.edit().putString(key, value).apply()
    }
}

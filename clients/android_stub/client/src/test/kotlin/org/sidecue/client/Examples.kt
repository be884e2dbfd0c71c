package org.sidecue.client

import java.io.File
import kotlinx.serialization.json.JsonElement
import kotlinx.serialization.json.jsonObject

/** One group of the messages that every client is tested against. */
fun examples(group: String): Map<String, JsonElement> {
    val all = json.parseToJsonElement(File("../../../docs/protocol.examples.json").readText())
    return all.jsonObject.getValue(group).jsonObject
}

inline fun <reified M : ServerMessage> example(name: String) = serverExample(name) as M

fun serverExample(name: String) = decode(examples("server").getValue(name).toString())

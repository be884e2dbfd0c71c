package org.sidecue.app

import android.app.AlertDialog
import android.content.Context
import org.sidecue.client.Aid
import org.sidecue.client.View
import org.sidecue.client.Wording

/** What Sidecue knows of the wearer's voice and names, and the ways to put it right. */
internal class VoiceControls(context: Context, aid: Aid) : Column(context) {
    private var view: View? = null
    private val known = line(16f)

    init {
        setPadding(0, 0, 0, 0)
        button("Learn my voice", aid::enrol)
        button("Forget my voice", aid::forgetVoice)
        button("Teach my name by saying it") {
            choose("Which name?", view?.choices?.wearer?.names.orEmpty(), aid::teach)
        }
        button("That was me", aid::wasMe)
        button("That was not me") {
            view?.ownTurn?.let { turn ->
                choose("Sidecue took this for your voice", listOf("Not me: ${turn.text}")) {
                    aid.correct(turn.id, isWearer = false)
                }
            } ?: choose("Sidecue has taken nothing for your voice", emptyList()) {}
        }
        button("These two are one") {
            val people = view?.people.orEmpty()
            choosePerson("Which voice?", people) { first ->
                choosePerson("Who is that?", people - first) { aid.merge(first, it) }
            }
        }
        button("Ignore a voice") {
            choosePerson("Ignore which?", people(areIgnored = false)) { aid.ignore(it) }
        }
        button("Stop ignoring a voice") {
            choosePerson("Hear which?", people(areIgnored = true)) { aid.ignore(it, false) }
        }
    }

    fun show(view: View) {
        this.view = view
        val choices = view.choices ?: return
        val warnings = choices.unpronounceable.map(Wording::unpronounceable)
        known.change((listOf(Wording.voice(choices.voice)) + warnings).joinToString("\n"))
    }

    private fun people(areIgnored: Boolean): Map<String, String> {
        val ignored = view?.choices?.ignored.orEmpty()
        return view?.people.orEmpty().filterValues { ignored.contains(it) == areIgnored }
    }

    private fun choosePerson(title: String, people: Map<String, String>, take: (String) -> Unit) {
        val ids = people.keys.toList()
        ask(title, people.values.map { view?.choices?.players?.get(it) ?: it }) { take(ids[it]) }
    }

    private fun choose(title: String, items: List<String>, take: (String) -> Unit) =
        ask(title, items) { take(items[it]) }

    private fun ask(title: String, items: List<String>, take: (Int) -> Unit) {
        AlertDialog.Builder(context)
            .setTitle(title)
            .setItems(items.toTypedArray()) { _, index -> take(index) }
            .setNegativeButton("Cancel", null)
            .show()
    }
}

package org.sidecue.app

import android.content.Context
import android.content.Intent
import android.graphics.Color
import android.view.Gravity
import android.widget.TextView
import org.sidecue.client.Aid
import org.sidecue.client.State
import org.sidecue.client.View

private val TEXT_SIZES = mapOf("normal" to 28f, "large" to 36f, "largest" to 44f)
private val DIRECTIONS = mapOf("left" to "< left", "ahead" to "^ ahead", "right" to "right >")

internal val View.pauseWords
    get() = if (state == State.PAUSED) "Continue" else "Pause"

/** The state and the cue, each in a fixed place, and the wearer's actions. */
internal class CueScreen(context: Context, val aid: Aid) : Column(context) {
    private val state = line(20f)
    private val cue = line(28f)
    private val pause = button("Pause", aid::togglePause)

    init {
        button("Dismiss", aid::dismiss)
        button("What did I miss?", aid::askRecap)
        button("That cue was right") { aid.judge(true) }
        button("That cue was wrong") { aid.judge(false) }
        button("Bookmark this moment", aid::bookmark)
        button("Stop") { context.stopService(Intent(context, AidService::class.java)) }
        keepScreenOn = true
        cue.minLines = 4
        cue.gravity = Gravity.CENTER
    }

    private val suggestion = button("") {}
    private val problem = line(16f)

    fun show(view: View) {
        state.change(view.state.words)
        pause.change(view.pauseWords)
        val lines = listOfNotNull(view.cue?.text, DIRECTIONS[view.cue?.direction], view.recap?.text)
        cue.change(lines.joinToString("\n"))
        problem.change(view.problem.orEmpty())
        view.choices?.let { choices ->
            cue.textSize = TEXT_SIZES[choices.wearer.textSize] ?: 28f
            cue.setTextColor(Color.parseColor(choices.theme.text))
        }
        suggestion.visibility = if (view.suggestion == null) INVISIBLE else VISIBLE
        view.suggestion?.let { offered ->
            suggestion.change("${offered.text}. Use this name")
            suggestion.setOnClickListener { aid.name(offered.player, offered.name) }
        }
    }

    /** A screen reader would speak the same words again if they were set again. */
    private fun TextView.change(words: String) {
        if (text.toString() != words) text = words
    }
}

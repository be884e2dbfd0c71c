package org.sidecue.app

import android.content.Context
import android.content.Intent
import android.graphics.Color
import android.view.Gravity
import org.sidecue.client.Aid
import org.sidecue.client.State
import org.sidecue.client.View
import org.sidecue.client.Wording

private val TEXT_SIZES = mapOf("normal" to 28f, "large" to 36f, "largest" to 44f)
private val DIRECTIONS = mapOf("left" to "< left", "ahead" to "^ ahead", "right" to "right >")

internal val View.pauseWords
    get() = if (state == State.PAUSED) "Continue" else "Pause"

/** The state and the cue, each in a fixed place, and the wearer's actions. */
internal class CueScreen(context: Context, val aid: Aid) : Column(context) {
    private val state = line(20f)
    private val cue = line(28f)
    private val live = line(20f)
    private val pause = button("Pause", aid::togglePause)

    init {
        button("Dismiss", aid::dismiss)
        button("What did I miss?", aid::askRecap)
        button("That cue was right") { aid.judge(true) }
        button("That cue was wrong") { aid.judge(false) }
        button("You missed one", aid::missed)
        button("Bookmark this moment", aid::bookmark)
        button("Stop") { context.stopService(Intent(context, AidService::class.java)) }
        keepScreenOn = true
        cue.minLines = 4
        cue.gravity = Gravity.CENTER
        live.minLines = 3
        live.gravity = Gravity.CENTER
        live.accessibilityLiveRegion = ACCESSIBILITY_LIVE_REGION_NONE // it would talk over people
    }

    private val suggestion = button("") {}
    private val problem = line(16f)
    private val voices = add(VoiceControls(context, aid))

    fun show(view: View) {
        state.change(view.state.words)
        pause.change(view.pauseWords)
        val lines =
            view.prompt?.let { listOf(it) }
                ?: view.cue?.let { listOfNotNull(it.text, DIRECTIONS[it.direction], it.words) }
                ?: view.notice?.let { listOf(it) }
                ?: view.recap?.let(Wording::recap)
        cue.change(lines.orEmpty().joinToString("\n"))
        showLive(view)
        voices.show(view)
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

    private fun showLive(view: View) {
        val lines =
            view.caption?.let { listOfNotNull(it.name, DIRECTIONS[it.direction], it.text) }
                ?: view.speaking?.let { listOfNotNull(it.text, DIRECTIONS[it.direction]) }
        live.change(lines.orEmpty().joinToString("\n"))
        val speaker = if (view.caption != null) view.caption?.speaker else view.speaking?.speaker
        view.choices?.theme?.let { theme ->
            live.setTextColor(Color.parseColor(theme.players[speaker] ?: theme.text))
        }
    }
}

package org.sidecue.app

import android.content.Context
import android.media.AudioDeviceInfo
import android.media.AudioManager
import android.os.Build
import android.text.InputType
import android.widget.ArrayAdapter
import android.widget.CheckBox
import android.widget.EditText
import android.widget.Spinner
import kotlin.concurrent.thread
import org.sidecue.client.PairingLink
import org.sidecue.client.Wording

private val PRESETS =
    listOf(
        "standard" to "Standard",
        "quiet" to "Quiet: questions and your name",
        "vibration" to "Vibration only",
        "easy_read" to "Easy to read",
        "everything" to "Every kind of cue",
    )
private val INPUTS =
    mapOf(
        AudioDeviceInfo.TYPE_BUILTIN_MIC to "built in",
        AudioDeviceInfo.TYPE_WIRED_HEADSET to "wired",
        AudioDeviceInfo.TYPE_USB_DEVICE to "USB",
        AudioDeviceInfo.TYPE_USB_HEADSET to "USB",
    ) + BLUETOOTH.associateWith { "Bluetooth, which may hear mostly you" }

/** Pairing, and what the wearer chooses before Sidecue listens. */
internal class SetupScreen(context: Context, private val onStart: () -> Unit) : Column(context) {
    private val saved = Saved(context)
    private val inputs =
        context
            .getSystemService(AudioManager::class.java)
            .getDevices(AudioManager.GET_DEVICES_INPUTS)
            .filter { it.type in INPUTS }
            .sortedBy { it.type in BLUETOOTH }

    val note = line(18f)
    val link = labelled("Pairing link", field(InputType.TYPE_TEXT_VARIATION_URI))
    private val pairButton = button("Pair") { pair() }
    private val names =
        labelled("Your name and nicknames, with commas", field(InputType.TYPE_TEXT_FLAG_CAP_WORDS))
    private val preset = labelled("Cues", choice(PRESETS.map { it.second }))
    private val input =
        labelled("Microphone", choice(inputs.map { "${it.productName} (${INPUTS[it.type]})" }))
    private val camera = add(CheckBox(context)).apply { text = "Use the back camera" }
    private val withoutVideo = line(16f).apply { text = Wording.WITHOUT_VIDEO }

    init {
        for (extra in Extra.entries) {
            add(CheckBox(context)).apply {
                text = extra.words
                isChecked = extra in saved.extras
                setOnCheckedChangeListener { _, isOn -> choose(extra, isOn) }
            }
        }
    }

    private val startButton = button("Start listening") { start() }

    val inputId
        get() = inputs.getOrNull(input.selectedItemPosition)?.id ?: 0

    val wantsCamera
        get() = camera.isChecked

    init {
        camera.setOnCheckedChangeListener { _, isOn ->
            withoutVideo.visibility = if (isOn) GONE else VISIBLE
        }
        names.setText(saved.names)
        preset.setSelection(PRESETS.indexOfFirst { it.first == saved.preset }.coerceAtLeast(0))
        showPairing()
    }

    private fun pair() {
        val found = PairingLink.find(link.text.toString())
        if (found == null) return note.setText("That is not a pairing link. It has #pair= in it.")
        pairButton.isEnabled = false
        thread {
            val result = runCatching { saved.pair(found.server, found.redeem(Build.MODEL)) }
            post {
                pairButton.isEnabled = true
                showPairing()
                result.fold({ link.text.clear() }, { note.text = "Not paired. ${it.message}" })
            }
        }
    }

    private fun choose(extra: Extra, isOn: Boolean) {
        saved.extras = if (isOn) saved.extras + extra else saved.extras - extra
        if (extra == Extra.KEEP_VOICE && !isOn) saved.kept = saved.kept.copy(voicePrint = null)
    }

    private fun start() {
        saved.names = names.text.toString()
        saved.preset = PRESETS[preset.selectedItemPosition].first
        onStart()
    }

    private fun showPairing() {
        startButton.isEnabled = saved.token != null
        note.text =
            saved.server?.let { "Paired with ${it.url}" }
                ?: "Scan the server's QR code with your camera app, and share the link to Sidecue."
    }

    private fun field(kind: Int) =
        EditText(context).apply { inputType = InputType.TYPE_CLASS_TEXT or kind }

    private fun choice(items: List<String>) =
        Spinner(context).apply {
            adapter = ArrayAdapter(context, android.R.layout.simple_spinner_dropdown_item, items)
        }
}

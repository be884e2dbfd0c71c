package org.sidecue.app

import android.content.Context
import android.media.AudioAttributes
import android.media.AudioDeviceInfo
import android.media.AudioManager
import android.media.ToneGenerator
import android.media.ToneGenerator.TONE_PROP_BEEP
import android.media.ToneGenerator.TONE_PROP_BEEP2
import android.os.Handler
import android.os.Looper
import android.os.VibrationEffect
import android.os.VibratorManager
import org.sidecue.client.AudioFormat
import org.sidecue.client.Glasses
import org.sidecue.client.View

private const val TONE_PERCENT = 30
private val CUE_MILLIS = longArrayOf(0, 120)
private val TROUBLE_MILLIS = longArrayOf(0, 60, 140, 60, 140, 60)
private val AS_AID =
    AudioAttributes.Builder().setUsage(AudioAttributes.USAGE_ASSISTANCE_ACCESSIBILITY).build()

/**
 * The microphone and camera of [context], as [Glasses]. On Android XR, give the glasses' context.
 *
 * [onView] is called on the main thread.
 */
internal class Phone(
    private val context: Context,
    private val input: AudioDeviceInfo?,
    private val lens: Lens?,
    private val onView: (View) -> Unit,
) : Glasses {
    override val audio = AudioFormat(RATE)
    override val camera = lens?.camera
    override val display = null // Android lays the text out

    private val main = Handler(Looper.getMainLooper())
    private var open = emptyList<AutoCloseable>()

    override fun start(capture: Glasses.Capture) {
        val microphone = Microphone(context, input, capture::sound)
        open = listOfNotNull(microphone, lens?.open { capture.frame(it) })
    }

    override fun stop() {
        open.forEach(AutoCloseable::close)
        open = emptyList()
    }

    override fun show(view: View) {
        main.post { onView(view) }
    }

    override fun signal(channels: Collection<String>, isTrouble: Boolean) {
        if ("vibration" in channels) {
            val pattern = if (isTrouble) TROUBLE_MILLIS else CUE_MILLIS
            val vibrator = context.getSystemService(VibratorManager::class.java).defaultVibrator
            vibrator.vibrate(VibrationEffect.createWaveform(pattern, -1), AS_AID)
        }
        if ("tone" in channels) {
            val made = runCatching { ToneGenerator(AudioManager.STREAM_MUSIC, TONE_PERCENT) }
            val tones = made.getOrNull() ?: return // it throws when the audio service is busy
            tones.startTone(if (isTrouble) TONE_PROP_BEEP2 else TONE_PROP_BEEP)
            main.postDelayed(tones::release, 1000)
        }
    }
}

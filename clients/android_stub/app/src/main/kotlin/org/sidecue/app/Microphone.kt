package org.sidecue.app

import android.content.Context
import android.media.AudioDeviceInfo
import android.media.AudioFormat
import android.media.AudioRecord
import android.media.MediaRecorder
import android.util.Log
import kotlin.concurrent.thread

internal const val RATE = 16_000
private const val CHUNK_BYTES = RATE / 10 * 2
private const val RETRY_MILLIS = 1000L

/** Records until it is closed, and starts again after a fault. The wearer sees the silence. */
internal class Microphone(
    private val context: Context,
    private val input: AudioDeviceInfo?,
    private val onSound: (ByteArray) -> Unit,
) : AutoCloseable {
    @Volatile private var isOpen = true

    init {
        thread(name = "sidecue-microphone") {
            while (isOpen) {
                runCatching(::record).onFailure { Log.w("Sidecue", "The microphone failed", it) }
                if (isOpen) Thread.sleep(RETRY_MILLIS)
            }
        }
    }

    override fun close() {
        isOpen = false
    }

    private fun record() {
        val format =
            AudioFormat.Builder()
                .setEncoding(AudioFormat.ENCODING_PCM_16BIT)
                .setSampleRate(RATE)
                .setChannelMask(AudioFormat.CHANNEL_IN_MONO)
        val recorder =
            AudioRecord.Builder()
                .setContext(context)
                // This source has no gain control or noise filter, which would thin out far voices.
                .setAudioSource(MediaRecorder.AudioSource.VOICE_RECOGNITION)
                .setAudioFormat(format.build())
                .setBufferSizeInBytes(10 * CHUNK_BYTES)
                .build()
        try {
            recorder.setPreferredDevice(input)
            recorder.startRecording()
            while (true) {
                val pcm = ByteArray(CHUNK_BYTES)
                if (recorder.read(pcm, 0, pcm.size) != pcm.size || !isOpen) break
                onSound(pcm)
            }
        } finally {
            recorder.release()
        }
    }
}

package org.sidecue.app

import android.content.Context
import android.media.AudioDeviceInfo
import android.media.AudioFormat
import android.media.AudioManager
import android.media.AudioRecord
import android.media.MediaRecorder
import android.util.Log
import kotlin.concurrent.thread

internal const val RATE = 16_000
private const val CHUNK_BYTES = RATE / 10 * 2
private const val RETRY_MILLIS = 1000L
internal val BLUETOOTH = setOf(AudioDeviceInfo.TYPE_BLUETOOTH_SCO, AudioDeviceInfo.TYPE_BLE_HEADSET)

/** Records until it is closed, and starts again after a fault. The wearer sees the silence. */
internal class Microphone(
    private val context: Context,
    private val input: AudioDeviceInfo?,
    private val onSound: (ByteArray) -> Unit,
) : AutoCloseable {
    @Volatile private var isOpen = true
    private val audio = context.getSystemService(AudioManager::class.java)
    private val isBluetooth = input?.type in BLUETOOTH

    private val headset
        get() =
            audio.availableCommunicationDevices.find {
                isBluetooth && it.type == input?.type && it.productName == input.productName
            }

    init {
        thread(name = "sidecue-microphone") {
            while (isOpen) {
                runCatching(::record).onFailure { Log.w("Sidecue", "The microphone failed", it) }
                if (isOpen) Thread.sleep(RETRY_MILLIS)
            }
        }
    }

    @Synchronized
    override fun close() {
        isOpen = false
        if (isBluetooth) audio.clearCommunicationDevice()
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
            // A Bluetooth microphone is silent until its headset is the device for calls.
            synchronized(this) { if (isOpen) headset?.let(audio::setCommunicationDevice) }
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

package org.sidecue.app

import android.app.Notification
import android.app.NotificationChannel
import android.app.NotificationManager
import android.app.PendingIntent
import android.app.Service
import android.content.Context
import android.content.Intent
import android.content.pm.ServiceInfo
import android.media.AudioManager
import org.sidecue.client.Aid
import org.sidecue.client.State
import org.sidecue.client.View

private const val CHANNEL = "listening"
private const val NOTIFICATION = 1
private const val START = "start"
private const val TOGGLE_PAUSE = "toggle_pause"
private const val STOP = "stop"

/** Keeps Sidecue listening with the screen off. Android lets it start only from a visible app. */
class AidService : Service() {
    private val notifications
        get() = getSystemService(NotificationManager::class.java)

    private var own: Aid? = null
    private var notified: View? = null

    override fun onBind(intent: Intent) = null

    override fun onStartCommand(intent: Intent, flags: Int, startId: Int): Int {
        when (intent.action) {
            START -> if (own == null) start(intent)
            TOGGLE_PAUSE -> own?.togglePause() ?: stopSelf()
            STOP -> stopSelf()
        }
        return START_NOT_STICKY // restarted in the background, it would record only zeros
    }

    override fun onDestroy() {
        own?.close()
        own = null
        publish(null)
    }

    private fun start(intent: Intent) {
        val usesCamera = intent.getBooleanExtra("camera", false)
        val lens = if (usesCamera) Lens.of(this, intent.getIntExtra("turned", 0)) else null
        val types =
            ServiceInfo.FOREGROUND_SERVICE_TYPE_MICROPHONE or
                if (lens == null) 0 else ServiceInfo.FOREGROUND_SERVICE_TYPE_CAMERA
        notifications.createNotificationChannel(
            NotificationChannel(CHANNEL, "Listening", NotificationManager.IMPORTANCE_LOW)
        )
        startForeground(NOTIFICATION, notification(View(State.DISCONNECTED)), types)

        val inputs =
            getSystemService(AudioManager::class.java).getDevices(AudioManager.GET_DEVICES_INPUTS)
        val input = inputs.find { it.id == intent.getIntExtra("input", 0) }
        val saved = Saved(this)
        val phone = Phone(this, input, lens, ::show)
        own =
            with(saved) { Aid(server!!, token!!, phone, wearer, subscriptions, kept) { kept = it } }
        own?.start()
    }

    private fun show(view: View) {
        val aid = own ?: return
        // Android drops a notification that changes often, as one would with each caption.
        val brief = View(view.state, view.cue, problem = view.problem)
        if (brief != notified) notifications.notify(NOTIFICATION, notification(brief))
        notified = brief
        publish(Running(aid, view))
    }

    private fun notification(view: View): Notification {
        val flags = PendingIntent.FLAG_IMMUTABLE
        fun action(words: String, name: String): Notification.Action {
            val intent = Intent(this, AidService::class.java).setAction(name)
            val pending = PendingIntent.getService(this, 0, intent, flags)
            return Notification.Action.Builder(null, words, pending).build()
        }
        val open = Intent(this, MainActivity::class.java)
        return Notification.Builder(this, CHANNEL)
            .setSmallIcon(android.R.drawable.ic_btn_speak_now)
            .setContentTitle(view.state.words)
            .setContentText(view.cue?.text ?: view.problem)
            .setContentIntent(PendingIntent.getActivity(this, 0, open, flags))
            .setOngoing(true)
            .addAction(action(view.pauseWords, TOGGLE_PAUSE))
            .addAction(action("Stop", STOP))
            .build()
    }

    internal class Running(val aid: Aid, val view: View)

    /** For the main thread only. */
    internal companion object {
        var running: Running? = null
            private set

        var onChange = {}

        /** [input] is an audio device's id, or 0. The camera needs its permission first. */
        fun start(context: Context, input: Int, usesCamera: Boolean, turned: Int) {
            context.startForegroundService(
                Intent(context, AidService::class.java)
                    .setAction(START)
                    .putExtra("input", input)
                    .putExtra("camera", usesCamera)
                    .putExtra("turned", turned)
            )
        }

        private fun publish(now: Running?) {
            running = now
            onChange()
        }
    }
}

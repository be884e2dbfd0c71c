package org.sidecue.app

import android.Manifest.permission.CAMERA
import android.Manifest.permission.RECORD_AUDIO
import android.app.Activity
import android.content.Intent
import android.content.pm.PackageManager
import android.graphics.Color
import android.os.Bundle
import android.widget.ScrollView

private const val POST_NOTIFICATIONS = "android.permission.POST_NOTIFICATIONS" // from Android 13

/** Shows the setup while Sidecue is stopped, and the cues while it runs. */
class MainActivity : Activity() {
    private lateinit var frame: ScrollView
    private lateinit var setup: SetupScreen
    private var cues: CueScreen? = null

    override fun onCreate(state: Bundle?) {
        super.onCreate(state)
        setup = SetupScreen(this, ::askPermission)
        frame = ScrollView(this)
        frame.fitsSystemWindows = true
        frame.setBackgroundColor(Color.BLACK)
        setContentView(frame)
        onNewIntent(intent)
    }

    /** Any app can share a link, so it is only filled in. The wearer presses Pair. */
    override fun onNewIntent(intent: Intent) {
        super.onNewIntent(intent)
        intent.getStringExtra(Intent.EXTRA_TEXT)?.let(setup.link::setText)
    }

    override fun onStart() {
        super.onStart()
        AidService.onChange = ::show
        show()
    }

    override fun onStop() {
        AidService.onChange = {}
        super.onStop()
    }

    override fun onRequestPermissionsResult(code: Int, asked: Array<String>, results: IntArray) {
        if (results.isEmpty()) return // the question was interrupted
        if (has(RECORD_AUDIO)) {
            val turned = 90 * (display?.rotation ?: 0)
            AidService.start(this, setup.inputId, setup.wantsCamera && has(CAMERA), turned)
        } else {
            setup.note.text = "Sidecue needs the microphone. Allow it in Settings, under Apps."
        }
    }

    private fun askPermission() {
        val camera = CAMERA.takeIf { setup.wantsCamera }
        val needs = listOfNotNull(RECORD_AUDIO, POST_NOTIFICATIONS, camera)
        requestPermissions(needs.toTypedArray(), 0)
    }

    private fun has(permission: String) =
        checkSelfPermission(permission) == PackageManager.PERMISSION_GRANTED

    private fun show() {
        cues =
            AidService.running?.let { running ->
                val screen = cues?.takeIf { it.aid === running.aid } ?: CueScreen(this, running.aid)
                screen.apply { show(running.view) }
            }
        val screen = cues ?: setup
        if (screen.parent == null) {
            frame.removeAllViews()
            frame.addView(screen)
        }
    }
}

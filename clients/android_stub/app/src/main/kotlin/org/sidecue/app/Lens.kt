package org.sidecue.app

import android.content.Context
import android.graphics.ImageFormat
import android.hardware.camera2.CameraCaptureSession
import android.hardware.camera2.CameraCharacteristics
import android.hardware.camera2.CameraDevice
import android.hardware.camera2.CameraManager
import android.hardware.camera2.CaptureRequest
import android.hardware.camera2.params.OutputConfiguration
import android.hardware.camera2.params.SessionConfiguration
import android.media.ImageReader
import android.os.Handler
import android.os.Looper
import android.os.SystemClock
import android.util.Log
import kotlin.math.abs
import kotlin.math.atan
import org.sidecue.client.Camera

private const val FRAME_MILLIS = 95L
private const val RETRY_MILLIS = 2000L

/** The camera that faces away from the wearer. A fault in it leaves hearing running. */
internal class Lens
private constructor(private val manager: CameraManager, private val id: String, turned: Int) {
    private val main = Handler(Looper.getMainLooper())
    private val facts = manager.getCameraCharacteristics(id)
    private val rotation = (facts[CameraCharacteristics.SENSOR_ORIENTATION]!! - turned).mod(360)
    private val size =
        facts[CameraCharacteristics.SCALER_STREAM_CONFIGURATION_MAP]!!
            .getOutputSizes(ImageFormat.JPEG)
            .minBy { abs(it.width - 960) + abs(it.height - 720) }

    val camera: Camera = run {
        val sensor = facts[CameraCharacteristics.SENSOR_INFO_PHYSICAL_SIZE]!!
        val width = if (rotation % 180 == 0) sensor.width else sensor.height
        val focalLength = facts[CameraCharacteristics.LENS_INFO_AVAILABLE_FOCAL_LENGTHS]!!.first()
        Camera(Math.toDegrees(2 * atan(width / 2.0 / focalLength)), mirrored = false)
    }

    fun open(onFrame: (ByteArray) -> Unit): AutoCloseable = Stream(onFrame)

    /** All its work is done on the main thread. */
    private inner class Stream(private val onFrame: (ByteArray) -> Unit) :
        CameraDevice.StateCallback(), AutoCloseable {
        private val reader = ImageReader.newInstance(size.width, size.height, ImageFormat.JPEG, 2)
        private var device: CameraDevice? = null
        private var isOpen = true
        private var sentAt = 0L

        init {
            reader.setOnImageAvailableListener({ read() }, main)
            main.post(::connect)
        }

        override fun close() {
            main.post {
                isOpen = false
                device?.close()
                reader.close()
            }
        }

        override fun onOpened(camera: CameraDevice) {
            device = camera
            if (!isOpen) return camera.close()
            val outputs = listOf(OutputConfiguration(reader.surface))
            val kind = SessionConfiguration.SESSION_REGULAR
            attempt {
                camera.createCaptureSession(
                    SessionConfiguration(kind, outputs, { main.post(it) }, Session())
                )
            }
        }

        override fun onDisconnected(camera: CameraDevice) = retry(camera)

        override fun onError(camera: CameraDevice, error: Int) = retry(camera)

        private fun connect() = attempt { manager.openCamera(id, this, main) }

        private fun attempt(step: () -> Unit) {
            if (!isOpen) return
            runCatching(step).onFailure {
                Log.w("Sidecue", "The camera failed", it)
                retry(device)
            }
        }

        private fun retry(camera: CameraDevice?) {
            camera?.close()
            main.removeCallbacksAndMessages(this)
            main.postDelayed(::connect, this, RETRY_MILLIS)
        }

        private fun read() {
            if (!isOpen) return
            reader.acquireLatestImage()?.use { image ->
                if (SystemClock.uptimeMillis() - sentAt < FRAME_MILLIS) return
                sentAt = SystemClock.uptimeMillis()
                val jpeg = image.planes[0].buffer
                onFrame(ByteArray(jpeg.remaining()).also(jpeg::get))
            }
        }

        private inner class Session : CameraCaptureSession.StateCallback() {
            override fun onConfigured(session: CameraCaptureSession) = attempt {
                val request = session.device.createCaptureRequest(CameraDevice.TEMPLATE_PREVIEW)
                request.addTarget(reader.surface)
                request.set(CaptureRequest.JPEG_ORIENTATION, rotation)
                request.set(CaptureRequest.JPEG_QUALITY, 75.toByte())
                session.setRepeatingRequest(request.build(), null, main)
            }

            override fun onConfigureFailed(session: CameraCaptureSession) = retry(session.device)
        }
    }

    companion object {
        /** Null without such a camera. The device is [turned] this many degrees anticlockwise. */
        fun of(context: Context, turned: Int): Lens? {
            val manager = context.getSystemService(CameraManager::class.java)
            return runCatching {
                    val id =
                        manager.cameraIdList.first {
                            val facts = manager.getCameraCharacteristics(it)
                            facts[CameraCharacteristics.LENS_FACING] ==
                                CameraCharacteristics.LENS_FACING_BACK
                        }
                    Lens(manager, id, turned)
                }
                .getOrNull()
        }
    }
}

package org.sidecue.app

import android.content.Context
import android.graphics.ImageFormat
import android.graphics.Rect
import android.graphics.YuvImage
import android.hardware.camera2.CameraCaptureSession
import android.hardware.camera2.CameraCharacteristics
import android.hardware.camera2.CameraDevice
import android.hardware.camera2.CameraManager
import android.hardware.camera2.params.OutputConfiguration
import android.hardware.camera2.params.SessionConfiguration
import android.media.Image
import android.media.ImageReader
import android.os.Handler
import android.os.HandlerThread
import android.os.SystemClock
import android.util.Log
import java.io.ByteArrayOutputStream
import kotlin.math.abs
import kotlin.math.atan
import org.sidecue.client.Camera

private const val FRAME_MILLIS = 95L
private const val RETRY_MILLIS = 2000L
private const val JPEG_QUALITY = 75
// A JPEG stream stalls the camera after each frame. A YUV one never does.
private const val FORMAT = ImageFormat.YUV_420_888

/** One for the life of the app, so that a camera that opens late can still be closed. */
private val worker by lazy { Handler(HandlerThread("sidecue-camera").apply { start() }.looper) }

/** The camera that faces away from the wearer. A fault in it leaves hearing running. */
internal class Lens
private constructor(private val manager: CameraManager, private val id: String, turned: Int) {
    private val facts = manager.getCameraCharacteristics(id)
    private val rotation = (facts[CameraCharacteristics.SENSOR_ORIENTATION]!! - turned).mod(360)
    private val size =
        facts[CameraCharacteristics.SCALER_STREAM_CONFIGURATION_MAP]!!
            .getOutputSizes(FORMAT)
            .minBy { abs(it.width - 960) + abs(it.height - 720) }

    val camera: Camera = run {
        val sensor = facts[CameraCharacteristics.SENSOR_INFO_PHYSICAL_SIZE]!!
        val width = if (rotation % 180 == 0) sensor.width else sensor.height
        val focalLength = facts[CameraCharacteristics.LENS_INFO_AVAILABLE_FOCAL_LENGTHS]!!.first()
        Camera(Math.toDegrees(2 * atan(width / 2.0 / focalLength)), mirrored = false)
    }

    fun open(onFrame: (ByteArray) -> Unit): AutoCloseable = Stream(onFrame)

    private fun jpegOf(image: Image): ByteArray {
        val planes = image.planes.map { Plane(it.buffer, it.rowStride, it.pixelStride) }
        val jpeg = ByteArrayOutputStream()
        with(upright(planes, image.width, image.height, rotation)) {
            YuvImage(bytes, ImageFormat.NV21, width, height, null)
                .compressToJpeg(Rect(0, 0, width, height), JPEG_QUALITY, jpeg)
        }
        return jpeg.toByteArray()
    }

    /** All its work is done on the worker's thread. */
    private inner class Stream(private val onFrame: (ByteArray) -> Unit) :
        CameraDevice.StateCallback(), AutoCloseable {
        private val reader = ImageReader.newInstance(size.width, size.height, FORMAT, 2)
        private var device: CameraDevice? = null
        private var isOpen = true
        private var sentAt = 0L

        init {
            reader.setOnImageAvailableListener({ read() }, worker)
            worker.post(::connect)
        }

        override fun close() {
            worker.post {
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
                    SessionConfiguration(kind, outputs, { worker.post(it) }, Session())
                )
            }
        }

        override fun onDisconnected(camera: CameraDevice) = retry(camera)

        override fun onError(camera: CameraDevice, error: Int) = retry(camera)

        private fun connect() = attempt { manager.openCamera(id, this, worker) }

        private fun attempt(step: () -> Unit) {
            if (!isOpen) return
            runCatching(step).onFailure {
                Log.w("Sidecue", "The camera failed", it)
                retry(device)
            }
        }

        private fun retry(camera: CameraDevice?) {
            camera?.close()
            worker.removeCallbacksAndMessages(this)
            worker.postDelayed(::connect, this, RETRY_MILLIS)
        }

        private fun read() {
            if (!isOpen) return
            reader.acquireLatestImage()?.use { image ->
                if (SystemClock.uptimeMillis() - sentAt < FRAME_MILLIS) return
                sentAt = SystemClock.uptimeMillis()
                onFrame(jpegOf(image))
            }
        }

        private inner class Session : CameraCaptureSession.StateCallback() {
            override fun onConfigured(session: CameraCaptureSession) = attempt {
                val request = session.device.createCaptureRequest(CameraDevice.TEMPLATE_PREVIEW)
                request.addTarget(reader.surface)
                session.setRepeatingRequest(request.build(), null, worker)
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

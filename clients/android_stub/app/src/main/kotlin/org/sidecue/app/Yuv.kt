package org.sidecue.app

import java.nio.ByteBuffer

/** One plane of a YUV_420_888 image. A camera may pad its rows, and interleave U with V. */
internal class Plane(
    private val bytes: ByteBuffer,
    private val rowStride: Int,
    private val pixelStride: Int,
) {
    fun at(x: Int, y: Int) = bytes[y * rowStride + x * pixelStride]
}

/** A picture as Android's JPEG encoder takes it: all of Y, and then V and U by turns. */
internal class Nv21(val bytes: ByteArray, val width: Int, val height: Int)

/** Packs the Y, U and V [planes], turned clockwise by [degrees], which is a multiple of 90. */
internal fun upright(planes: List<Plane>, width: Int, height: Int, degrees: Int): Nv21 {
    val (across, down) = if (degrees % 180 == 0) width to height else height to width
    val bytes = ByteArray(width * height * 3 / 2)

    fun copy(plane: Plane, shrink: Int, start: Int, step: Int) {
        val (right, bottom) = width / shrink - 1 to height / shrink - 1
        var at = start
        for (y in 0 until down / shrink) {
            for (x in 0 until across / shrink) {
                bytes[at] =
                    when (degrees) {
                        90 -> plane.at(y, bottom - x)
                        180 -> plane.at(right - x, bottom - y)
                        270 -> plane.at(right - y, x)
                        else -> plane.at(x, y)
                    }
                at += step
            }
        }
    }

    val (y, u, v) = planes
    copy(y, shrink = 1, start = 0, step = 1)
    copy(v, shrink = 2, start = width * height, step = 2)
    copy(u, shrink = 2, start = width * height + 1, step = 2)
    return Nv21(bytes, across, down)
}

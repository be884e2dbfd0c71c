package org.sidecue.app

import java.nio.ByteBuffer
import kotlin.test.Test
import kotlin.test.assertEquals

private fun plane(text: String, rowStride: Int, pixelStride: Int) =
    Plane(ByteBuffer.wrap(text.toByteArray()), rowStride, pixelStride)

class YuvTest {
    // Four pixels by two, with padded rows. U is 1 and 2, and V is 8 and 9.
    private val planes = listOf(plane("abcd..efgh", 6, 1), plane("1.2", 6, 2), plane("8.9", 6, 2))

    @Test
    fun `a padded picture is packed upright, however the sensor is turned`() {
        val packed =
            listOf(0, 90, 180, 270).map { degrees ->
                with(upright(planes, 4, 2, degrees)) { "${width}x$height ${String(bytes)}" }
            }
        assertEquals(
            listOf("4x2 abcdefgh8192", "2x4 eafbgchd8192", "4x2 hgfedcba9281", "2x4 dhcgbfae9281"),
            packed,
        )
    }
}

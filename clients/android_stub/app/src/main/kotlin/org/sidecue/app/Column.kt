package org.sidecue.app

import android.content.Context
import android.view.View
import android.widget.Button
import android.widget.LinearLayout
import android.widget.TextView

/** Widgets, one under another. They are made in code, so they need no resource compiler. */
internal open class Column(context: Context) : LinearLayout(context) {
    init {
        orientation = VERTICAL
        val margin = (16 * resources.displayMetrics.density).toInt()
        setPadding(margin, margin, margin, margin)
    }

    protected fun <V : View> add(view: V) = view.also(::addView)

    /** A screen reader speaks each change. */
    protected fun line(size: Float) =
        add(TextView(context)).apply {
            textSize = size
            accessibilityLiveRegion = ACCESSIBILITY_LIVE_REGION_POLITE
        }

    protected fun <V : View> labelled(label: String, field: V): V {
        field.id = generateViewId()
        add(TextView(context)).apply {
            text = label
            labelFor = field.id
        }
        return add(field)
    }

    /** A screen reader would speak the same words again if they were set again. */
    protected fun TextView.change(words: String) {
        if (text.toString() != words) text = words
    }

    protected fun button(label: String, onPress: () -> Unit) =
        add(Button(context)).apply {
            text = label
            isAllCaps = false
            setOnClickListener { onPress() }
        }
}

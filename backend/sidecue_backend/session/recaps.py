"""The answer to "what did I miss?"."""

from sidecue_accessibility import wording
from sidecue_accessibility.recap import LastLines, LastWords
from sidecue_backend.session.choices import Choices
from sidecue_bridge.protocol import Recap, RecapLine


def recap(last_words: LastWords, last_lines: LastLines, choices: Choices, now: float) -> Recap:
    players, screen = choices.players, choices.screen
    remark, ignored = last_words.recall(now), choices.settings.ignored
    if remark and remark.speaker in ignored:  # a voice is ignored only after it has been heard
        remark = None
    text = wording.recap(players.of(remark.speaker), remark.words) if remark else wording.NO_RECAP
    lines = [
        RecapLine(
            speaker=line.speaker,
            words=line.words,
            age=round(age := max(0.0, now - line.end), 1),
            unanswered=is_unanswered,
            text=wording.line(players.of(line.speaker), line.words, age, is_unanswered),
        )
        for line, is_unanswered in last_lines.recall(now)
        if line.speaker not in ignored
    ]
    return Recap(
        text=text,
        pages=screen.pages(text) if screen else [],
        lines=lines,
        line_pages=[page for line in lines for page in screen.pages(line.text)] if screen else [],
        **vars(remark) if remark else {},
    )

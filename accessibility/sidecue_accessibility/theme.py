"""Colours. Each has a contrast of 4.5:1 or more on the background, and none stands alone."""

from sidecue_accessibility.settings import Contrast, Frozen, Palette, WearerSettings

BACKGROUND = "#000000"  # on glasses, black is clear
TEXT: dict[Contrast, str] = {"soft": "#a8a8a8", "normal": "#e0e0e0", "high": "#ffffff"}
# For Player0 to Player5. Later players take the text's colour.
PALETTES: dict[Palette, tuple[str, ...]] = {
    # The hues that the referent model sees, made light enough to read.
    "standard": ("#ff7070", "#7aa2ff", "#4cc76e", "#f0d848", "#c98af0", "#ffa040"),
    # From Okabe and Ito's Color Universal Design palette.
    "colour_blind": ("#d55e00", "#56b4e9", "#009e73", "#f0e442", "#cc79a7", "#e69f00"),
    "plain": (),
}


class Theme(Frozen):
    """The colours that the wearer's settings give. A player who is not listed takes `text`."""

    text: str
    background: str
    players: dict[str, str]

    @classmethod
    def of(cls, settings: WearerSettings) -> "Theme":
        players = {f"Player{n}": colour for n, colour in enumerate(PALETTES[settings.palette])}
        return cls(text=TEXT[settings.contrast], background=BACKGROUND, players=players)

    def colour(self, player: str | None) -> str:
        return self.players.get(player or "", self.text)

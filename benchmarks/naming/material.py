"""What is said, and by whom. All of it is model-written, the pronunciations included.

The names, sentences, voices and noise that the figures use are not fitted on.
"""

# ruff: noqa: RUF001
import csv
from pathlib import Path

FITTING_VOICES = ["en_US-ljspeech-medium", "en_US-john-medium"]
FITTING_NOISES = ["office", "supermarket"]
# Piper says these as espeak reads them.
FITTING_NAMES = """Amara Henry Lin Pavel Carlos Samira Liam Keiko Declan Nadia Kofi Holly Arjun
Lucia Ezra Megan Rafael Astrid Hassan Molly Viktor Imani Adam Alan Amy Anna Anne Anthony Barbara
Beth Brian Carl Carol Chris Claire Craig Dan Dave Dean Diane Donna Doug Ed Elizabeth Ella Emily Emma
Eric Eve Fred Gail Gary Greg Hannah Harry Helen Ian Isabella Jake James Jane Jason Jean Jeff Jenny
Jessica Jill Joe Josh Julia Karen Keith Ken Kevin Kim Kyle Laura Lee Leo Liz Louise Luke Maria
Martin Matt Meg Mia Michael Natalie Neil Nick Noah Olivia Owen Paul Pete Phil Rachel Rebecca Ron
Ross Ruth Ryan Sally Sarah Scott Sean Simon Sophie Steve Ted Tess Tony Vanessa Zach Zoe Aditi Akira
Ali Amir Ananya Bao Bilal Camila Chen Dmitri Elif Emeka Farah Femi Giulia Hana Hiroshi Ingrid Ivan
Jamal Jin Kai Kenji Lars Leila Ling Malik Marta Mateo Mei Naveen Nia Olga Pablo Pooja Rahul Ravi
Reza Sanjay Sipho Soren Tariq Thandi Tomasz Uma Wanjiru Yara Yusuf Zainab Zoltan""".split()
# Names that are also words, each with that word in a sentence.
ALSO_WORDS = {
    "Bill": ["Can we have the bill?", "Bill me for it later."],
    "Rose": ["The price rose again.", "She gave him a rose."],
    "Pat": ["Give the dog a pat.", "Pat it dry first."],
    "Hope": ["Hope you feel better.", "There is still hope."],
    "Sue": ["They are going to sue.", "You could sue them, you know."],
    "Ray": ["There was a ray of sun.", "It was only an X-ray."],
    "Dawn": ["We left at dawn.", "Dawn is at six tomorrow."],
    "Joy": ["It was a real joy.", "Any joy with the printer?"],
    "Frank": ["To be frank, I hated it.", "Can I be frank?"],
    "Penny": ["It didn't cost a penny.", "I found a penny there."],
    "May": ["May I sit here?", "It may rain later."],
    "Rob": ["They tried to rob a bank.", "Who would rob us?"],
    "Chip": ["Do you want a chip?", "We can all chip in."],
    "Drew": ["She drew a map.", "We drew, two all."],
    "Rich": ["This cake is so rich.", "Rich people never queue."],
    "Hugh": ["You coming?", "And you?"],
}
# Names that the speakers in `speechocean` say.
REAL_NAMES = """Mary Mandy Lilly Jack Mike Tina David Tim Peter Layla Jim Lynda Jayme Dora Billy Tom
Teddy Sandy Lucy Lisa Kate Mark Bob Andy Alisa Alice""".split()
FITTING_SENTENCES = [
    "{}, is this yours?",
    "Are you hungry, {}?",
    "I saw {} at the station.",
    "Hi {}, how was it?",
    "{} said it would rain.",
    "Good night, {}.",
    "Have you seen {}?",
    "So {}, what now?",
    "{}, hold this a second.",
    "Sorry {}, I missed that.",
    "That is {}'s coat.",
    "Where did you park {}?",
    "Tell {} to hurry up.",
]
FITTING_TALK = [FITTING_SENTENCES[i] for i in (2, 4, 6, 10, 12)]  # the others are calls
LONE_WORDS = """Yeah. Okay. Right. No. Sure. What? Really? Sorry? Hello. Hey! Thanks. Maybe. Well.
So. Oh. Wow. Gosh. Nice. Cool. Good. Fine. Why? Who? Me? Here. Wait. Look. Listen. Anyway. Exactly.
Same. Again? Ready? Done. Please. Bye. Lovely. Damn. Man. And? Then? Later. Never. Hmm. Yep.
Nah.""".split()

VOICES = """af_bella am_liam bf_emma bm_daniel af_nova am_michael af_sky am_santa af_sarah
am_puck""".split()
NOISE = "restaurant"
# Each as its owner might write it, and as an English speaker who knows them would say it.
NAMES = dict(
    pair.split("=")
    for pair in """Ben=bˈɛn Grace=ɡɹˈeɪs Will=wˈɪl Chloe=klˈoʊi George=dʒˈɔːɹdʒ Katherine=kˈæθɹɪn
    Oliver=ˈɑːlɪvɚ Amelia=əmˈiːliə Niamh=nˈiːv Saoirse=sˈɪɹʃə Cian=kˈiːən Rhys=ɹˈiːs José=hoʊzˈeɪ
    Ximena=hɪmˈɛnə Alejandro=ˌɑːleɪhˈɑːndɹoʊ João=ʒwˈaʊ Thiago=tiˈɑːɡoʊ François=fɹɑːnswˈɑː
    Amélie=ˈɑːməli Giovanni=dʒoʊvˈɑːni Chiara=kiˈɑːɹə Jürgen=jˈɜːɡən Björn=bjˈɔːɹn Freya=fɹˈeɪə
    Agnieszka=ɑːɡnjˈɛʃkə Łukasz=wˈuːkɑːʃ Наташа=nətˈɑːʃə Сергей=sɛɹɡˈeɪ Νίκος=nˈiːkoʊs
    Mehmet=mɛmˈɛt Zeynep=zeɪnˈɛp Fatima=fˈɑːtɪmə Omar=ˈoʊmɑːɹ Khalid=kˈɑːlɪd Noam=nˈoʊəm
    Priya=pɹˈiːə Siddharth=sɪdˈɑːɹt दीपक=dˈiːpək Lakshmi=lˈʌkʃmi Wei=wˈeɪ Xiaoming=ʃaʊmˈɪŋ
    Qing=tʃˈɪŋ ゆき=jˈuːki Haruto=hɑːɹˈuːtoʊ Min-jun=mɪndʒˈuːn 지우=dʒˈiːuː Thanh=tˈɑːn
    Chinedu=tʃɪnˈeɪduː Kwame=kwˈɑːmeɪ Leilani=leɪlˈɑːni""".split()
)
LISTENERS = list(NAMES)[::2]  # who wear the glasses through other people's speech
CALLS = [
    "{}, did you bring it?",
    "When does your train leave, {}?",
    "Hey {}, smell this.",
    "Pass the water, {}.",
    "{}, your turn.",
    "What about you, {}?",
    "Okay {}, are you in?",
    "{}, when you have a minute, could you help me carry these boxes out to the car?",
    "I need the ladder, {}.",
]
TALK = [
    "I met {} last week.",
    "{} went home early.",
    "Did anyone ask {}?",
    "We saved a slice for {}.",
    "I think {} has it.",
    "Where does {} work?",
    "Do you know {}?",
]


def real_speech(data: Path, fitting: bool) -> list[tuple[Path, str]]:
    """Each clip with its words, where they are known. A fifth of the speakers are fitted on."""
    folder = data / "voices" / "speechocean"
    with open(folder / "clips.csv", encoding="utf-8") as table:
        clips = [
            (row["speaker"], folder / row["file"], row["text"]) for row in csv.DictReader(table)
        ]
    clips += [(f"reader {f.stem}", f, "") for f in sorted(data.glob("voices/librispeech/*.opus"))]
    chosen = set(sorted({speaker for speaker, _, _ in clips})[::5])
    return [(file, text) for speaker, file, text in clips if (speaker in chosen) == fitting]

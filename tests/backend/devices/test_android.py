"""No Android build runs here, so these check what one would find."""

import re
from pathlib import Path
from xml.etree import ElementTree

from sidecue_accessibility import wording

ROOT = Path(__file__).parents[3] / "clients/android_stub"
ANDROID = "{http://schemas.android.com/apk/res/android}"
MANIFEST = ElementTree.parse(ROOT / "app/src/main/AndroidManifest.xml")


def test_the_manifest_names_each_activity_and_service():
    sources = "".join(path.read_text() for path in ROOT.glob("app/src/main/kotlin/**/*.kt"))
    for tag in ("activity", "service"):
        classes = re.findall(rf"^class (\w+) : {tag.title()}\(\)", sources, re.MULTILINE)
        declared = [part.get(f"{ANDROID}name") for part in MANIFEST.iter(tag)]
        assert declared == [f"org.sidecue.app.{name}" for name in classes] != []


def test_each_kind_of_foreground_service_has_its_permission():
    allowed = {part.get(f"{ANDROID}name") for part in MANIFEST.iter("uses-permission")}
    kinds = MANIFEST.find(".//service").get(f"{ANDROID}foregroundServiceType").split("|")
    assert "microphone" in kinds
    assert {f"android.permission.FOREGROUND_SERVICE_{kind.upper()}" for kind in kinds} <= allowed


def test_kotlin_tells_the_wearer_what_python_does():
    source = (ROOT / "client/src/main/kotlin/org/sidecue/client/Wording.kt").read_text()
    texts = re.findall(r'"(.+)"', re.sub(r'" \+\s+"|"\w+" ->', "", source))
    shared = wording.OWN_VOICE, wording.NO_LINES, wording.WITHOUT_VIDEO
    assert {*shared, *wording.VOICE_STATES.values(), wording.unpronounceable("$name")} <= {*texts}


def test_gradle_has_the_versions_that_maven_tested():
    maven = dict(re.findall(r"<(\w+)\.version>([\d.]+)<", (ROOT / "pom.xml").read_text()))
    gradle = "".join(path.read_text() for path in ROOT.glob("**/build.gradle.kts"))
    patterns = {
        "kotlin": r'kotlin\(".+"\) version "([\d.]+)"',
        "okhttp": r"okhttp3:\w+:([\d.]+)",
        "serialization": r"serialization-json:([\d.]+)",
    }
    for name, pattern in patterns.items():
        assert set(re.findall(pattern, gradle)) == {maven[name]}

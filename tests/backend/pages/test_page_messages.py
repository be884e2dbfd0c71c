"""The page against a scripted server, which speaks the examples that every client shares."""

import json

import pytest
from playwright.sync_api import expect
from scripted import EXAMPLES, SERVER, last_sent, say, start

from sidecue_accessibility.settings import PRESETS, Wearer, WearerSettings
from sidecue_bridge.protocol import parse_client_message

# The client alone, on a clock that the test moves.
CLIENT = """async (examples) => {
  const { Client } = await import("/static/client/index.js");
  const { ready, status } = examples;
  let [time, tick] = [100, null];
  window.setInterval = (job) => (tick = job);
  const got = [];
  const keep = (message) => got.push(message.id ?? message.code);
  const on = { cue: keep, refused: keep };
  const client = new Client({ clock: () => time, hello: () => ({ token: "t", rate: 8000 }), on });
  const listen = async (seconds, sample = 1, isAnswered = true) => {
    for (let step = 0; step < seconds * 8; step++) {
      const pcm = new Int16Array(1000).fill(sample).buffer;
      client.sendAudio({ time, end: (time += 1 / 8), pcm });
      if (isAnswered) socket.say({ ...status, heard_until: client.now() });
      tick();
      await null;
    }
    return client.state;
  };
  const times = () => socket.sent.filter((data) => data.buffer)
    .map((data) => new DataView(data.buffer).getFloat64(1));
  const types = () => socket.sent.filter((data) => !data.buffer)
    .map((text) => JSON.parse(text).type);
  await null;
  socket.say(ready);
  STEPS
}"""


@pytest.fixture(scope="module")
def browser(browser_in_a_room):
    return browser_in_a_room


@pytest.fixture
def run_client(open_page):
    return lambda steps: open_page().evaluate(CLIENT.replace("STEPS", steps), SERVER)


def test_the_page_writes_every_example(open_page):
    written = open_page().evaluate(
        """async ({ client: c, media }) => {
          const p = await import("/static/client/protocol.js");
          const hello = ({ type, audio, ...rest }) => p.hello({ ...rest, rate: audio.rate });
          const bytes = (hex) => Uint8Array.from(hex.match(/../g), (pair) => parseInt(pair, 16));
          const pack = (kind, { time, payload_hex }) =>
            [...p.media(kind, time, bytes(payload_hex).buffer)];
          return JSON.parse(JSON.stringify({
            hello_voice: hello(c.hello_voice), forget_voice: p.forgetVoice(),
            enrol_sentence: p.enrol(2, 12, c.enrol_sentence.sentence),
            teach_name: p.teachName("Caoimhe", 13, 18), bookmark_missed: p.missed(15.5),
            correct_speaker: p.correctSpeaker("t7", true), ignore_player: p.ignorePlayer("Player3"),
            ignore_person: p.ignorePlayer("p3-0", false),
            merge_players: p.mergePlayers("Player4", "Player2"),
            hello: hello(c.hello), hello_full: hello(c.hello_full),
            hello_resume: hello(c.hello_resume), enrol: p.enrol(2, 7),
            configure: p.configure({ wearer: c.configure.wearer }), pause: p.pause(20.5),
            continue: p.goOn(41.5), shown: p.shown("c1"), dismiss: p.dismiss("c1"),
            verdict: p.verdict("c1", true), bookmark: p.bookmark(15.5),
            name_player: p.namePlayer("Player2", "Ana"),
            name_player_clear: p.namePlayer("Player2", null), ask_recap: p.askRecap(),
            keep_words: p.keepWords(true, true), end: p.end(),
            audio: pack(p.AUDIO, media.audio), jpeg: pack(p.JPEG, media.jpeg),
          }));
        }""",
        EXAMPLES,
    )
    media = {name: [*bytes.fromhex(m["message_hex"])] for name, m in EXAMPLES["media"].items()}
    assert written == EXAMPLES["client"] | media


def test_the_page_reads_every_example(open_page, audit):
    page = open_page()
    start(page)
    page.get_by_role("heading", name="Who is who").click()
    for name in ("turn", "turn_about", "people", "forecast", "prompt", "suggestion", "cue"):
        say(page, name)
    expect(page.locator("#cue p")).to_have_text(["Player2 asked you a question", "← left"])
    say(page, "turn", text="")
    expect(page.locator("#players li")).to_contain_text(["Last said: What do you think?"])
    assert last_sent(page, "shown") == EXAMPLES["client"]["shown"]
    for title in ("Cue settings", "Words and privacy"):
        page.get_by_role("heading", name=title).click()
    page.evaluate("scrollTo(0, 0)")
    audit(page, "listen-cue")

    page.get_by_role("button", name="Use this name").click()
    assert last_sent(page, "name_player") == EXAMPLES["client"]["name_player"] | {"player": "p2-0"}
    page.keyboard.press("Escape")
    assert last_sent(page, "dismiss") == EXAMPLES["client"]["dismiss"]
    expect(page.locator("#cue")).to_be_empty()
    say(page, "turn", speaker="Player4")
    say(page, "merge")
    say(page, "settings")
    expect(page.locator("#players input")).to_have_value("Ana")
    for name in ("recap", "recap_nothing"):
        say(page, name)
        expect(page.locator("#lines")).to_have_text(SERVER[name]["text"])
    say(page, "cue_someone", channels=["vibration"])  # a desktop cannot, so it shows the text
    expect(page.locator("#cue")).to_have_text(SERVER["cue_someone"]["text"])
    for name in ("logging", "error"):
        say(page, name)
        expect(page.get_by_text(SERVER[name]["message"])).to_be_visible()

    say(page, "error", code="bad_message", message="configure.wearer.names.0: Too long.")
    expect(page.locator("#problem")).to_contain_text("reload the page")

    page.evaluate("(message) => socket.say(message)", EXAMPLES["future"]["unknown_type"])
    for status, state in [
        (SERVER["status_behind"], "Running behind"),
        (SERVER["status_no_audio"], "No sound"),
        (EXAMPLES["future"]["unknown_field"], "Listening"),
    ]:
        page.evaluate("(status) => { window.repeated = status; }", status)
        expect(page.locator("#state")).to_have_text(state)
    say(page, "error_revoked")
    expect(page.get_by_text("no longer paired")).to_be_visible()


def test_a_cue_is_text_that_fits_a_phone_and_goes_by_itself(open_page):
    page = open_page()
    start(page)
    say(page, "cue_someone", text="<img src=x>")
    expect(page.locator("#cue")).to_have_text("<img src=x>")
    for size in ("normal", "large", "largest"):
        say(page, "settings", wearer=WearerSettings(text_size=size).model_dump())
        say(page, "cue")
        assert page.locator("#cue").evaluate("(box) => box.scrollHeight <= box.clientHeight"), size
    say(page, "cue", seconds=0.2)
    expect(page.locator("#cue")).to_be_empty()


def test_the_whole_cue_is_in_view_on_any_screen_and_over_the_notice(open_page, audit):
    page = open_page()
    start(page)
    say(page, "settings", wearer=PRESETS["easy_read"].model_dump())
    page.get_by_role("heading", name="Cue settings").click()
    for is_noticed in (False, True):
        if is_noticed:
            page.get_by_role("button", name="Notice").click()
        for width, height in [(390, 844), (320, 480), (844, 390), (667, 320), (932, 430)]:
            page.set_viewport_size({"width": width, "height": height})
            page.evaluate("scrollTo(0, 1e4)")
            say(page, "cue", text="Grandmother Alexandra asked you a question")
            for line in page.locator("#cue p").all():
                expect(line).to_be_in_viewport(ratio=1)
    assert last_sent(page, "shown")["cue"] == "c1"
    expect(page.get_by_role("dialog")).to_contain_text("Alexandra asked you")
    audit(page, "listen-notice")
    page.get_by_role("button", name="Close").click()
    say(page, "merge", **{"from": "Player2", "into": "Player0"})
    expect(page.locator("#stage #cue")).to_have_text("That was your own voice")


def test_neither_a_recap_nor_a_pause_hides_trouble(open_page):
    page = open_page()
    start(page)
    say(page, "recap")
    page.evaluate("(status) => { repeated = status; }", SERVER["status_behind"])
    expect(page.locator("#cue")).to_contain_text("Turn the camera off")
    say(page, "recap")
    page.evaluate("repeated = null")
    expect(page.locator("#cue")).to_contain_text("keeps trying to connect")
    page.get_by_role("button", name="Pause").click()
    expect(page.locator("#cue")).to_contain_text("You have paused, and the link is lost")
    expect(page.locator("#state")).to_have_text("Not connected")


def test_a_bookmark_that_goes_down_with_its_session_is_said_to_be_lost(open_page):
    page = open_page()
    start(page)
    page.evaluate("repeated = null")
    expect(page.locator("#state")).to_have_text("Not connected")
    page.get_by_role("button", name="Bookmark").click()
    say(page, "ready", session="after a restart")
    expect(page.locator("#unsaved")).to_contain_text("Your last bookmark could not be saved")
    expect(page.locator("#done")).to_be_hidden()


def test_settings_changed_in_two_tabs_are_all_kept(open_page):
    page = open_page()
    start(page)
    (other := page.context.new_page()).goto(page.url)
    for tab in (page, other):
        tab.get_by_role("heading", name="Cue settings").click()
    other.get_by_label("Text size").select_option("large")
    other.get_by_label("Text: You may be next").check()
    expect(page.get_by_label("Text: You may be next")).to_be_checked()
    assert last_sent(page, "configure")["wearer"]["cues"]["next"] == ["text"]
    say(page, "settings")  # from before the server had those
    page.get_by_label("Contrast").select_option("high")
    other.reload()
    for label, value in [("Text size", "large"), ("Contrast", "high")]:
        expect(other.get_by_label(label)).to_have_value(value)


def test_a_phone_vibrates_for_a_cue_once_that_is_felt_and_otherwise_for_trouble(open_page, audit):
    page = open_page(is_mobile=True, has_touch=True)
    page.get_by_role("heading", name="Cue settings").click()
    page.get_by_role("button", name="Vibration").click()
    page.get_by_role("button", name="Start listening").click()
    page.wait_for_function("() => window.socket?.sent.length")
    say(page, "ready", wearer=PRESETS["vibration"].model_dump())
    page.evaluate("(status) => { window.repeated = status; }", SERVER["status"])
    expect(page.get_by_text("Did you feel a vibration")).to_be_visible()
    assert page.evaluate("signals")[0] == 1
    audit(page, "listen-test-signal")
    page.get_by_role("button", name="No, I did not").click()
    expect(page.get_by_text("silent mode does not vibrate")).to_be_visible()
    say(page, "cue", channels=["vibration"])
    expect(page.locator("#cue")).to_contain_text(SERVER["cue"]["text"])
    page.get_by_role("button", name="Test again").click()
    page.get_by_role("button", name="Yes, I did").click()
    say(page, "cue_someone")
    assert page.evaluate("signals")[-2:] == [1, "tone"]
    expect(page.locator("#cue")).to_be_empty()
    assert last_sent(page, "shown")["cue"] == "c2"
    page.evaluate("signals = []; repeated = null")
    expect(page.locator("#state")).to_have_text("Not connected")
    page.wait_for_function("() => signals.includes(5)")


def test_settings_reach_the_server_and_the_next_hello(open_page):
    page = open_page()
    page.get_by_label("What people call you").fill(" Sam,  Sammy\t；, Zoë, Sam, ")  # noqa: RUF001
    page.get_by_role("heading", name="Cue settings").click()
    page.get_by_label("Colours").select_option("colour_blind")
    expected = WearerSettings(names=["Sam", "Sammy", "Zoë"], palette="colour_blind")
    for name in PRESETS:
        button = page.get_by_role("button", name=name.replace("_", " "))
        button.click()
        expect(button).to_have_attribute("aria-pressed", "true")
        kept = page.evaluate("JSON.parse(localStorage['sidecue.settings'])")
        assert WearerSettings(**kept) == (expected := expected.changed(Wearer(preset=name)))
    page.get_by_label("Tone: You may be next").check()
    page.get_by_label("Seconds shown").fill("31")
    page.get_by_label("Text size").select_option("largest")

    page.reload()
    start(page)
    changes = Wearer(cues={"next": ["text", "tone"]}, text_size="largest")
    hello = parse_client_message(json.dumps(last_sent(page, "hello")))
    assert WearerSettings().changed(hello.wearer) == expected.changed(changes)
    page.get_by_role("heading", name="Cue settings").click()
    page.get_by_label("Sensitivity").select_option("5")
    assert last_sent(page, "configure")["wearer"] == {"sensitivity": 5}


def test_zeros_and_a_silent_server_are_told_within_three_seconds(run_client):
    assert run_client(
        """const states = [await listen(1), await listen(2.5, 0), await listen(1)];
        return [...states, await listen(2.75, 1, false)];"""
    ) == ["listening", "no_audio", "listening", "disconnected"]


def test_a_resume_sends_what_was_lost_and_shows_no_old_cue(run_client):
    resume, types, times, got = run_client(
        """await listen(10);
        const dead = socket;
        client.send({ type: "bookmark" });
        client.send({ type: "ask_recap" });
        await listen(5, 1, false);
        socket.say({ ...ready, heard_until: 10 });
        socket.say({ ...examples.cue, id: "old", expires_at: 14.9 });
        socket.say({ ...examples.cue, id: "fresh", expires_at: 15.1 });
        return [socket !== dead && sent.findLast((m) => m.token).resume, types(), times(), got];"""
    )
    assert (resume, types, got) == ("example-key", ["hello", "bookmark"], ["fresh"])
    assert times == [12 + step / 8 for step in range(24)]


def test_a_resume_repeats_no_request_that_was_answered(run_client):
    assert run_client(
        """client.send({ type: "merge_players" });
        client.send({ type: "ignore_player" });
        socket.say({ ...examples.outcome, request: "merge_players" });
        await listen(5, 1, false);
        socket.say(ready);
        return types();"""
    ) == ["hello", "ignore_player"]


def test_a_resume_gives_the_last_number_and_a_new_session_starts_again(run_client):
    assert run_client(
        """socket.say({ ...examples.merge, seq: 6 });
        socket.say({ type: "novelty", seq: 7 });
        await listen(1);
        await listen(5, 1, false);
        socket.say({ type: "error", code: "no_session", fatal: true });
        await listen(1, 1, false);
        return sent.filter((m) => m.token).map((m) => m.last_seq);"""
    ) == [0, 7, 0]


def test_a_new_session_keeps_the_pause_and_forgets_the_consent(run_client):
    assert run_client(
        """await listen(10);
        client.send({ type: "keep_words", keep: true, consent: true });
        client.setPaused(true);
        socket.say({ type: "error", code: "no_session", fatal: true });
        await listen(1, 1, false);
        socket.say(ready);
        await listen(1);
        return ["resume" in sent.findLast((m) => m.token), types(), times(), client.now()];"""
    ) == [False, ["hello", "pause"], [], 1]


def test_a_slow_link_holds_three_seconds_of_sound_and_no_frames(run_client):
    assert run_client(
        """await listen(1);
        const before = client.takesFrame;
        Object.assign(socket, { bufferedAmount: 1e6, sent: [] });
        const during = [await listen(60), client.takesFrame];
        socket.bufferedAmount = 0;
        await listen(1 / 8);
        return [before, ...during, times().length];"""
    ) == [True, "behind", False, 24]

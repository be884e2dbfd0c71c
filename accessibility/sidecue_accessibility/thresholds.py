"""Every number that decides whether a cue is given."""

# How sure Sidecue must be. Raising one gives fewer wrong cues, and misses more right ones.
# Chosen on the training meetings, as annotated and as re-enacted by `tools/render_scenes.sh tune`.
QUESTION = 0.35
NAME = 0.6  # for any turn with the wearer's name in it, which may be talk about them
STATEMENT = 0.75  # nobody waits for a reply, and from 0.6 to here only half are for the wearer
MENTIONED = 0.6
GROUP = 0.7
NEXT = 0.6
# By the wearer's sensitivity: what the odds that a threshold asks for are multiplied by.
SENSITIVITY_ODDS = {1: 4.0, 2: 2.0, 3: 1.0, 4: 0.5, 5: 0.25}

RECAP = 0.5  # the wearer asked, so "more likely than not" is enough
NAME_SUGGESTION = 0.6

FEWEST_WORDS = 4  # in a statement; shorter ones are mostly fragments, or a misheard "mm-hmm"
CUE_LIFETIME_SECONDS = 3.0  # from the end of the speech

# No second cue within these times. Raising one is calmer, and hides more follow-up questions.
ANY_SPEAKER_SECONDS = 2.0  # so that the first can be read
SAME_SPEAKER_SECONDS = 8.0
UNSURE_SPEAKER_SECONDS = 4.0  # where one of the two is "Someone", and so may be the other
EXCHANGE_SECONDS = 6.0  # once the wearer has replied, the lull that ends their exchange
LONGEST_EXCHANGE_SECONDS = 20.0  # after this a question is news again, even from the same person
SAME_KIND_SECONDS = 20.0  # for mentioned, group and next


def at_sensitivity(threshold: float, sensitivity: int) -> float:
    weighted = threshold * SENSITIVITY_ODDS[sensitivity]
    return weighted / (weighted + (1 - threshold))

"""Every number that decides whether a cue is given."""

# How sure Sidecue must be. Raising one gives fewer wrong cues, and misses more right ones.
# `benchmarks/cues.py` prints what raising or lowering the first four does.
WAITING = 0.58  # for a turn that surely waits for something from the wearer,
TELLING = 0.8  # and for one that surely does not
# The same two for speech that is under way. It will be weighed again, so only time is lost.
WAITING_UNDER_WAY, UNDER_WAY = 0.7, 0.85
# For callers that give the policy the referent model's answer, without the cue model's.
QUESTION, NAME, STATEMENT = 0.35, 0.6, 0.75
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
SAME_SPEAKER_SECONDS = 8.0  # it does not hold for a question that the wearer has left unanswered
UNSURE_SPEAKER_SECONDS = 4.0  # where one of the two is "Someone", and so may be the other
EXCHANGE_SECONDS = 6.0  # once the wearer has replied, the lull that ends their exchange
SAME_KIND_SECONDS = 20.0  # for mentioned, group and next

RUNS_ON_SECONDS = 0.9  # one speaker's turns this close together are one remark, and get one cue
# A question that has this share of a cued one's words, this soon after it, asks it again.
ASKED_AGAIN_SHARE, ASKED_AGAIN_SECONDS = 0.5, 20.0


def at_sensitivity(threshold: float, sensitivity: int) -> float:
    return with_odds_times(threshold, SENSITIVITY_ODDS[sensitivity])


def with_odds_times(threshold: float, factor: float) -> float:
    weighted = threshold * factor
    return weighted / (weighted + (1 - threshold))

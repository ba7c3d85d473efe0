"""The wording that shows how a turn ended. Each pattern is searched for in one lower-case sentence."""

import re


def _any_of(*patterns: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{'|'.join(patterns)})(?!\w)")


_I = r"(?:i|we)(?:'m|'ve|'re| am| have| was| were| are)?(?: (?:still|just|really|simply|also|currently))?"
_OPENS = r"(?:^|(?<=[,;:—–-] )|(?<=\bso )|(?<=\bplease )|(?<=\bjust ))"
_CARRY_ON = r"(?:proceed|continue|go (?:on|ahead|(?:any )?further)|move (?:on|forward)|finish|complete)"
_YOUR_WORD = r"(?:approval|confirmation|go-ahead|decision|input|answers?|reply|response|sign-off|guidance|ok)"
_CANNOT = (
    r"(?:can't|cannot|can not|couldn't|could not|unable to|not able to|failed to"
    r"|(?:wasn't|weren't|haven't been|not been|won't be) able to|(?:didn't|did not|haven't|not) managed? to)"
)

# Closing questions and offers that the work does not wait on.
COURTESY = _any_of(
    r"(?:any|some)thing (?:else|more|further)|what else|any (?:other|more|further) \w+|any questions",
    r"makes? sense|(?:does|did) (?:that|this) (?:help|cover|answer|clear|clarify)|hope (?:that|this)",
    r"(?:how|what) (?:can|may) i (?:help|assist|do for)|(?:like|want) to work on|what you think",
    r"(?:want|like) (?:me to|a|an) .{0,200}(?:too|as well|also|while i'm at it)",
    r"(?:me to|should i|shall i) also",
    r"me to (?:explain|elaborate|walk you|go into more)|(?:right|huh|isn't it)\?$",
    r"if (?:you (?:have|need|run|hit|see|notice|spot|encounter)|anything|something|there)",
)
# A question with one of these is put to the person, wherever it stands.
ADDRESSED = _any_of(
    r"(?:do|did|would|could|can|will|are|have) you|you(?:'d)? (?:want|like|prefer|mean)|your",
    r"(?:should|shall|may|can) (?:i|we)|want me|ok(?:ay)? (?:to|if|with)|proceed|go ahead|^which|should",
)
ANSWER = re.compile(
    r"(?:yes|no|nope|not really|because|nothing|none|probably not|short answer|it turns out)\b"
)
# Around a question, these show that its author does not have the answer.
UNSURE = _any_of(
    r"questions?|clarif\w+|need to know|before i|once (?:i|you)|let me know|tell me|options?|depends",
    r"if (?:so|not|yes|it is)|i'll|i will|i'd|i need|i lean|i recommend|i can|not sure|unclear",
    r"i (?:don't|do not|can't|couldn't|didn't want)",
)
REQUEST = _any_of(
    r"(?:let me know|tell me) (?:which|whether|how|what|where|who|your|the|when|once)",
    r"let me know if (?:i should|you(?:'d)? (?:want|like) me to (?:proceed|go ahead|continue)|you approve)",
    r"please (?:confirm|advise|clarify|choose|pick|select|specify|decide|approve|provide|share|send|paste)",
    rf"{_OPENS}(?:(?:pick|choose) (?:one|an option|between|which)|confirm (?:that|whether|and i|before|if))",
    rf"{_OPENS}(?:reply|respond|say|type) (?:with )?\S+ (?:to|and i|or|if|when)",
    rf"(?:wait(?:ing)? (?:for|on)|await(?:ing)?|need|needs|pending|requires?) your (?:\w+ )?{_YOUR_WORD}",
    rf"^(?:waiting (?:for|on)|awaiting|need) (?:an? )?(?:{_YOUR_WORD}|you)",
    r"(?:i|we)(?:'ll| will)? need (?:you to|to know|a decision|clarification)",
    r"(?:i|we)(?:'ll| will)? need more (?:info\w*|details?|context)",
    r"(?<!no )(?:decision|input|confirmation|approval) (?:is )?(?:needed|required)(?=[:.]| from you| before)",
    r"your (?:call|decision|choice)(?=[:.,]|$)|(?:how|which \w+) you(?:'d| would)? (?:want|like|prefer)",
    r"(?:if|once|when) you (?:can )?(?:send|share|paste|give|tell|provide|confirm|decide|approve).{0,200} i",
    r"(?:i'll|i will) (?:wait|hold off|pause)|(?:until|before) (?:i hear|you (?:confirm|decide|approve|say))",
)
REVIEW = _any_of(
    r"(?:ready for|awaiting|waiting (?:for|on)|needs) your review",
    r"please (?:review|take a look|look (?:it |this )?over)",
)
# The agent has stopped, whatever else the reply goes on to say.
STOPPED = _any_of(
    rf"{_I} (?:give up|giving up|given up|stuck|blocked|at a loss|(?:going to |have to )stop|stopping)",
    r"^(?:still )?(?:blocked|stuck)(?=[:.,]| on| by| —| -)",
    r"^(?:giving up|stopping (?:here|now))|^blocker(?=:)",
    r"out of (?:ideas|options|things to try)|exhausted (?:all|every|my|the (?:options|approaches))",
    rf"{_CANNOT} (?:\w+ly )?(?:{_CARRY_ON}|make (?:any |further )*progress)(?! on error)",
    rf"(?:before|so) (?:i|we) can {_CARRY_ON}|(?:i|we)(?:'ll| will)? need .{{1,120}} to {_CARRY_ON}",
    r"(?:needs?|requires?) (?:a )?(?:manual intervention|human|someone)|someone .{0,80}(?:have|needs?) to",
    r"(?:hit|reached|at) an? (?:wall|dead end|impasse|blocker)|nothing (?:more|else) i can",
    r"leaving (?:it|this) (?:for|to) you",
)
# A setback, which counts unless a recovery follows it.
SETBACK = _any_of(
    rf"(?:{_I} |{_OPENS}|(?<=\bbut )){_CANNOT}",
    r"(?:i|we) (?:don't|do not) have (?:\w+ ){0,3}(?:access|permissions?|credentials?|rights|key|token|way)",
    r"(?:i|we) (?:have no|lack) (?:\w+ ){0,2}(?:access|permissions?|credentials?|way)",
    r"(?:i|we) need (?:\S+ ){0,4}(?:access|permissions?|credentials?|key|token|password|help)",
    r"(?:still|keeps?) (?:fail(?:s|ing)?|crash(?:es|ing)?|broken|red|hang(?:s|ing))",
    r"still (?:doesn't|does not|won't) \w+",
    r"(?:remains?|is still) (?:unresolved|unfixed|broken)|(?:error|problem|issue|failure|bug) persists",
    r"none of (?:them|these|those|it|my \w+) (?:worked|helped|fixed)|no luck|without success",
)
# Inability that is good news, or that is in the past.
HARMLESS = _any_of(
    rf"{_CANNOT} (?:find|see|spot|think of) (?:any\w*|a single|other|another|more)|any ?more|no longer",
    r"at first|initially|previously|earlier|originally|as (?:expected|intended)|on purpose|if|when|unless",
)
RECOVERY = _any_of(
    r"(?<!not )(?<!n't )(?<!be )(?:fixed|resolved|solved|worked around|succeeded)|instead|did the trick",
    r"so i (?:used|wrote|switched|added|built|implemented|went|fell|ran|created|made(?! no)|\w+ed it)",
    r"(?:tests?|suite|build|checks?|everything|all \d+) (?:now |is |are |all )*(?:pass(?:es|ed|ing)?|green)",
    r"now (?:works?|pass(?:es)?|runs?|builds?)|(?:works?|working|passes|passing|up) (?:now|again)",
)

"""The wording that shows how a turn ended. Each pattern is searched for in one lower-case sentence."""

import re


def _any_of(*patterns: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{'|'.join(patterns)})(?!\w)")


_ADVERB = r"(?: (?:still|just|really|simply|also|currently|honestly|now))?"
_I = rf"(?:i|we)(?:'m|'ve|'re| am| have| are)?{_ADVERB}"
_NEED = rf"(?:i|we)(?:'ll|'d| will| would)?{_ADVERB} need"
_CLAUSE = r"(?:^|(?<=[,;:—–-] )|(?<=\bso )|(?<=\bjust ))"
_ASKING = r"(?:^|(?<=[,;:—–-] )|(?<=\band )|(?<=\bthen )|(?<=\bjust ))"
_CARRY_ON = (
    r"(?:proceed|continue|carry on|go (?:on|ahead|(?:any )?further)|move (?:on|forward)|finish|resume|start)"
)
_YOUR_WORD = (
    r"(?:approval|confirmation|go-ahead|green light|decision|input|answers?|reply|response|sign-off|ok"
    r"|guidance|direction|instructions|clarification|permission|help|attention)"
)
_ONCE = r"(?:once|after|when|as soon as|the moment)"
_YOU_AGREE = (
    r"(?:you(?:'ve| have)? (?:approve|confirm|decide|agree|answer|say|pick|cho[os]|sign|give)\w*|i hear)"
)
_MEANS = r"(?:access|permissions?|credentials?|rights|key|token|password|secret|way)"
_CANNOT = (
    r"(?:can't|cannot|can not|couldn't|could not|(?:was |were |been )?(?:unable|not able) to|failed to"
    r"|(?:wasn't|weren't|haven't been|not been|won't be|not going to be) able to"
    r"|(?:didn't|did not|haven't|not) managed? to)"
)

# Closing questions and offers that the work does not wait on.
COURTESY = _any_of(
    r"(?:any|some)thing (?:else|more|further)|what else|how else|any questions|^questions\?",
    r"any (?:other|more|further) (?:questions?|changes?|help|tweaks?|adjustments?|tasks?|issues?)",
    r"makes? sense|(?:does|did) (?:that|this) (?:help|cover|answer|clear|clarify)|hope (?:that|this)",
    r"(?:how|what) (?:can|may) i (?:help|assist|do for)|(?:like|want) to work on|what you think",
    r"how (?:it|that|this|the \w+) (?:goes|works|looks)|next task|what(?:'s| .{1,40} to \w+) next",
    r"^(?!.* or ).*(?:want|like) (?:me to|a|an) .*(?:too|as well|also|while i'm at it)",
    r"(?:me to|should i|shall i) also|i can also|me to (?:explain|elaborate|walk you|go into more)",
    r"(?:neat|nice|cool|better|simple|easy), (?:right|huh|isn't it)",
    r"if you (?:have|need|run|hit|see|notice|spot|encounter|(?:want|like) (?:any|more|changes))",
    r"(?:no (?:decision|action|input)|nothing)(?: else| more)?(?: is)? (?:needed|required)",
    r"if (?:anything|something|there|you'd like (?:any|more|changes))",
    r"^if you(?:'d| would)? (?:like|want|prefer|rather)|either (?:\w+ )?(?:is fine|works)",
)
# A question with one of these is put to the person, wherever it stands.
ADDRESSED = _any_of(
    r"(?:do|did|would|could|can|will|are|have) you|you(?:'d)? (?:want|like|prefer|mean)|your",
    r"(?:should|shall|may) (?:i|we)|want me|ok(?:ay)? (?:to|if|with)|proceed|go ahead|^which|^should",
)
# Questions that set up an explanation.
RHETORICAL = re.compile(
    r"(?:(?:so|but|and|now),? )?"
    r"(?:why|how (?:does|did|come)|what (?:was|went|changed|happened|caused|does (?:this|that))|the \w+\?)"
    r"|.*\b(?:wonder(?:ing)?|you asked|your question)\b"
)
ANSWER = _any_of(
    r"^(?:yes|no|nope|not really|because|nothing|none|probably not|short answer|it(?:'s| is|, does)? not)",
    r"^(?:not (?:at|in|for|here|yet|quite|any\w*)|only (?:if|when)|hardly)",
    r"^it (?:is|does|was|did|isn't|doesn't|wasn't|didn't)(?=[.:,;])|turn(?:s|ed) out",
    r"^i (?:checked|searched|looked|measured|tested|verified|confirmed|traced)",
)
# Around a question, these show that its author does not have the answer.
UNSURE = _any_of(
    r"questions?|clarif\w+|need to know|before i|once (?:i|you)|let me know|tell me|options?|depends",
    r"if (?:so|not|yes|it is)|i'll|i will|i'd|i need|i lean|i recommend|i can|not sure|unclear",
    r"i (?:don't|do not|can't|couldn't|didn't want)",
)
REQUEST = _any_of(
    r"(?:let me know|tell me) (?:which|whether|how|what|where|who|your|the|when|once)|just tell me",
    r"let me know if (?:i should|you approve|that's (?:ok|okay|acceptable)|you(?:'d)? prefer .* or)",
    rf"let me know if you(?:'d)? (?:want|like) me to {_CARRY_ON}|^(?:just )?say the word and i",
    rf"(?:and|then) (?:i'll|i will|i can) (?:{_CARRY_ON}|get started|implement|retry|pick (?:it|this) up)",
    r"please (?!let me|note|feel|see|find|be |keep|do|re(?:ach|view|start|load|fresh)|take a|try|test)\w+",
    rf"{_CLAUSE}(?:(?:pick|choose) (?:one|an option|between|which)|confirm (?:that|whether|before|if))",
    rf"{_CLAUSE}(?:reply|respond|say|type) (?:with )?\S+ (?:to|and i|or|if|when)",
    rf"(?:wait\w* (?:for|on)|await\w*|needs?|pending|requires?|i'd like) your (?:\w+ )?{_YOUR_WORD}",
    rf"(?:^|{_I} )(?:waiting (?:for|on)|awaiting|need) (?:an? )?(?:{_YOUR_WORD}|you)",
    rf"{_NEED} (?:you to|to know|an? {_YOUR_WORD}|more (?:info\w*|details?|context))",
    r"(?<!no )(?:decision|input|confirmation|approval) (?:is )?(?:needed|required)(?=:|\.$| from you)",
    r"(?:your (?:call|decision|choice)|up to you)(?!.* but )|(?:sure|know) how you(?:'d)? (?:want|like)",
    r"(?:if|when) you (?:can )?(?:send|share|paste|give|tell|provide|confirm|decide|approve).* i",
    r"(?:once|after|as soon as) (?:you|that's|it's|i (?:have|know|get)).* (?:i|we)(?:'ll| will| can)",
    rf"(?:without|give me) (?:your (?:\w+ )?{_YOUR_WORD}|the go-ahead|the green light)",
    r"(?:i'll|i will) (?:wait|hold off|pause)|(?:until|before) (?:i hear|you (?:confirm|decide|approve|say))",
    rf"(?:won't|will not|not going to) {_CARRY_ON}.* (?:without|until)",
    r"(?:one|open|remaining|a) question(?: remains| for you| first)?(?=:)",
    rf"{_ASKING}(?:(?:send|give|show|point|get) me|"
    r"(?:paste|share|post|attach) .*(?:here|output|logs?|error))",
    rf"{_ASKING}(?:report back|get back to me|ping me (?:when|once|after)|(?:re-?run|restart) me|advise)",
    r"^(?!if |i |we |i'|we')[^.;]* (?:and|then) (?:i|we)(?:'ll| will)|kindly \w+",
    r"(?:decision|question|choice|one) (?:is )?(?:for you|is yours)|over to you|your move|only you can",
    r"(?:hold(?:ing)? off|paus(?:ed|ing)|waiting|standing by|nothing).* until (?:you|i hear)",
    r"(?:won't|will not|need|rather not|haven't|not).* (?:from you|your (?:say-so|blessing|consent|okay))",
    r"(?:i'm|i am) (?:not sure|unsure|unclear) (?:whether|if|which|what) .*you|i'd rather (?:not guess|ask)",
    rf"{_ASKING}(?:tell|ask) me (?:to|once|after)|(?:i'll|we'll|will) .*{_ONCE} {_YOU_AGREE}",
    rf"{_ASKING}(?:ping me\W*$|(?:say|reply|type|tell me|ping me) .*{_ONCE} (?:you|it's|that's))",
    r"^(?!i |we |i'|we')[^.;]* so (?:that )?i can|(?<!no )(?:action|input) (?:required|needed)\W*$",
)
REVIEW = _any_of(
    r"(?:ready for|awaiting|waiting (?:for|on)|needs) your review",
    r"please (?:review|take a look)(?!.*(?:when you get|at your|if anything))",
)
# The agent has stopped, whatever else the reply goes on to say.
STOPPED = _any_of(
    rf"{_I} (?:give up|giving up|given up|abandoning|stuck|blocked|at a loss|stopping)",
    rf"{_I} (?:going|have|had) to (?:stop|give up)|i'll stop|so i(?:'ve| have)? stopped(?=[.,]| here)",
    r"^(?:still )?(?:blocked|stuck)(?=[:.,]| on| by| —| -)",
    r"^(?:giving up|stopping (?:here|now))|^blocker(?=:)",
    r"(?:out of|no (?:other|more|further)) (?:ideas|things to try)|out of options|exhausted (?:all|every|my)",
    rf"(?:^|{_I} |so ){_CANNOT} (?:\w+ly )?(?:{_CARRY_ON}|complete|make (?:any |further )*progress)",
    rf"(?:before|so) (?:i|we) can {_CARRY_ON}|{_NEED} .* to {_CARRY_ON}",
    rf"(?:before (?:continuing|proceeding|going further|i \w+)|to {_CARRY_ON}).* {_NEED}",
    r"you(?:'ll| will)? (?:need to|have to|must) .*(?:for me|\bme\b|yourself|before i|so i can|manually)",
    r"(?:needs?|requires?) (?:a )?(?:manual intervention|human|someone)|someone .*(?:have|needs?) to",
    r"(?:hit|reached|at) an? (?:wall|dead end|impasse|blocker|roadblock)|(?:nothing more|beyond what) i can",
    r"(?:isn't|not) something i can|(?:leaving|handing) (?:it|this) (?:back |over )?(?:for|to) you",
    r"(?:task|this|it) (?:can't|cannot) be (?:done|completed|fixed|finished)",
    r"as far as (?:i|we) (?:can(?! (?:tell|see))|could(?! (?:tell|see))|got)|(?:admit|concede) defeat",
    r"throw(?:ing)? in the towel|end of my rope|wits'? end|(?:has|have|got) (?:me )?(?:beaten|defeated)",
    rf"{_I} (?:paus(?:ed|ing)|stopped|halt(?:ed|ing)) (?:here|there|before|short|at this|work|for now)",
    r"(?:leav(?:e|ing)|left) (?:it|this|that|the \w+) (?:unfinished|unfixed|unsolved|incomplete|undone)",
    r"only (?:an? |the |your )?(?:\w+ )?(?:admin\w*|owner|maintainer|human|person) can",
    r"(?:person|human|someone|somebody) .*(?:should|must) (?:take a )?look|out of my (?:hands|depth|reach)",
    rf"(?:(?:can't|cannot|won't) (?:{_CARRY_ON}|be \w+)|on hold|paused|blocked|(?:has|have) to wait).* "
    r"(?:until|unless) (?:you|some(?:one|body)|an? \w+|the (?:\w+ )?(?:owner|admin\w*|team|maintainer))",
    r"(?:one of them|somebody|(?:an? |the )(?:\w+ )?(?:admin\w*|owner|maintainer|reviewer|human|person))"
    r" (?:will )?(?:has to|have to|needs? to|must)",
    rf"{_MEANS} (?:that |which )?i (?:don't have|do not have|lack)|(?:isn't|not|aren't) mine to",
    rf"no way for me to|for me to {_CARRY_ON}",
    r"hand(?:ing)? (?:this|it) (?:back|over)|i(?:'ve| have)? abandoned",
)
# A setback, which counts unless a recovery follows it.
SETBACK = _any_of(
    rf"(?:{_I} |^(?:sorry, |unfortunately,? |still )?){_CANNOT}|(?:i|tried|looked)\b.* (?:but|and) {_CANNOT}",
    rf"(?:i|we)(?: (?:don't|do not) have| have no| lack|'m missing| am missing) (?:\S+ ){{0,3}}{_MEANS}",
    rf"{_NEED} (?!to |no )\w+|i (?:don't|do not) (?:know|understand|see) (?:how|why|what|a way)",
    r"(?:haven't|have not|didn't|did not|never) (?:\w+ )?(?:solved?|cracked|figured? out|succeed(?:ed)?)",
    r"(?:haven't|have not|didn't|did not) (?:found|find) (?:a (?:fix|way|solution)|the (?:root )?cause)",
    r"dead end|impasse|roadblock|(?:going|round) in circles|stumped|no (?:way|path) (?:forward|around)",
    r"(?:none of|all) (?:the|my|\w+) (?:approaches|attempts|fixes|workarounds)|every attempt",
    r"i(?:'ve| have)? (?:reverted|rolled back|backed out) (?:everything|(?:all )?my changes)",
    r"(?:is|remains) (?:not|un) ?(?:fixed|solved|finished)|not possible (?:from here|without|for me)",
    r"(?:still|keeps?) (?:fail(?:s|ing)?|crash(?:es|ing)?|broken|red|hang(?:s|ing)|tim(?:es|ing) out)",
    r"still (?:doesn't|does not|won't|isn't|not) (?:work|pass|build|compil|start|run|connect)\w*",
    r"(?:remains?|is still) (?:unresolved|unfixed|broken)|(?:error|problem|issue|failure|bug) persists",
    r"(?:nothing|neither|none of \w+(?: \w+)?)(?: i tried)? (?:has )?(?:worked|helped|fixed)",
    r"(?:fix|that|this|it|attempts?) (?:didn't|did not) (?:work|help)|no luck|without success|unsuccessful",
    r"^(?:unfortunately|sadly|alas|i'm afraid|bad news)|to no avail|no (?:\w+ )?(?:progress|closer|fix yet)",
    rf"{_I} not (?:allowed|permitted|authori[sz]ed)|i (?:don't|do not) have (?:another|any other|enough)",
    r"(?:is|it's|are) still (?:there|happening|present|reproducible|wrong|down)|still (?:occurs|happens)",
    r"(?:everything|whatever|anything|every \w+) i (?:try|tried)|(?:i|we)(?:'m| am|'re| are) locked out",
    r"(?:\w+: |(?:work|task|deploy\w*|push|release|merge|this|progress) is (?:still )?)(?:blocked|on hold)",
    r"(?:impossible|nothing (?:more |else )?(?:can|will)|(?:can't|cannot) be \w+).* until",
)
# Inability that is good news, by design, or in the past.
HARMLESS = _any_of(
    rf"{_CANNOT} (?:find|see|spot) (?:any\w*|a single|other|another|more)(?! way to)",
    rf"{_CANNOT} (?:resist|help but|think of a \w+er)|any ?more|no longer|as (?:expected|intended|it should)",
    r"(?:was|were) still|be (?:sure|certain)",
    r"at first|initially|previously|earlier|originally|on purpose|^(?:if|when|unless)|if (?:it|they|you)",
)
RECOVERY = _any_of(
    r"^(?:fixed|resolved|solved)|(?:now|is|are|it's|that's) (?:fixed|resolved|solved)|instead|did the trick",
    r"(?<!n't )(?<!not )(?:fixed|resolved|solved) (?:it|that|this|by)",
    r"worked around|succeeded|turn(?:s|ed) out",
    r"so i (?:used|wrote|switched|added|built|implemented|went|fell|ran|created|made(?! no)|mocked|stubbed)",
    r"(?:tests?|suite|build|checks?|everything|all \d+) (?:now |is |are |all )*(?:pass(?:es|ed|ing)?|green)",
    r"now (?:works?|pass(?:es)?|runs?|builds?)|(?:works?|working|passes|passing|up) (?:now|again)",
)
# Openings that say nothing about the work.
FILLER = re.compile(
    r"\W*(?:(?:perfect|great|excellent|awesome|good|ok(?:ay)?|sure|got it|(?:all )?done|all set|summary)\W*$"
    r"|(?:now )?(?:let me|let's|here's a|here is a) .*summar)"
)

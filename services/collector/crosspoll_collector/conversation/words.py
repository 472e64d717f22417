"""The English that stands in for a grammar."""


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


def _with_endings(text: str) -> frozenset[str]:
    """Each word with its -s form. The few that are no words do no harm."""
    words = text.split()
    plurals = [form for word in words for form in (word + "s", word + "es")]
    return frozenset(words + plurals + [word[:-1] + "ies" for word in words if word[-1] == "y"])


DEFINITE = _words("the my our your his her their its this these those")
DETERMINERS = DEFINITE | _words("a an")
BEFORE_A_VERB = _words(
    """to i we you he she they please can could will would should must might let's i'll we'll
    don't didn't can't won't and then also just me"""
)
BEFORE_A_PLACE = _words("at in into near inside outside via")
PLACES = _words("room floor building gate terminal")
BEFORE_A_SUBJECT = _words(
    """about regarding concerning re discuss discusses discussed discussing review reviewed
    reviewing"""
)
BEFORE_OVER = _words("go goes going went gone talk talked walk walked run ran look looked")

MONTHS = _words(
    "january february march april may june july august september october november december"
)
_TIMES = MONTHS | _with_endings(
    """monday tuesday wednesday thursday friday saturday sunday mon tue wed thu fri today tomorrow
    yesterday tonight morning afternoon evening night noon midnight week weekend month year day
    hour minute min second sec moment time am pm eod asap o'clock"""
)
_GRAMMAR = _words(
    """i me mine we us you yours he him she it they them that there here who whom whose what which
    when where why how whether if unless because since until till while although though so but
    and or nor not no yes yet as than then of on off to from for with without by over under up
    down out through between among across against along around before after during behind above
    below per within upon toward towards plus vs is are was were be been being have has had
    having do does did doing done can cannot could will would shall should may might must some
    any all both each every either neither none few many much more most less least other others
    another such same own several enough one ones two three four five six seven eight nine ten
    first last next something anything nothing everything someone anyone everyone nobody somebody
    anybody everybody myself yourself itself else also just only even still already again ever
    never always often sometimes soon later earlier now ago once twice very too quite rather
    almost maybe perhaps instead anyway however otherwise together away back ahead etc im ive
    dont cant wont didnt doesnt isnt thats whats lets gonna wanna u ur pls plz btw fyi imo"""
)
_CHATTER = _words(
    """hi hello hey bye goodbye thanks thank thx cheers please sorry ok okay yeah yep nope sure oh
    ah hmm ugh wow lol haha omg well"""
)
ADJECTIVES = _words(
    """good great nice fine cool awesome perfect bad better best worse worst new old big small
    little long short quick late early ready busy free happy glad sick right wrong able possible
    important urgent latest whole entire real actual easy hard due overdue available clear open
    worth amazing wonderful terrible usual current upcoming previous recent first last next"""
)
_VERBS = _with_endings(
    """want need like love hate think know go get give take make see look say tell ask talk speak
    send bring come keep let put find help try use seem sound feel mean remind remember forget
    mention suggest prefer hope wonder wait leave stay meet join start begin finish stop move add
    remove check show share write read pull push pick set run walk call ping text reply respond
    answer follow catch prepare create confirm cancel reschedule approve agree decide expect
    include explain summarize summarise arrive buy pay sign fix hear happen work change become
    believe discuss finalize finalise submit handle cover contain require slip fail pass end
    depend remain belong owe book"""
) | _words(
    """thought knew known went gone got gotten gave given took taken made saw seen said told spoke
    spoken sent brought came kept found felt meant forgot left met began wrote written ran caught
    bought paid heard became broke broken fell lost won held built sold going getting giving
    taking making seeing looking saying telling asking talking speaking sending coming trying
    using thinking waiting leaving working running checking moving hoping wondering feeling
    calling writing reading preparing finishing starting joining bringing failing happening"""
)
# Words that glue sentences together in the neighbours of English, so none becomes a topic.
_FOREIGN = _words(
    """el la los las un una del que por para con es y en le les des du une et est pour avec je
    vous der die das den dem und ist ich nicht mit ein eine zu wir sie de il di che het een"""
)
FILLER = DETERMINERS.union(
    BEFORE_A_PLACE, BEFORE_A_SUBJECT, ADJECTIVES, _TIMES, _GRAMMAR, _CHATTER, _VERBS, _FOREIGN
) - {"review"}
"""Never part of a topic."""

VAGUE = _with_endings(
    """thing stuff way lot bit idea question point problem issue detail option part kind sort rest
    one people person guy meeting chat message email mail note link code list file update plan
    review reminder calendar schedule invite lunch dinner coffee breakfast number result step
    case fact reason example info information item summary draft version team weather sync
    phone address"""
)
"""A topic only together with another word."""

SUBJECTS = _with_endings(
    """budget roadmap contract proposal invoice report forecast launch release migration deadline
    presentation deck slide spec design redesign audit offer renewal pricing hiring onboarding
    offsite strategy campaign project prototype outage incident postmortem revenue payroll tax
    lease mortgage insurance visa trip flight wedding renovation interview promotion salary
    thesis paper grant demo rollout deployment agenda timeline estimate quote agreement policy
    survey workshop conference training headcount reorg merger funding pitch itinerary backlog
    dashboard integration upgrade refund application manuscript booking"""
)
"""What people have meetings about: a topic even when alone."""

ALSO_VERBS = _words(
    """review plan update report launch release design redesign draft offer audit schedule email
    message list file note quote estimate forecast interview pitch demo upgrade invite sync
    invoice test order deploy merge build print search"""
)

NAMES_THAT_ARE_WORDS = _words(
    """will may mark bill april june august grace hope joy faith rose pat sue rob art dawn frank
    jack ray max chase grant drew hunter miles summer autumn amber penny sandy rich don guy gene
    nick chuck bob carol holly ivy iris lily daisy ruby crystal dean earl lane wade cliff chip
    buck skip sky sunny page reed victor jan an so do he long young"""
)
NOT_PEOPLE = _with_endings(
    """admin info contact support sale office hr finance legal marketing engineering product ops
    billing account noreply notification service staff recruiting job career reception group
    client customer manager boss board family friend kid doctor dentist bank vendor partner
    security it dev leadership candidate mom mum dad room zoom google daily weekly monthly"""
)


def is_common(word: str) -> bool:
    word = word.lower()
    return word in FILLER or word in VAGUE or word in SUBJECTS or word in NOT_PEOPLE

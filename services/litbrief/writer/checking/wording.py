"""The English that marks cause, association, doubt, advice and scope."""

import re
from typing import Final


def _any(alternatives: str) -> re.Pattern[str]:
    """Alternatives are split by white space, and within one an underscore is a space."""
    pattern = "|".join(re.sub(r"\s+\|", "|", alternatives).split()).replace("_", " ")
    return re.compile(rf"\b(?:{pattern})\b", re.IGNORECASE)


# Verbs without their final "e", so that each ending can be added.
_RAISE: Final = """increas rais elevat enhanc promot boost improv accelerat augment stimulat
    strengthen activat up-?regulat induc facilitat extend prolong heighten doubl tripl"""
_LOWER: Final = """decreas reduc lower inhibit suppress diminish impair attenuat block prevent
    repress worsen slow weaken abolish abrogat down-?regulat disrupt curb cut(?:t)? halv shorten
    delay alleviat reliev eas mitigat eliminat"""
_OTHERWISE_CHANGE: Final = """caus affect influenc alter trigger driv protect harm damag kill cur
    sav help benefit determin regulat restor revers stop(?:p)? fuel(?:l)? shap mak contribut
    exacerbat aggravat impact modulat mediat enabl hinder hamper undermin ward combat
    fight counter(?:act)? threaten hurt benefitt spur(?:r)? provok imped prompt encourag heal
    repair shrink slash stav keep pos(?=es?\b) spark offset shield deter(?:r)? destroy
    produc bolster hasten curtail rescu sensiti[sz] normali[sz] stabili[sz] optimi[sz] minimi[sz]
    maximi[sz] compromis endanger jeopardi[sz] predispos foster sharpen deplet dampen blunt avert
    halt tackl fend confer(?:r)? elicit evok precipitat perpetuat amplif(?:y|i) intensif(?:y|i)
    modif(?:y|i) interfer discourag stunt erod reshap rewir transform underl(?:i|y)"""
_VERBS: Final = "|".join(f"{_RAISE} {_LOWER} {_OTHERWISE_CHANGE}".split())
_CHANGE: Final = re.compile(rf"\b(?:{_VERBS})(?:e|e?s|ed|ing)?\b", re.IGNORECASE)
# "an increase in", "with reduced risk": the word names a difference and nothing brings it about.
_BEFORE_A_NOUN: Final = re.compile(
    r"(?:^|\b(?:an?|the|with|of|at|in|for|had|have|has|having|their|its|all|and|show\w*|exhibit\w*"
    r"|display\w*|report\w*|significant|(?:linked|related) to|was|were|is|are|be|been)[ -])"
    r"(?:\w+ly )?$",
    re.IGNORECASE,
)
_AFTER_A_NOUN: Final = re.compile(r" (?:in|of|with|among|from|than|over|between)\b")
_CAUSE: Final = _any(
    r"""lead(?:s|ing)?_to led_to result(?:s|ed|ing)?_(?:in|from) due_to because responsible_for
    causes?_of causal(?:ly)? caused as_a_result_of
    (?:affect|influenc|determin|driv|trigger|induc|explain|attenuat|mediat)e[dn]_(?:\w+ly_)?by
    effects?_(?:of|on) (?:protective|beneficial|harmful|adverse)_effects? impact_(?:of|on)
    effective efficacious (?:good|bad)_for key_to role_in thanks_to
    speeds?_up puts?_\w+_at_(?:\w+_)?risk to_blame
    (?:is|are|be)_(?:\w+ly_)?(?:protective|beneficial|harmful|detrimental|damaging)
    (?:gives?|gave)_rise_to brings?_about as_a_consequence_of attributable_to
    (?:can|could|may|might|will)_(?:\w+ly_)?(?:treat|aid|change|limit|control|lift|speed|explain
        |create|put|leave|bring|beat)"""
)
_OUTCOME: Final = _any(r"(?:outperform|surpass|predict|correlat)(?:e|e?s|ed)?")

UP: Final = _any(
    rf"(?:{'|'.join(_RAISE.split())})(?:e|e?s|ed|ing|ion|e?ment)? ris(?:es?|ing) rose higher "
    r"greater more longer larger better faster positive(?:ly)? high gains? outperform\w*"
)
DOWN: Final = _any(
    rf"(?:{'|'.join(_LOWER.split())})(?:e|e?s|ed|ing|t?ion|e?ment)? declin\w+ fell falls? less "
    r"fewer shorter smaller worse slower negative(?:ly)? inverse(?:ly)? low "
    r"protect\w* underperform\w*"
)
NEGATION: Final = _any(
    r"""no not(?!_only) never neither nor none cannot \w+n['’]t without lack(?:s|ed|ing)?
    fail(?:s|ed)?_to unable unaffected unchanged unrelated independent(?:ly)?_of absent
    ineffective dispensable"""
)
ASSOCIATION: Final = _any(
    r"""(?:is|are|was|were|be|been|being|\w+ly|not|also)_(?:associated|related) associations?
    correlat(?:e[ds]?|ions?|ing)(?!-) linked_(?:to|with)
    (?:link|relation(?:ship)?|connection)s?_between links?_(?:to|with) tied_to accompanied_by
    (?:more|less|as)_(?:likely|common|frequent|prevalent) risk_(?:factor|marker)s? predictors?_of
    (?:independently|significantly|strongly)_predict(?:s|ed)? odds coincided_with
    (?:higher|lower|greater|elevated|excess)_(?:risks?|incidence|prevalence|mortality)"""
)
PEOPLE: Final = r"""(?:patients|participants|subjects|respondents|volunteers|wom[ae]n|men|children
    |adults|adolescents|infants|students|undergraduates|boys|girls|mothers|smokers|veterans|nurses
    |workers|athletes|residents|individuals|people|those|drinkers|survivors|controls)""".replace(
    "\n    ", ""
)
GROUP: Final = _any(PEOPLE)
# Between groups of people, these report an association too, unless the groups were assigned.
DIFFERENCE: Final = _any(
    r"higher lower greater (?:increased|reduced|decreased|elevated) predict(?:s|ed|ive)? "
    r"(?:more|less|fewer|better|worse|poorer)(?=[\w\s-]{1,60}_than) compared_(?:with|to) "
    r"associated related differ(?:ed|ent|ences?)_(?:between|in) relative_to"
)
OBSERVED: Final = _any(
    rf"{PEOPLE} cohorts? longitudinal cross-sectional surveys? observational populations? "
    r"childhood pregnancy significantly_(?:higher|lower|different)"
)
AIM: Final = _any(
    r"""whether aim(?:s|ed)? objectives? unknown unclear (?-i:METHODS|DESIGN|BACKGROUND)
    to_(?:determine|investigate|assess|examine|evaluate|test|compare)
    we_(?:investigated|examined|assessed|tested|evaluated)"""
)
# Just before a cause, these deny it or take it as given, so that it is not what is being claimed.
NOT_ASSERTING: Final = re.compile(
    r"(?:\b(?:not?|never|little)|n['’]t|\b(?:known|thought|used|designed|intended) to"
    r"|\b(?:investigat|examin|assess|stud|explor|measur|evaluat)\w* the)(?: \w+ly| have)? $",
    re.IGNORECASE,
)
EXPERIMENT: Final = _any(r"randomi[sz]ed randomly placebo")
HEDGE: Final = _any(
    r"""(?-i:may) might could possibly perhaps probably presumably potentially
    (?:appear|seem)(?:s|ed)?_to (?<!more_)(?<!less_)(?<!as_)(?<!most_)likely
    (?:possible|plausible)_that possibility potential_to hypothesi[sz]ed? speculate
    (?:thought|believed)_to preliminary tentative(?:ly)? trend_towards?"""
)
# These hedge a cause, though not a plain fact.
HEDGED_CAUSE: Final = _any(
    r"potential possible(?!_to) putative suggest(?:s|ed|ing)? can(?=_(?:\w+ly_)?(?:"
    + _VERBS
    + r"|lead)e?\b)"
)
# Weaker hedges. They excuse a claim, but only a claim of proof is held against them.
SOFT_HEDGE: Final = _any(
    r"""can would suggest\w* potential possible promis\w+ appears? seems? tend(?:s|ed)?_to often
    sometimes in_some propos\w+ hypothes\w+ aims? risks?_of_being"""
)
# "We show that it can" reports an ability, and doubts nothing.
SHOWN: Final = _any(r"(?:show|demonstrate)[sd]?_that we_(?:show|demonstrate)")
PROOF: Final = _any(
    r"prove[sdn]? conclusively definit\w+ certainly undoubtedly establishe[sd]_that confirm(?:s|ed)"
)
ADVICE: Final = _any(
    r"""should ought_to (?:is|are)_(?:\w+ly_)?(?:recommended|advised|advisable) recommends?
    (?:clinicians|doctors|physicians|patients|people|parents|schools|teachers|hospitals|governments
    |policymakers|practitioners|everyone|adults|farmers)_(?:must|need_to)"""
)
# Any of these in a source is ground enough for advice.
URGING: Final = _any(
    r"""should must ought recommend\w* advi[sc]\w+ need\w* necess\w+ requir\w+ essential crucial
    important critical vital warrant\w* encourag\w+ urge\w* guidelines? advocat\w+ suggest\w*_using
    best_practices? call_for ensure"""
)
NOT_HUMAN: Final = _any(
    r"""mice mouse(?=_\w+) murine rats? rodents? zebrafish drosophila flies elegans yeast macaques?
    monkeys rabbits pigs hamsters ferrets in_vitro cell_(?:lines?|cultures?) cultured_\w+
    animal_(?:models?|studies) in_animals organoids xenografts?"""
)
HUMAN: Final = _any(r"humans? patients people persons? adults children men women")
PRECLINICAL: Final = _any(r"animals? pre-?clinical laboratory lab model_organisms? in_vivo")
SAMPLE: Final = re.compile(
    rf"\b(?:in|among|of) (?P<who>(?:(?!in |of |the |these |all |and )[\w,-]+ ){{0,4}}{PEOPLE}"
    r"(?: (?:with|aged|over|under) [\w-]+(?: [\w-]+)?)?)"
    r"|\b(?:in|at|on) (?:a single|one|this|our) (?:[\w-]+ ){0,2}"
    r"(?:sample|cohort|hospital|cent(?:re|er)|school|site|city|data ?set|benchmark)",
    re.IGNORECASE,
)
EVERYONE: Final = _any(
    r"everyone anyone universally always in_general general_population in_humans all_\w+ every_\w+"
)
# A claim that names its study does not pass a result off as timeless.
FRAMED: Final = _any(
    r"stud(?:y|ies) trials? experiments? et_al found show(?:ed|n) reported demonstrated was were"
)


def changes(text: str) -> list[re.Match[str]]:
    """The verbs by which something in `text` changes something else."""
    return [verb for verb in _CHANGE.finditer(text) if _acts(verb)]


def results(text: str) -> list[re.Match[str]]:
    """The verbs that report an outcome."""
    return [*changes(text), *_OUTCOME.finditer(text)]


def causes(text: str) -> list[re.Match[str]]:
    """The wordings that say that one thing brings another about, in order."""
    return sorted([*changes(text), *_CAUSE.finditer(text)], key=re.Match.start)


def association(text: str) -> re.Match[str] | None:
    if found := ASSOCIATION.search(text):
        return found
    return (
        DIFFERENCE.search(text) if OBSERVED.search(text) and not EXPERIMENT.search(text) else None
    )


def _acts(verb: re.Match[str]) -> bool:
    text, start = verb.string, verb.start()
    before = text[max(0, start - 32) : start]
    if verb[0].lower() == "lower":
        return before.endswith(("can ", "may ", "could ", "might ", "will ", "help ", "not "))
    if verb[0].endswith("ing") and before.endswith(
        ("is ", "are ", "effective in ", "effective at ")
    ):
        return True
    return not (_BEFORE_A_NOUN.search(before) or _AFTER_A_NOUN.match(text, verb.end()))

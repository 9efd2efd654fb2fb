from litbrief.reports.fold import fold
from litbrief.v1 import check_pb2
from litbrief.v1.event_pb2 import Event, Sources
from litbrief.v1.paper_pb2 import Passage, Source
from litbrief.v1.report_pb2 import Block, Citation, Report, Section

BEES = (
    "We followed forty hives for two summers. "
    "Hives near clover fields produced 30% more honey than hives near wheat. "
    "There is no evidence that smoke harms the queen."
)
RIVERS = "Dams blocked the migration of salmon in the upper river. Trout were unaffected."
SOURCES = [
    Source(document="bees", score=0.8, passages=[Passage(text=BEES, page=3, position=7)]),
    Source(document="rivers", score=0.4, passages=[Passage(text=RIVERS, page=1)]),
]
_KINDS = {"?": Citation.KIND_UNKNOWN, "memory": Citation.KIND_MEMORY}


def block(marked, kind=Block.KIND_PARAGRAPH):
    """A block from text with markers such as {bees}, {?} and {memory}."""
    made = Block(kind=kind)
    for index, piece in enumerate(marked.replace("}", "{").split("{")):
        if index % 2 == 0:
            made.text += piece
        elif piece in _KINDS:
            made.citations.add(kind=_KINDS[piece], offset=len(made.text))
        else:
            made.citations.add(kind=Citation.KIND_SOURCE, offset=len(made.text), document=piece)
    return made


def opening():
    return [Event(sources=Sources(sources=SOURCES)), Event(section=Section(title="Findings"))]


async def flowing(events):
    for event in events:
        yield event


async def checked(checker, *blocks):
    events = opening() + [Event(block=block(b) if isinstance(b, str) else b) for b in blocks]
    return fold(Report(), [event async for event in checker.annotate(flowing(events))])


def name(judged):
    return check_pb2.Verdict.Name(judged.verdict).removeprefix("VERDICT_").lower()


def judgements(report):
    return [s.judgement for part in report.sections for b in part.blocks for s in b.sentences]


def verdicts(report):
    return [name(judgement) for judgement in judgements(report)]


async def judged(checker, claim, source):
    request = check_pb2.CheckClaimsRequest(claims=[check_pb2.Claim(text=claim, source=source)])
    return (await checker.CheckClaims(request, None)).judgements[0]

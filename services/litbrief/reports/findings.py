"""A judgement as a reader meets it: in words, and with its evidence shown in its passage."""

from typing import NamedTuple

from litbrief.v1 import check_pb2 as pb
from litbrief.v1.paper_pb2 import Source


class Wording(NamedTuple):
    name: str
    meaning: str


class Excerpt(NamedTuple):
    before: str
    evidence: str
    after: str
    section: str


VERDICTS = {
    pb.VERDICT_SUPPORTED: Wording("Supported", "The source says this."),
    pb.VERDICT_UNCERTAIN: Wording("Uncertain", "The source may say this, or says a part of it."),
    pb.VERDICT_UNSUPPORTED: Wording("Unsupported", "Nothing in the cited passages says this."),
    pb.VERDICT_CONTRADICTED: Wording("Contradicted", "The source says otherwise."),
    pb.VERDICT_UNCITED: Wording("Uncited", "This is a claim, and no citation covers it."),
    pb.VERDICT_UNKNOWN_SOURCE: Wording("Unknown source", "It cites a paper that was not given."),
    pb.VERDICT_MODEL_MEMORY: Wording("Model memory", "The model says it wrote this from memory."),
    pb.VERDICT_NOT_A_CLAIM: Wording("Not a claim", "It introduces, connects or sums up."),
    pb.VERDICT_UNCHECKED: Wording("Unchecked", "The checker could not run."),
}
_BEYOND = Wording("Beyond the source", "The source says something like this, but claims less.")
_CONTEXT_CHARS = 160


def wording(judgement: pb.Judgement) -> Wording:
    if judgement.verdict == pb.VERDICT_SUPPORTED and judgement.drift:
        return _BEYOND
    return VERDICTS.get(judgement.verdict, VERDICTS[pb.VERDICT_UNCHECKED])


def excerpt(source: Source, evidence: pb.Evidence) -> Excerpt:
    """The evidence, with some words of its passage on either side."""
    for passage in source.passages:
        text, start, end = passage.text, evidence.start, evidence.end
        if passage.position == evidence.passage and text[start:end] == evidence.text:
            before, after = text[:start], text[end:]
            if len(before) > _CONTEXT_CHARS:
                before = "… " + before[-_CONTEXT_CHARS:].split(" ", 1)[-1]
            if len(after) > _CONTEXT_CHARS:
                after = after[:_CONTEXT_CHARS].rsplit(" ", 1)[0] + " …"
            return Excerpt(before, evidence.text, after, passage.section)
    return Excerpt("", evidence.text, "", "")

"""Runs the writer service as the gateway would."""

import json
from contextlib import asynccontextmanager

from litbrief.reports.fold import fold
from litbrief.runtime.identity import LOCAL_USER, acting_as
from litbrief.serving import run_services
from litbrief.v1.paper_pb2 import Author, Metadata, Passage, Source
from litbrief.v1.report_pb2 import Report
from litbrief.v1.writer_pb2 import WriteRequest
from litbrief.v1.writer_pb2_grpc import WriterServiceStub

QUESTION = "How does drought affect quillwort growth?"
FACTS = (
    "Drought reduced quillwort growth by 40% in shallow lakes.",
    "Quillwort roots grew deeper into the sediment during dry summers.",
    "Spore production fell sharply after two years of drought.",
    "Shading by reeds protected young plants from water loss.",
    "Flooding in spring restored leaf length within six weeks.",
    "Grazing by geese removed a third of the exposed rosettes.",
    "Warm water sped up the decay of stranded leaves.",
    "Fertiliser runoff favoured algae over rooted species.",
)


def source(number, *texts, family=None, year=2020, score=0.9, **fields):
    metadata = Metadata(
        title=f"Quillwort study {number}",
        authors=[
            Author(family=family or f"Author{'abcdefghij'[number % 10]}"),
            Author(family="Roe"),
        ],
        year=year,
    )
    passages = [Passage(text=t, page=i + 1, position=i, score=score) for i, t in enumerate(texts)]
    document = f"documents/d{number}"
    return Source(document=document, metadata=metadata, passages=passages, score=score, **fields)


def papers(count=3):
    return [source(n, FACTS[n], score=0.9 - n / 100) for n in range(count)]


def step_of(body):
    """Which of Thinking's steps a request is, by the fields that its prompt asks for."""
    prompt = body["messages"][0]["content"]
    shapes = {"queries": "split", "sentences": "selection", "title": "outline", "cells": "row"}
    asked = prompt.partition("Reply with compact JSON")[2].partition('{"')[2].partition('"')[0]
    return shapes.get(asked, "section")


def compact(value):
    return json.dumps(value, separators=(",", ":"))


class Writer:
    def __init__(self, host):
        self.host = host
        self.stub = WriterServiceStub(host.channel("writer").for_stubs)
        self.events = []

    def stream(self, **fields):
        return self.stub.Write(WriteRequest(**{"question": QUESTION, "sources": papers()} | fields))

    async def write(self, **fields):
        self.events = []
        async for event in self.stream(**fields):
            self.events.append(event)
        return self.report

    @property
    def report(self):
        """What the last call had written when it ended, even by failing."""
        return fold(Report(question=QUESTION), self.events)


@asynccontextmanager
async def running_writer(model=None, **settings):
    settings.setdefault("model_url", model and model.url)
    async with run_services(["writer"], settings, one_off=True) as host:
        with acting_as(LOCAL_USER):
            yield Writer(host)


def text_of(report):
    return " ".join(block.text for section in report.sections for block in section.blocks)


def notices_of(report):
    return [notice.kind for notice in report.notices]

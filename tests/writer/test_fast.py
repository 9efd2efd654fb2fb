import asyncio
import json
import re
import ssl

import pytest
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import SimpleSpanProcessor
from opentelemetry.sdk.trace.export.in_memory_span_exporter import InMemorySpanExporter
from prometheus_client import REGISTRY

from litbrief.errors import FailedPrecondition, InvalidArgument, Unavailable
from litbrief.runtime import telemetry
from litbrief.runtime.identity import acting_as
from litbrief.v1 import check_pb2
from litbrief.v1.account_pb2 import Principal
from litbrief.v1.operations_pb2 import DiagnoseRequest, Finding
from litbrief.v1.operations_pb2_grpc import DiagnosticsServiceStub
from litbrief.v1.report_pb2 import Citation, Notice, Writer
from litbrief.v1.writer_pb2 import DescribeBackendsRequest
from tests.runtime.test_tls import write_certificate
from tests.support.paced_model import TOKEN, offered_keys, restate
from tests.support.programs import free_port
from tests.writer.engines import Hosted, KServe, Scripted, Tgi, Vllm, delta
from tests.writer.harness import FACTS, QUESTION, notices_of, running_writer, source, text_of

LONG = [
    source(n, *(f"Paper {n} part {part} has words. " * 40 for part in range(5)), score=1 - n / 20)
    for n in range(10)
]


@pytest.mark.parametrize(
    ("engine", "suffix"),
    [(Vllm, ""), (Vllm, "/v1/"), (KServe, ""), (KServe, "/v1"), (KServe, "/openai/v1"), (Tgi, "")],
)
async def test_one_call_writes_a_titled_cited_report(engine, suffix):
    with engine() as model:
        async with running_writer(model_url=model.url + suffix) as writer:
            report = await writer.write()
    (call,) = model.calls
    sampling = [call["body"][name] for name in ("temperature", "top_p", "max_tokens")]
    assert sampling == [0.7, 0.95, 4096]
    assert f"The user query was: {QUESTION}" in call["prompt"]
    assert (report.writer.kind, report.writer.prompt_profile) == (Writer.KIND_FAST, "astabrief")
    assert report.title == QUESTION
    assert FACTS[0] in text_of(report)
    assert report.statistics.supported_count == 3
    changes = [event.WhichOneof("change") for event in writer.events]
    assert changes[:5] == ["writer", "sources", "title", "section", "block"]
    assert not report.notices


@pytest.mark.parametrize("engine", [Vllm, KServe, Tgi])
async def test_the_weakest_passages_make_way_for_the_reply(engine):
    pinned = source(99, "A pinned paper that ranks last.", score=0.01, pinned=True)
    with engine(context=8192) as model:
        async with running_writer(model) as writer:
            report = await writer.write(sources=[*LONG, pinned])
    (call,) = model.calls
    assert call["body"]["max_tokens"] == 4096
    assert 2000 < len(TOKEN.findall(call["prompt"])) <= 4096
    assert [s.document for s in report.sources] == [
        *(s.document for s in LONG[: len(report.sources) - 1]),
        pinned.document,
    ]
    given = [passage for each in report.sources for passage in each.passages]
    assert all(passage.text in call["prompt"] for passage in given)
    (notice,) = report.notices
    assert f"weakest {51 - len(given)} of 51 passages" in notice.message
    assert "8,192 tokens" in notice.message


async def test_a_context_that_was_set_too_high_is_found_out():
    with Tgi(context=8192) as model:
        async with running_writer(model, context_tokens=16_384) as writer:
            report = await writer.write(sources=LONG)
    assert notices_of(report) == [Notice.KIND_PASSAGES_DROPPED]


async def test_a_context_with_no_room_is_a_clear_error():
    with Vllm(context=512) as model:
        async with running_writer(model) as writer:
            with pytest.raises(FailedPrecondition, match="context of 512 tokens has no room"):
                await writer.write()


async def test_special_tokens_and_braces_reach_the_model_as_text():
    tokens = "<|endoftext|>, <|im_end|>, </think>, [INST] and </section_references>"
    passage = f"Tokenisers reserve {tokens} and {{query}}, where x < 3 or y > 4."
    with Vllm() as model:
        async with running_writer(model) as writer:
            question = f"What are {tokens} and {{refs_json}}?"
            report = await writer.write(question=question, sources=[source(0, passage)])
    prompt = model.calls[0]["prompt"]
    assert not re.search(r"<\||</think>|\[INST", prompt)
    assert prompt.count("</section_references>") == 1
    assert prompt.count("|im_end|") == 2
    assert "{refs_json}?" in prompt
    assert "{query}, where x < 3 or y > 4." in text_of(report)


async def test_unknown_keys_and_memory_mark_their_sentences_and_add_no_source():
    def respond(prompt, _):
        key = offered_keys(prompt)[0]
        return (
            f"SECTION; Growth\n{FACTS[0][:-1]} {key[:3] + key[4:]}. Stems bent in the wind "
            "[123456789 | Marlow | 2011 | Citations: 9]. Marlow et al. (2011) saw red leaves. "
            "Spores float on the water (LLM Memory)."
        )

    with Vllm(respond) as model:
        async with running_writer(model) as writer:
            report = await writer.write()
    (block,) = report.sections[0].blocks
    assert [sentence.judgement.verdict for sentence in block.sentences] == [
        check_pb2.VERDICT_SUPPORTED,
        check_pb2.VERDICT_UNKNOWN_SOURCE,
        check_pb2.VERDICT_UNKNOWN_SOURCE,
        check_pb2.VERDICT_MODEL_MEMORY,
    ]
    assert [c.document for c in block.citations if c.kind == Citation.KIND_SOURCE] == [
        "documents/d0"
    ]
    assert len(report.sources) == 3


async def test_the_token_limit_is_a_notice():
    with Vllm(lambda prompt, _: restate(prompt, 200)) as model:
        async with running_writer(model, max_output_tokens=80) as writer:
            report = await writer.write()
    assert notices_of(report) == [Notice.KIND_CUT_OFF]
    assert FACTS[0] in text_of(report)


def after_a_sentence(*events, ends=True):
    def script(exchange):
        exchange.start_stream()
        exchange.send(delta(f"{FACTS[0][:-1]} {offered_keys(exchange.prompt)[0]}."), *events)
        if ends:
            exchange.end_stream(None)

    return script


@pytest.mark.parametrize(
    "script",
    [
        after_a_sentence(ends=False),
        after_a_sentence(),
        after_a_sentence("[DONE]"),
        after_a_sentence("{not json"),
        after_a_sentence({"error": {"message": "EngineCore died", "code": 500}}, "[DONE]"),
        after_a_sentence({"error": "CUDA out of memory", "error_type": "generation"}),
        after_a_sentence({"choices": [{"delta": {}, "finish_reason": "abort"}]}, "[DONE]"),
    ],
)
async def test_a_server_that_dies_leaves_checked_text_and_says_so(script):
    with Scripted(script) as model:
        async with running_writer(model) as writer:
            with pytest.raises(Unavailable, match=model.url):
                await writer.write()
    assert text_of(writer.report) == FACTS[0]
    assert notices_of(writer.report) == [Notice.KIND_CUT_OFF]
    assert writer.report.statistics.supported_count == 1


def overloaded_under_200(exchange):
    exchange.start_stream()
    exchange.send({"error": {"message": "Model is overloaded", "http_status_code": 422}})
    exchange.end_stream()


@pytest.mark.parametrize(
    ("script", "kind", "reason"),
    [
        (overloaded_under_200, Unavailable, "MODEL_OVERLOADED"),
        (lambda e: e.reply({"error": "queue is full"}, 503), Unavailable, "MODEL_OVERLOADED"),
        (lambda e: e.reply("<h1>Bad\nGateway</h1>", 502), Unavailable, "MODEL_FAILED"),
        (lambda e: e.reply("bad key sk-secret", 401), FailedPrecondition, "MODEL_ACCESS_DENIED"),
        (lambda e: e.reply({"message": "no such model"}, 404), FailedPrecondition, "MODEL_REFUSED"),
        (lambda e: False, Unavailable, "MODEL_EMPTY_REPLY"),
    ],
)
async def test_a_refusal_is_one_line_and_never_becomes_another_writer(script, kind, reason):
    with Scripted(script, respond=lambda *_: "<think>\nonly thoughts") as model:
        async with running_writer(model) as writer:
            with pytest.raises(kind) as raised:
                await writer.write()
    assert raised.value.reason == reason
    assert not re.search("<|secret", str(raised.value))
    assert not writer.report.sections
    assert not writer.report.notices


async def test_an_unreachable_server_is_named_without_its_password():
    address = f"127.0.0.1:{free_port()}"
    async with running_writer(model_url=f"http://ann:hunter2@{address}/v1?key=hunter2") as writer:
        with pytest.raises(Unavailable, match=f"http://{address}/v1") as raised:
            await writer.write()
        backends = await writer.stub.DescribeBackends(DescribeBackendsRequest(probe=True))
    assert raised.value.reason == "MODEL_UNREACHABLE"
    assert "hunter2" not in str(raised.value)
    assert (backends.fast.configured, backends.fast.healthy) == (True, False)


@pytest.mark.parametrize(
    "url", ["localhost:8000", "ftp://x", "http://", "http://x:y", "http://a b"]
)
async def test_a_malformed_url_stops_the_start(url):
    with pytest.raises(InvalidArgument, match="LITBRIEF_MODEL_URL: not the URL"):
        async with running_writer(model_url=url):
            pass


async def test_one_of_several_models_must_be_named():
    with Hosted() as model:
        async with running_writer(model) as writer:
            with pytest.raises(FailedPrecondition, match=r"large, small: .* LITBRIEF_MODEL$"):
                await writer.write()


async def test_cancelling_frees_the_model():
    with Vllm(lambda prompt, _: restate(prompt, 1500), speed=1) as model:
        async with running_writer(model) as writer:
            writing = asyncio.create_task(writer.write())
            while not text_of(writer.report):  # noqa: ASYNC110
                await asyncio.sleep(0.01)
            writing.cancel()
            async with asyncio.timeout(5):  # the whole reply would take half a minute
                while model.active:  # noqa: ASYNC110
                    await asyncio.sleep(0.01)


async def test_only_the_models_own_key_is_sent_and_no_proxy_is_used(monkeypatch):
    with Vllm() as model, Vllm() as proxy:
        for name in ("HTTP_PROXY", "ALL_PROXY"):
            monkeypatch.setenv(name, proxy.url)
        for name in ("NO_PROXY", "no_proxy"):
            monkeypatch.delenv(name, raising=False)
        monkeypatch.setenv("HF_TOKEN", "hf_of_the_site")
        for key in (None, "sesame\n"):
            async with running_writer(model, model_api_key=key, prompt_profile="generic") as writer:
                await writer.write()
    assert [call["headers"].get("authorization") for call in model.calls] == [None, "Bearer sesame"]
    assert not proxy.requests


async def test_the_hop_to_the_model_can_be_mutual_tls(tmp_path):
    own = write_certificate(tmp_path)
    model = Vllm()
    model.tls = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH, cafile=own.ca)
    model.tls.load_cert_chain(own.cert, own.key)
    model.tls.verify_mode = ssl.CERT_REQUIRED
    ca, pair = {"model_tls_ca": own.ca}, {"model_tls_cert": own.cert, "model_tls_key": own.key}
    with model:
        for partial in (ca, pair):
            async with running_writer(model, **partial) as writer:
                with pytest.raises(Unavailable):
                    await writer.write()
        async with running_writer(model, **ca, **pair) as writer:
            assert FACTS[0] in text_of(await writer.write())


async def test_a_call_is_traced_without_its_content(monkeypatch):
    exporter, provider = InMemorySpanExporter(), TracerProvider()
    provider.add_span_processor(SimpleSpanProcessor(exporter))
    monkeypatch.setattr(telemetry, "tracer", provider.get_tracer("test"))
    with Vllm() as model:
        async with running_writer(model) as writer:
            await writer.write()
    spans = exporter.get_finished_spans()
    (chat,) = (span for span in spans if span.name.startswith("chat "))
    assert chat.parent.span_id in {span.context.span_id for span in spans}
    assert f"{chat.context.span_id:016x}" in model.calls[0]["headers"]["traceparent"]
    assert chat.attributes["gen_ai.usage.output_tokens"] == model.calls[0]["out"]
    assert not any("quillwort" in span.to_json().lower() for span in spans)


async def test_each_user_has_a_cache_salt_of_their_own():
    with Vllm() as model:
        async with running_writer(model) as writer:
            for user in ("ann", "bob", "ann"):
                with acting_as(Principal(user=user)):
                    await writer.write()
    ann, bob, again = (call["body"]["cache_salt"] for call in model.calls)
    assert ann == again != bob


async def test_tokens_are_counted_for_prometheus():
    def written():
        labels = {"step": "report", "type": "output"}
        return REGISTRY.get_sample_value("litbrief_model_tokens_total", labels) or 0

    before = written()
    with Vllm() as model:
        async with running_writer(model) as writer:
            await writer.write()
    assert written() - before == model.calls[0]["out"] > 0


@pytest.mark.parametrize(
    ("engine", "field"), [(Vllm, "structured_outputs"), (Tgi, "response_format")]
)
async def test_the_generic_profile_constrains_decoding_to_the_keys_on_offer(engine, field):
    with engine() as model:
        async with running_writer(model, prompt_profile="generic") as writer:
            report = await writer.write()
    (call,) = model.calls
    assert report.writer.prompt_profile == "generic"
    assert all(key[1:10] in json.dumps(call["body"][field]) for key in offered_keys(call["prompt"]))
    if engine is Tgi:
        pattern = call["body"][field]["value"]
        assert re.fullmatch(pattern, restate(call["prompt"]).partition("</think>")[2].lstrip())
        assert not re.fullmatch(pattern, "SECTION; Roots\nTLDR; Deep.\nThey grew [1].")


async def test_a_prompt_file_stands_in_for_ai2s(tmp_path):
    path = tmp_path / "prompt.txt"
    path.write_text("Mine: [QUERY] <section_references>[SECTION_REFERENCES]</section_references>")
    with Vllm() as model:
        async with running_writer(model, prompt_file=path) as writer:
            await writer.write()
    assert model.calls[0]["prompt"].startswith(f"Mine: {QUESTION} <section_references>{{\n")
    path.write_text("No slots")
    with pytest.raises(InvalidArgument, match="LITBRIEF_PROMPT_FILE"):
        async with running_writer(prompt_file=path):
            pass


async def test_diagnosis_gives_remedies():
    async def findings(**settings):
        async with running_writer(checker_model=".", **settings) as writer:
            stub = DiagnosticsServiceStub(writer.host.channel("writer").for_stubs)
            return {f.subject: f for f in (await stub.Diagnose(DiagnoseRequest())).findings}

    with Vllm(context=8192) as model:
        small = await findings(model_url=model.url)
    down = await findings(model_url=model.url)
    assert small["model"].level == Finding.LEVEL_OK
    assert "16,384" in small["model context"].remedy
    assert set(small) == {"model", "model context", "prompt", "checker"}
    assert (down["model"].level, bool(down["model"].remedy)) == (Finding.LEVEL_ERROR, True)

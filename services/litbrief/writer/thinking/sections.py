"""The call that writes one section, for a new report or for a follow-up."""

from collections.abc import Callable, Mapping, Sequence

from litbrief.writer.formats import report_grammar
from litbrief.writer.model.calls import Call
from litbrief.writer.model.reply import Reply
from litbrief.writer.model.session import Model
from litbrief.writer.parsing.reasoning import WithoutReasoning
from litbrief.writer.thinking.asking import BadReply, tries

# Quotes under each paper's label, which starts with its key.
Quotes = Mapping[str, Sequence[str]]


def section_reply(model: Model, papers: Quotes, prompt_with: Callable[[Quotes], str]) -> Reply:
    # Every paper's first quote outranks any paper's second.
    ranked = sorted(
        ((label, quote, place) for label in papers for place, quote in enumerate(papers[label])),
        key=lambda entry: entry[2],
    )

    def first(count: int) -> Quotes:
        kept: dict[str, list[str]] = {}
        for label, quote, _ in ranked[:count]:
            kept.setdefault(label, []).append(quote)
        return kept

    async def once(reply: Reply) -> None:
        given = first(await model.most_that_fit(len(ranked), lambda n: prompt_with(first(n))))
        keys = [label.partition(" ")[0] for label in given]
        grammar = report_grammar(keys, one_section=True) if keys else None
        call = Call("section", prompt_with(given), model.output_tokens, 0.3, grammar=grammar)
        visible = WithoutReasoning(thinking=model.server.reasons_unannounced)
        if not await reply.take(visible.filter(model.stream(call))):
            raise BadReply("section")

    return Reply(lambda reply: tries(model, lambda: not reply.handed_on)(once, reply))

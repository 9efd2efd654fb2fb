"""A worked example, and a judge whose every answer on it is known."""

import json

QUESTION = "How does drought affect quillworts?"
DROUGHT = {
    "id": "[1]",
    "title": "Drought in lakes",
    "snippets": ["We measured forty lakes. Drought reduced quillwort growth by 40%."],
    "metadata": {"score": 0.75, "doi": "10.48550/arXiv.2401.00001"},
}
ROOTS = {"id": "(Roe, 2020)", "title": "Roots", "snippets": [], "metadata": {"score": 0.25}}
# Three of its six statements cite. It has three paragraphs.
RESPONSE = {
    "sections": [
        {
            "title": "Growth",
            "text": "Drought reduced quillwort growth by 40% [1]. "
            "Roots grew deeper [1] (Roe, 2020).\n\n"
            "Spores fell in dry years (Roe, 2020). Geese ate a third of the rosettes.",
            "citations": [DROUGHT, ROOTS],
        },
        {"title": "Aside", "text": "Otters eat fish. Herons eat frogs.", "citations": []},
    ]
}
RUBRIC = [
    {"name": "growth", "criterion": "Says that growth falls.", "weight": 0.6},
    {"name": "roots", "criterion": "Explains roots.", "weight": 0.3, "examples": ["depth"]},
    {"name": "seeds", "criterion": "Mentions germination.", "weight": 0.3},
]
RECORD = {"question": QUESTION, "response": RESPONSE, "ingredients": RUBRIC}


def _claim(supporting, not_supporting, fully):
    return {"supporting": supporting, "not_supporting": not_supporting, "fully_supported": fully}


REPLIES = {
    "rubric": {"grades": [2, 1, 0]},
    "relevance": {"irrelevant": [3]},
    "citations": {
        "claims": [
            _claim(["[1]"], [], True),
            _claim(["(Roe, 2020)"], ["[1]"], False),
            _claim(["Roe, 2020"], [], True),
            _claim([], [], False),
        ]
    },
    "pairwise": {"better": "A"},
}
# ROOTS has only a title, so it earns half; each sentence of the uncited section fails.
EXPECTED = {
    "rubric_score": (0.6 * 1 + 0.3 * 0.5) / 1.2,
    "answer_precision": 2 / 3,
    "citation_precision": (1 + 0.5 / 2 + 0.5) / 3,
    "citation_recall": (1 + 0 + 0.5 + 0 + 0 + 0) / 6,
}


def kind_of(body):
    return body["response_format"]["json_schema"]["name"]


def judging(**others):
    """A reply is text, an object, or a function of the prompt."""

    def respond(prompt, body):
        reply = (REPLIES | others)[kind_of(body)]
        reply = reply(prompt) if callable(reply) else reply
        return reply if isinstance(reply, str) else json.dumps(reply)

    return respond


def saved(path, *records):
    path.write_text("".join(json.dumps(record) + "\n" for record in records))
    return path

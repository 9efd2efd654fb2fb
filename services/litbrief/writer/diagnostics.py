"""What `litbrief doctor` learns of the writer."""

import asyncio

from litbrief.errors import Error
from litbrief.v1.operations_pb2 import DiagnoseRequest, DiagnoseResponse, Finding
from litbrief.writer import astabrief
from litbrief.writer.backends import Backends
from litbrief.writer.checking import Checker
from litbrief.writer.model.endpoint import Endpoint
from litbrief.writer.model.session import Model
from litbrief.writer.settings import WriterSettings

# Fifty passages, the prompt and a whole reply.
_AMPLE_CONTEXT = 16_384
_OK, _WARNING, _ERROR = Finding.LEVEL_OK, Finding.LEVEL_WARNING, Finding.LEVEL_ERROR


class Diagnostics:
    def __init__(self, settings: WriterSettings, backends: Backends, checker: Checker) -> None:
        self._settings, self._backends, self._checker = settings, backends, checker

    async def Diagnose(self, request: DiagnoseRequest, context: object) -> DiagnoseResponse:
        fast, thinking = self._backends.fast, self._backends.thinking
        findings = await self._model("model", fast)
        if thinking != fast:
            findings += await self._model("thinking model", thinking)
        if fast:
            findings.append(await asyncio.to_thread(self._prompt))
        return DiagnoseResponse(findings=[*findings, await self._checker.diagnose()])

    async def _model(self, subject: str, endpoint: Endpoint | None) -> list[Finding]:
        if endpoint is None:
            message = "none is set, so reports are made of the sources' own sentences"
            remedy = "For written reports, set LITBRIEF_MODEL_URL to a model server."
            return [Finding(subject=subject, level=_WARNING, message=message, remedy=remedy)]
        if endpoint.external:
            message = f"{endpoint.shown} is outside the site: not tried, and used only on opt-in"
            return [Finding(subject=subject, level=_OK, message=message)]
        try:
            model = await self._backends.model(endpoint, allow_external=False, fresh=True)
        except Error as error:
            remedy = f"Start the model server, or correct the {endpoint.prefix}* settings."
            return [Finding(subject=subject, level=_ERROR, message=str(error), remedy=remedy)]
        message = f"{endpoint.shown} serves {model.server.model} ({model.server.engine})"
        return [Finding(subject=subject, level=_OK, message=message), _context(subject, model)]

    def _prompt(self) -> Finding:
        finding = Finding(subject="prompt", level=_OK)
        if self._settings.prompt_profile == "generic":
            finding.message = "the generic prompt is built in"
        elif self._settings.prompt_file:
            finding.message = f"read from {self._settings.prompt_file}"
        elif astabrief.cache_path().is_file():
            finding.message = "AstaBrief's prompt has been pulled"
        else:
            finding.level = _WARNING
            finding.message = "AstaBrief's prompt is not here, so the first report will download it"
            finding.remedy = "Run `litbrief models pull`."
        return finding


def _context(subject: str, model: Model) -> Finding:
    size = f"{model.context_tokens:,} tokens"
    finding = Finding(subject=f"{subject} context", level=_WARNING, message=size)
    if model.server.context_tokens is None:
        finding.message = f"the server does not state it, so {size} are assumed"
        finding.remedy = f"Set {model.endpoint.context_setting}."
    elif model.context_tokens < _AMPLE_CONTEXT:
        finding.message += ", so reports will leave out their weaker passages"
        finding.remedy = f"Start the model server with a context of {_AMPLE_CONTEXT:,} or more."
    else:
        finding.level = _OK
    return finding

"""Runs a command beside the databases and the stand-in model that scripts/cluster-test needs."""

import argparse
import os
import subprocess
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path

from tests.support.databases import running_opensearch, running_postgres
from tests.support.paced_model import DECODE_SECONDS, PacedModel, restate


class BrakedModel(PacedModel):
    """While the file `brake` exists, it writes two tokens a second."""

    def __init__(self, brake, host):
        super().__init__(self._respond, host=host)
        self.brake = brake

    def _respond(self, prompt, _):
        return restate(prompt, words=1000 if self.brake.exists() else 150)

    async def _paced(self, *arguments):
        async for tokens in super()._paced(*arguments):
            self.speed = 2 * DECODE_SECONDS if self.brake.exists() else 1
            yield tokens


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model-only", action="store_true", help="the chart brings the databases")
    parser.add_argument("address", help="an address of this machine that pods can reach")
    parser.add_argument("command", nargs=argparse.REMAINDER)
    options = parser.parse_args()

    with ExitStack() as stack:
        brake = Path(stack.enter_context(tempfile.TemporaryDirectory()), "brake")
        model = stack.enter_context(BrakedModel(brake, options.address))
        found = {"MODEL_URL": model.url, "MODEL_BRAKE": str(brake)}
        if not options.model_only:
            postgres = stack.enter_context(running_postgres(options.address))
            opensearch = stack.enter_context(running_opensearch(options.address))
            found |= {"DATABASE_URL": postgres.new_database(), "OPENSEARCH_URL": opensearch.url}
        return subprocess.run(options.command, env=os.environ | found, check=False).returncode


if __name__ == "__main__":
    sys.exit(main())

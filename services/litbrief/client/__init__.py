"""The Python client, blocking (`Client`) and for asyncio (`AsyncClient`).

with Client("litbrief.example.edu:443", token=KEY) as client:
    print(to_markdown(client.ask("What slows antibiotic resistance?")))
"""

from litbrief.client.asynchronous import AsyncClient
from litbrief.client.blocking import Client
from litbrief.client.files import Added
from litbrief.reports.markdown import to_markdown

__all__ = ["Added", "AsyncClient", "Client", "to_markdown"]

"""Puts the gateway together."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from litbrief.gateway.accounts import Accounts
from litbrief.gateway.diagnostics import Diagnostics
from litbrief.gateway.erasure import Eraser
from litbrief.gateway.evidence import EvidenceFinder
from litbrief.gateway.export import Exporter
from litbrief.gateway.feed import Feed
from litbrief.gateway.forwarding import FeedbackForwarder, Forwarder
from litbrief.gateway.housekeeping import keep_house
from litbrief.gateway.journal import Journal
from litbrief.gateway.pipeline import Pipeline
from litbrief.gateway.reports import Reports
from litbrief.gateway.requests import RequestReader
from litbrief.gateway.runner import Runner
from litbrief.gateway.settings import GatewaySettings, SignInSettings
from litbrief.gateway.sign_in import SignIn, refuse_open_host
from litbrief.gateway.tables import reports
from litbrief.gateway.usage import UsageMeter
from litbrief.runtime.host import Host, Service
from litbrief.store.database import open_database
from litbrief.store.worker import Worker, jobs_in
from litbrief.v1.check_pb2_grpc import CheckServiceStub
from litbrief.v1.library_pb2_grpc import LibraryServiceStub


@asynccontextmanager
async def open_service(host: Host) -> AsyncIterator[Service]:
    settings, sign_in_settings = host.settings(GatewaySettings), host.settings(SignInSettings)
    refuse_open_host(host, sign_in_settings)

    async with open_database(host.site, "gateway") as database:
        sign_in = SignIn(host, sign_in_settings, database)
        jobs = jobs_in(reports, host)
        finder = EvidenceFinder(host.channel("retriever"))
        reader = RequestReader(host.channel("intake"), finder)
        eraser = Eraser(database, host)
        feed = Feed(database, jobs, settings.heartbeat_seconds)
        journal = Journal(database, jobs, on_write=feed.wake)
        pipeline = Pipeline(database, finder, host.channel("writer"), settings)
        runner = Runner(database, jobs, pipeline, journal, feed, settings.report_seconds)
        worker = Worker(
            host,
            database,
            jobs,
            run=runner.run,
            fail=runner.fail,
            concurrency=settings.running_reports,
        )
        meter = UsageMeter(database, host.channel("feedback"))
        servicers = {
            "ReportService": Reports(
                settings, database, jobs, worker, feed, reader, finder, eraser
            ),
            "AccountService": Accounts(database, eraser, sign_in_settings.key_days),
            "DiagnosticsService": Diagnostics(host, database, sign_in),
            "LibraryService": Forwarder(LibraryServiceStub(host.channel("retriever").for_stubs)),
            "CheckService": Forwarder(CheckServiceStub(host.channel("writer").for_stubs)),
            "FeedbackService": FeedbackForwarder(host.channel("feedback"), database),
            "UsageService": meter,
            "ExportService": Exporter(database, host),
        }
        chores = keep_house(database, jobs, eraser, settings.report_retention_days)
        loops = [asyncio.create_task(loop) for loop in (feed.run(), journal.run(), chores)]
        if not host.one_off:
            loops.append(asyncio.create_task(meter.keep_gauges()))
        try:
            yield Service(servicers, sign_in.authenticate, worker.drain)
        finally:
            await worker.drain(0)
            for loop in loops:
                loop.cancel()
            await asyncio.wait(loops)

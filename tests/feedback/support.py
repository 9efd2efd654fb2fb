"""A campus whose users ask, rate and consent."""

from litbrief.v1.account_pb2 import GetPrincipalRequest
from litbrief.v1.export_pb2 import ExportReportsRequest
from litbrief.v1.export_pb2_grpc import ExportServiceStub
from litbrief.v1.feedback_pb2 import SetConsentRequest, SetFeedbackRequest, SetPreferenceRequest


async def name_of(user):
    return (await user.accounts.GetPrincipal(GetPrincipalRequest())).user


async def consent(user, given=True):
    return await user.feedback.SetConsent(SetConsentRequest(consent={"training": given}))


async def rate(user, report, rating, **target):
    vote = {"report": report.name, "rating": f"RATING_{rating.upper()}", **target}
    return await user.feedback.SetFeedback(SetFeedbackRequest(feedback=vote))


async def prefer(user, better, other):
    choice = {"preferred": better.name, "other": other.name}
    return await user.feedback.SetPreference(SetPreferenceRequest(preference=choice))


async def exported(client, **request):
    stream = ExportServiceStub(client.channel).ExportReports(ExportReportsRequest(**request))
    return {each.report.name: each async for each in stream}

"""The trail that curators and admins leave."""

from litbrief.runtime import telemetry
from litbrief.v1.account_pb2 import Principal


def audit(user: Principal, action: str, target: str) -> None:
    telemetry.log.info("audit", action=action, user=user.user, target=target)

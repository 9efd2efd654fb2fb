"""AccountService."""

import time
from dataclasses import dataclass

from google.protobuf.empty_pb2 import Empty

from litbrief.errors import InvalidArgument, PermissionDenied
from litbrief.gateway import keys
from litbrief.gateway.admission import DAY_SECONDS
from litbrief.gateway.erasure import Eraser
from litbrief.runtime.handlers import Context
from litbrief.runtime.identity import caller, require_role
from litbrief.runtime.telemetry import audit
from litbrief.store.database import Database
from litbrief.text import clean
from litbrief.v1 import account_pb2 as pb
from litbrief.v1.account_pb2_grpc import AccountServiceServicer

MAX_KEY_BYTES = 4096


@dataclass(frozen=True)
class Accounts(AccountServiceServicer):
    database: Database
    eraser: Eraser
    key_days: int

    async def GetPrincipal(self, request: pb.GetPrincipalRequest, context: Context) -> pb.Principal:
        return caller()

    async def CreateKey(self, request: pb.CreateKeyRequest, context: Context) -> pb.Key:
        asked, latest = request.key, time.time() + self.key_days * DAY_SECONDS
        expiry = asked.expire_time.seconds if asked.HasField("expire_time") else latest
        if not time.time() < expiry <= latest:
            raise InvalidArgument(
                f"a key expires within {self.key_days} days from now", field="key.expire_time"
            )
        if asked.ByteSize() > MAX_KEY_BYTES:
            raise InvalidArgument("the key's name and groups are too long", field="key")
        principal = _principal_for(asked.principal)
        key = await self.database.write(keys.issue, clean(asked.display_name), principal, expiry)
        role = pb.Role.Name(principal.role)
        audit(caller(), "issue key", key.name, holder=principal.user, role=role)
        return key

    async def ListKeys(self, request: pb.ListKeysRequest, context: Context) -> pb.ListKeysResponse:
        return await self.database.read(keys.page, caller(), request)

    async def DeleteKey(self, request: pb.DeleteKeyRequest, context: Context) -> Empty:
        await self.database.write(keys.revoke, request.name, caller())
        audit(caller(), "revoke key", request.name)
        return Empty()

    async def EraseUser(self, request: pb.EraseUserRequest, context: Context) -> Empty:
        if not request.user:
            raise InvalidArgument("name the user to erase", field="user")
        if request.user != caller().user:
            require_role(pb.ROLE_ADMIN, "erase another user")
        await self.eraser.erase_user(request.user)
        audit(caller(), "erase user", request.user)
        return Empty()


def _principal_for(asked: pb.Principal) -> pb.Principal:
    """A key can do no more than whoever issues it."""
    me = caller()
    if me.key and me.role < pb.ROLE_ADMIN:
        raise PermissionDenied("a key cannot issue keys, or it would never expire; sign in first")
    if asked.role not in pb.Role.values():
        raise InvalidArgument("there is no such role", field="key.principal.role")
    user = asked.user or me.user
    if user != me.user or asked.role > me.role or not set(asked.groups) <= set(me.groups):
        require_role(pb.ROLE_ADMIN, "issue a key for another user, role or group")
    groups = asked.groups or (me.groups if user == me.user else [])
    return pb.Principal(user=user, groups=groups, role=asked.role or pb.ROLE_USER)

"""Asks the account itself, or the owner's gateway. It never signs anything."""

import json
import sys
import time
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from aegis_sdk import AegisClient, AegisError
from aegis_sdk.execution import permission_calldata
from aegis_sdk.runtime import ChainReader, load_runtime_config
from aegis_sdk.userop import RpcTransportError, rpc
from eth_abi import decode, encode, grammar
from eth_utils import keccak

Call = dict[str, str]

RULES = """None NotAgent Reentered Revoked Frozen Expired OutsideHours BadBatch
BadEnvelope ForbiddenTarget UnknownCall UnexpectedValue ActionNotAllowed
VenueNotListed UnpairedApproval MissingApproval RecipientNotSelf PositionNotOwned
PaymasterRefused AssetNotListed RecipientNotAllowed PerTxCap DailyCap CountCap
LifetimeCap NeedsApproval GasBudget FeedUnusable PoolPrice PriceFloor ExcessOutflow
BalanceUnreadable CallFailed"""
VERDICT = "rule callIndex asset counterparty attempted allowed retryAt"

config = load_runtime_config(env_file=next(Path(__file__).parent.glob("*.runtime.env")))


def ask(url: str, method: str, params: list[Any], *_: Any, **__: Any) -> Any:
    try:
        return rpc(url, method, params)
    except RpcTransportError:
        # The error's own text would show the URL, which may hold a credential.
        sys.exit(f"No answer to {method}: the RPC or the bundler can't be reached.")


def call(target: str, signature: str = "", *args: Any, value: int = 0) -> Call:
    """One entry of a request's calls. With no signature it sends only `value`."""
    data = keccak(text=signature)[:4] if signature else b""
    if args:
        inputs = grammar.parse(signature[signature.index("(") :]).components
        data += encode([kind.to_type_str() for kind in inputs], args)
    return {"target": target, "value": str(value), "data": "0x" + data.hex()}


def explain(calls: list[Call]) -> dict[str, Any]:
    """The account's verdict on a batch, which it executes and undoes in an eth_call."""
    wrapped = [permission_calldata(config.permission_id, c["data"]) for c in calls]
    data = call(
        config.smart_account,
        "simulate(address[],uint256[],bytes[])",
        [c["target"] for c in calls],
        [int(str(c["value"]), 0) for c in calls],
        [bytes.fromhex(each[2:]) for each in wrapped],
    )["data"]
    query = {"to": config.smart_account, "data": data}
    answer = bytes.fromhex(ask(config.rpc_url, "eth_call", [query, "latest"])[2:])
    fields = "(uint8,uint256,address,address,uint256,uint256,uint256)"
    verdict, reply = decode([fields, "bytes"], answer)
    return {
        "passes": verdict[0] == 0,
        **dict(zip(VERDICT.split(), map(str, verdict), strict=True)),
        "rule": RULES.split()[verdict[0]],
        "targetReply": "0x" + reply.hex(),
    }


def save(path: str, calls: list[Call]) -> None:
    """Writes a request file for `aegis action run`."""
    request = {
        "schemaVersion": "aegis.action-request.v1",
        "chainId": config.chain_id,
        "account": config.smart_account,
        "permissionId": config.permission_id,
        "calls": calls,
    }
    Path(path).write_text(json.dumps(request, indent=2) + "\n")


def first_that_passes(choices: Iterable[list[Call]]) -> list[Call]:
    causes = set()
    for calls in choices:
        verdict = explain(calls)
        if verdict["passes"]:
            return calls
        causes.add(verdict["rule"])
    sys.exit(f"None of these would pass now: {', '.join(sorted(causes))}.")


def limits() -> dict[str, Any]:
    reader = ChainReader(config.rpc_url, rpc_call=ask)
    context = reader.read_account_context(config.smart_account)
    state = dict(reader.read_permission_state(context, config.permission_id))
    # The SDK shows an asset that can't leave at all as having no limits.
    state["assets"] = [row for row in state["assets"] if row["configured"]]
    return state


def tell_owner(route: str, body: dict[str, Any]) -> dict[str, Any]:
    client = AegisClient(config.runtime_api_key, config.api_url)
    try:
        return dict(client.request("POST", f"/api/v1/{route}", body))
    except AegisError as error:
        sys.exit(f"The gateway refused: {error}")
    except OSError:
        sys.exit("The owner's gateway is off. Give the owner the request file.")


def hold(request: dict[str, Any]) -> dict[str, Any]:
    """Files a hold if the request needs one, and says how it stands."""
    reply = tell_owner("validate/explain", request)
    return {"passes": "firstBindingCause" not in reply, **reply["checks"][0]}


def confirm(result: dict[str, Any]) -> dict[str, Any]:
    """Waits up to three minutes for what `aegis action run` sent."""
    sent = result.get("submission", {})
    url, method = config.rpc_url, "eth_getTransactionReceipt"
    if config.route_mode == "bundler":
        url, method = config.bundler_url, "eth_getUserOperationReceipt"
    digest = sent.get("transactionHash") or sent.get("operationHash")
    if not digest:
        return {"passes": False, "code": result["code"]}
    for _ in range(180):
        if receipt := ask(url, method, [digest]):
            succeeded = receipt.get("success", receipt.get("status") == "0x1")
            mined = receipt.get("receipt", receipt)["transactionHash"]
            return {"passes": succeeded, "transactionHash": mined}
        time.sleep(1)
    sys.exit(f"{digest} isn't mined yet. Don't send it again: run confirm later.")


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["limits"]:
            report = limits()
        case ["explain", path]:
            report = explain(json.loads(Path(path).read_text())["calls"])
        case ["hold", path]:
            report = hold(json.loads(Path(path).read_text()))
        case ["report", path]:
            action = json.loads(Path(path).read_text())
            report = tell_owner("audit/denied", {"action": action})
        case ["confirm", path]:
            report = confirm(json.loads(Path(path).read_text()))
        case _:
            sys.exit("Usage: account.py limits | explain|hold|report|confirm FILE")
    print(json.dumps(report, indent=2))
    sys.exit(0 if report.get("passes", True) else 1)

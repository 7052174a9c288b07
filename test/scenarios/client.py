"""Makes the calls that arrive on standard input, and writes each answer in the service's JSON form."""

import asyncio
import dataclasses
import json
import re
import sys

from octroi import AsyncOctroi, Octroi, ServiceError


def call_blocking(options, method, request):
    with Octroi(**options) as client:
        return getattr(client, method)(request)


async def call_async(options, method, request):
    async with AsyncOctroi(**options) as client:
        return await getattr(client, method)(request)


def wire_form(answer):
    fields = dataclasses.asdict(answer)
    if "redactions" in fields:
        fields["redactions"] = [{"kind": kind, "count": count} for kind, count in answer.redactions.items()]
    if "pins" in fields:
        fields["pins"] = [{"name": name, "digest": digest} for name, digest in answer.pins.items()]
    return {
        re.sub(r"_(.)", lambda match: match[1].upper(), name): value
        for name, value in fields.items()
        if value is not None
    }


for line in sys.stdin:
    options, method, request = json.loads(line)
    options["timeout"] = options.pop("timeoutMs", 5000) / 1000
    call = (options, method.replace("Tools", "_tools"), request)
    try:
        answer = asyncio.run(call_async(*call)) if sys.argv[1] == "async" else call_blocking(*call)
        outcome = {"answer": wire_form(answer)}
    except ServiceError as error:
        outcome = {"error": {"code": error.code, "remedy": error.remedy}}
    print(json.dumps(outcome, default=str), flush=True)

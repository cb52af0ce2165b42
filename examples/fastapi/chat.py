"""Streams answers as server-sent events, and takes the client's approvals.

pip install fastapi uvicorn
echo '{"baseUrl": "http://127.0.0.1:8080/v1", "model": "qwen3"}' > chat.json
CHAT_OPTIONS=chat.json CHAT_TOKEN=choose-one uvicorn --app-dir examples/fastapi chat:app
curl -N localhost:8000/chat -H 'Authorization: Bearer choose-one' --json '{"prompt": "Hello"}'
"""

import json
import os
import secrets
from collections.abc import AsyncIterator
from pathlib import Path
from typing import Annotated

import seepient
from fastapi import Body, Depends, FastAPI, Header, HTTPException
from fastapi.responses import StreamingResponse

TOKEN = os.environ["CHAT_TOKEN"]
orders = {17: "paid"}
runs: dict[str, seepient.Run] = {}


@seepient.tool(risk="high")
async def refund(order: int) -> str:
    """Refunds an order in full."""
    if orders.get(order) != "paid":
        raise seepient.ToolError(f"There is no paid order {order}.")
    orders[order] = "refunded"
    return "Refunded."


def check_token(authorization: Annotated[str, Header()] = "") -> None:
    if not secrets.compare_digest(authorization.encode(), f"Bearer {TOKEN}".encode()):
        raise HTTPException(401, "Send the token as a bearer.")


document = json.loads(Path(os.environ["CHAT_OPTIONS"]).read_bytes())
options = seepient.Options(document, tools=[refund], approval_broker=True)
app = FastAPI(dependencies=[Depends(check_token)])


@app.post("/chat")
async def chat(prompt: Annotated[str, Body(embed=True)]) -> StreamingResponse:
    try:
        run = seepient.stream(prompt, options)
    except seepient.errors.InvalidArgumentError as error:
        raise HTTPException(422, str(error)) from error

    async def body() -> AsyncIterator[bytes]:
        runs[run.id] = run
        try:
            # When the client leaves, this task is cancelled, which aborts the run.
            async with run:
                async for frame in run.sse():
                    yield frame
        finally:
            del runs[run.id]

    return StreamingResponse(body(), headers=seepient.sse_headers())


@app.post("/runs/{run_id}/approvals/{request_id}", status_code=204)
async def decide(run_id: str, request_id: int, allow: Annotated[bool, Body(embed=True)]) -> None:
    """Both ids are in the `approval` event. With several users, check whose run it is."""
    request = runs[run_id].request(request_id) if run_id in runs else None
    if not request or not request.answer(allow):
        raise HTTPException(404, "No such approval is waiting.")

"""Schemas, redaction, declared tools, the web and MCP."""

import contextlib
import html
import json
import random
import sqlite3
from pathlib import Path
from subprocess import PIPE

from catalogue import install_peers

from .. import inputs, wire
from ..job import Job, Yardstick, call, scenario
from .models import LARGE_OUTPUT

JSON = "application/json"
STEPS = 10  # in a run, where the size is a number of calls
LOOPBACK = Path(__file__).resolve().parents[4] / "fixtures/mcp/loopback.cjs"

RECORD = {
    "type": "object",
    "properties": {
        "id": {"type": "integer", "minimum": 0},
        "owner": {"type": "string", "format": "email"},
        "slug": {"type": "string", "pattern": "^[a-z]+-[0-9]+$"},
        "price": {"type": "number", "multipleOf": 0.25},
        "tags": {"type": "array", "items": {"type": "string", "maxLength": 20}},
        "note": {"oneOf": [{"type": "null"}, {"type": "string"}]},
    },
    "required": ["id", "owner", "slug", "price", "tags", "note"],
    "additionalProperties": False,
}


def object_of(**properties):
    return {"type": "object", "properties": properties}


def declared(kind, config, name="tool", **more):
    return {"name": name, "executionType": kind, "executionConfig": config, **more}


def output_job(schema, value):
    return Job({"outputSchema": schema}, answer=wire.compact(value), delta_size=4096)


@scenario("schema", "Checking {} distinct records against a schema", 30_000)
def schema(stage, size):
    rows = {"type": "array", "items": {"$ref": "#/$defs/record"}, "uniqueItems": True}
    whole = {**object_of(rows=rows), "$defs": {"record": RECORD}}
    return output_job(whole, {"rows": inputs.records(size)})


@scenario("schema-wide", "Checking {} required properties, and as many choices", 20_000)
def schema_wide(stage, size):
    names = inputs.names(size)
    properties = {name: {"$ref": "#/$defs/choice"} for name in names}
    whole = {**object_of(**properties), "required": names, "additionalProperties": False}
    value = dict(zip(reversed(names), names, strict=True))
    return output_job({**whole, "$defs": {"choice": {"enum": names}}}, value)


@scenario("tools", "Offering {} declared tools, and calling one", 2_000)
def tools(stage, size):
    config = {"url": stage.origin + "/page", "queryParams": {"id": "${id}"}}
    given = [
        declared("http", config, name, description=line, inputSchema={**RECORD, "required": ["id"]})
        for name, line in zip(inputs.names(size), inputs.lines(size), strict=True)
    ]
    step = call(given[-1]["name"], "the page", id=1)
    return Job({"tools": given}, steps=[step], pages={"/page": ("text/plain", b"the page")})


@scenario("redaction", "Redacting 100 secrets from {} bytes", 10**7)
def redaction(stage, size):
    draw = random.Random(1)
    secrets = {f"KEY_{number}": "sk-" + draw.randbytes(20).hex() for number in range(100)}
    pieces = inputs.source(size).split("class ")
    text = "".join(piece + draw.choice(list(secrets.values())) for piece in pieces)
    headers = {f"X-Key-{index}": "" for index in range(10)}
    for index, name in enumerate(secrets):
        headers[f"X-Key-{index % 10}"] += f"${{secrets.{name}}};"
    config = {"url": stage.origin + "/page", "headers": headers}
    options = {
        "tools": [declared("http", config, secretsRequired=list(secrets))],
        "credentials": {
            name: {"kind": "api_key", "keyValue": key} for name, key in secrets.items()
        },
    }
    return Job(
        {**options, **LARGE_OUTPUT},
        steps=[call("tool", "[redacted]")],
        pages={"/page": ("text/plain", text.encode())},
        never_sent=[secrets["KEY_0"], secrets["KEY_99"]],
    )


@scenario("http-calls", "{} steps that call an HTTP tool, with a secret and a mapping", 2_000)
def http_calls(stage, size):
    config = {
        "url": stage.origin + "/page",
        "headers": {"Authorization": "Bearer ${secrets.KEY}"},
        "responseMapping": {"title": "$.book.title"},
    }
    options = {
        "tools": [declared("http", config, secretsRequired=["KEY"])],
        "credentials": {"KEY": {"kind": "api_key", "keyValue": "sk-0123456789abcdef"}},
    }
    curl = ["curl", "--silent", "--fail", f"{stage.origin}/page?[1-{size}]"]
    return Job(
        options,
        verb=("ask", size // STEPS, 1),
        steps=[call("tool", "Emma")] * STEPS,
        pages={"/page": (JSON, b'{"book": {"title": "Emma", "year": 1815}}')},
        yardstick=Yardstick("`curl`, on one connection", "cpu_s", curl),
    )


@scenario("mapping", "JSONPath over a response of {} records", 40_000)
def mapping(stage, size):
    records = inputs.records(size)
    paths = {"owners": "$..owner", "slugs": "$.rows[*].slug"}
    tool = declared("http", {"url": stage.origin + "/page", "responseMapping": paths})
    return Job(
        {"tools": [tool], **LARGE_OUTPUT},
        steps=[call("tool", records[-1]["owner"])],
        pages={"/page": (JSON, json.dumps({"rows": records}).encode())},
    )


@scenario("script", "A script that sorts {} records", 10_000)
def script(stage, size):
    code = "return input.rows.sort((a, b) => a.price - b.price).length + ' sorted';"
    tool = declared("javascript", {"code": code}, inputSchema=object_of(rows={"type": "array"}))
    step = call("tool", f"{size} sorted", rows=inputs.records(size))
    return Job({"tools": [tool]}, steps=[step], delta_size=4096)


@scenario("sql", "A query that gives {} rows", 100_000)
def sql(stage, size):
    names = inputs.names(size)
    with contextlib.closing(sqlite3.connect(stage.workspace / "shop.db")) as database, database:
        database.execute("CREATE TABLE notes(id, name, note)")
        rows = zip(range(size), names, inputs.lines(size), strict=True)
        database.executemany("INSERT INTO notes VALUES(?, ?, ?)", rows)
    config = {"connectionString": "shop.db", "query": "SELECT * FROM notes"}
    tool = declared("database", {**config, "maxRows": size + 1, "maxBytes": 16 << 20})
    return Job({"tools": [tool], **LARGE_OUTPUT}, steps=[call("tool", names[-1])])


@scenario("website", "Reading a page of {} paragraphs, each with a table row", 10_000)
def website(stage, size):
    pairs = list(zip(inputs.names(size), map(html.escape, inputs.lines(size)), strict=True))
    prose = "".join(
        f'<div><p><a href="/{name}">{name}</a>: {line}</p></div>' for name, line in pairs
    )
    rows = "".join(f"<tr><td>{name}<td><code>{line}</code>" for name, line in pairs)
    page = f"<!doctype html><title>Notes</title><main>{prose}<table>{rows}</table></main>"
    return Job(
        {"tools": ["read_website"], "grants": [{"kind": "origin", "target": stage.origin}]},
        steps=[call("read_website", pairs[0][0], url=stage.origin + "/page")],
        pages={"/page": ("text/html; charset=utf-8", page.encode())},
    )


def openapi_document(stage, size):
    body = {"content": {JSON: {"schema": {"$ref": "#/components/schemas/record"}}}}
    parameter = {"name": "id", "in": "path", "required": True, "schema": {"type": "integer"}}
    operation = {"parameters": [parameter], "requestBody": body, "responses": {}}
    document = {
        "openapi": "3.1.0",
        "info": {"title": "Shop", "version": "1"},
        "servers": [{"url": stage.origin}],
        "paths": {
            f"/{name}/{{id}}": {"put": {"operationId": name, "summary": line, **operation}}
            for name, line in zip(inputs.names(size), inputs.lines(size), strict=True)
        },
        "components": {"schemas": {"record": RECORD}},
    }
    return stage.write("api.json", json.dumps(document))


@scenario("openapi", "Importing an OpenAPI document of {} operations", 2_000)
def openapi(stage, size):
    command = ("tool", "import", openapi_document(stage, size), "--prefix", "shop")
    return Job(verb=None, command=command, prints=f"Imported {size} tools")


@scenario("stored-tools", "100 runs that offer 10 stored tools of {}", 1_000, needs=1)
def stored_tools(stage, size):
    stage.seepient("tool", "import", openapi_document(stage, size), "--prefix", "shop")
    slugs = [f"shop-{name}" for name in inputs.names(size)[-10:]]
    return Job({"tools": slugs}, verb=("ask", 100, 1), prompt_has=f"{size - 1}")


def mcp_job(size, entry):
    peers = install_peers("node")
    client = [peers / "node", peers / "mcp-client.mjs", json.dumps(entry), str(size)]
    return Job(
        {"mcpServers": {"everything": {**entry, "risk": "safe"}}},
        verb=("ask", size // STEPS, 1),
        steps=[call("everything__echo", "Echo: hello", message="hello")] * STEPS,
        delta_size=64,
        yardstick=Yardstick("`@modelcontextprotocol/client`", "cpu_s", client),
    )


def mcp_server():
    peers = install_peers("node")
    program = peers / "node_modules/@modelcontextprotocol/server-everything/dist/index.js"
    return str(peers / "node"), str(program)


@scenario("mcp-stdio", "{} steps that call an MCP server over stdio", 500)
def mcp_stdio(stage, size):
    node, program = mcp_server()
    return mcp_job(size, {"command": node, "args": [program]})


@scenario("mcp-http", "{} steps that call an MCP server over HTTP", 300, is_slow=True)
def mcp_http(stage, size):
    node, program = mcp_server()
    server = stage.start([node, "-r", LOOPBACK, program, "streamableHttp"], stdout=PIPE, text=True)
    port = next(line for line in server.stdout if line.startswith("port ")).split()[1]
    return mcp_job(size, {"url": f"http://127.0.0.1:{port}/mcp"})

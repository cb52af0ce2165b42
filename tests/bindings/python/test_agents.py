"""Conversations, suspended runs, stores and the admin calls."""

import asyncio
import json
import sys
import threading
import weakref

import memory_stores
import pytest
import seepient
from scripted import PATIENCE, calls, says
from seepient import errors
from support import Stall

WRITE = calls(("write_file", {"path": "plan.txt", "content": "A plan.\n"}))


def page_tool(scene):
    config = {"url": f"{scene.model.url}/page", "headers": {"X-Key": "${secrets.KEY}"}}
    return {
        "name": "page",
        "executionType": "http",
        "executionConfig": config,
        "secretsRequired": ["KEY"],
    }


def test_a_conversation_is_exported_forked_and_cleared(scene):
    options = scene.script(says("Un."), says("Deux."))
    agent = seepient.Agent(options, session_id="talk")
    agent.chat("One")
    twin, copy = agent.fork("twin"), seepient.Agent.plain(options)
    copy.load(agent.export())
    agent.clear()
    for other in (twin, copy):
        other.chat("Two")
        assert scene.model.sent("user") == ["One", "Two"]
    assert agent.history().messages == [] and agent.usage().total_tokens == 15
    assert [session["id"] for session in scene.admin.sessions()] == ["twin"]
    scene.admin.delete_session("twin")
    with pytest.raises(errors.NotFoundError):
        seepient.Agent.from_session("twin", options)


def test_an_agent_is_tuned_between_turns(scene):
    def first():
        pass

    second = seepient.tool(lambda: None, name="second")
    agent = seepient.Agent(scene.script(says("Ok")), tools=[first, second])
    agent.set_system_prompt("Be brief.")
    agent.switch_model(model="other", max_tokens=9)
    agent.select_tools([second])
    agent.update_providers({"providers": {"spare": {"baseUrl": scene.model.url}}})
    agent.chat("Go")
    sent = scene.model.requests[-1]
    assert (sent["model"], scene.model.sent("system")) == ("other", ["Be brief."])
    assert [tool["function"]["name"] for tool in sent["tools"]] == ["second"]
    assert "spare" in agent.providers()["providers"]
    for chosen, count in (([], 0), ([first], 1), (None, 2)):
        agent.select_tools(chosen)
        agent.chat("Go")
        assert len(scene.model.requests[-1].get("tools", [])) == count


def test_during_a_turn_an_agent_can_be_steered_but_is_busy(scene):
    def look():
        agent.steer("In French.")
        agent.chat("Me too")

    agent = seepient.Agent(scene.script(calls(("look", {})), says("Oui.")), tools=[look])
    agent.chat("Go")
    assert scene.model.sent("user") == ["Go", "In French."]
    assert "BusyError" in scene.model.tool_results()[0]
    with pytest.raises(errors.StaleError):
        agent.steer("Too late.")


def test_an_agent_takes_the_next_turn_at_once_after_one_is_dropped(scene):
    agent = seepient.Agent(scene.script(*[Stall() for _ in range(20)]))
    assert [next(agent.stream("Go").text()) for _ in range(20)] == ["So"] * 20


def test_closing_aborts_the_turn_and_later_calls_are_errors(scene):
    stall = Stall()
    with seepient.Agent(scene.script(stall)) as agent:
        run = agent.stream("Go")
        next(run.text())
    assert stall.was_closed()
    with pytest.raises(errors.AbortedError):
        run.result()
    agent.close()
    with pytest.raises(errors.ClosedError):
        agent.history()


def test_a_grant_for_the_session_is_listed_and_revoked(scene):
    options = scene.script(WRITE, says("Ok"), tools=["write_file"])
    agent = seepient.Agent(options, on_approval=lambda request: request.allow("session"))
    result = agent.chat("Go")
    agent.revoke(agent.grants()[0]["id"])
    assert agent.grants() == []
    assert scene.admin.undo()["runId"] == result.run_id
    assert not (scene.workspace / "plan.txt").exists()


def suspend(options):
    with pytest.raises(errors.SuspendedError) as raised:
        seepient.ask("Go", options, on_approval=lambda request: request.suspend())
    return raised.value.details["sessionId"], raised.value.details["waits"][0]["actionDigest"]


def test_a_suspended_run_is_resumed_from_a_snapshot_with_asyncio(scene):
    options = scene.script(WRITE, says("Written."), tools=["write_file"])
    session, _ = suspend(options)
    with pytest.raises(errors.SuspendedError):
        seepient.Agent.from_session(session, options).resume()
    snapshot = json.dumps(scene.admin.take_snapshot(session))
    agent = seepient.Agent.from_snapshot(snapshot, options, on_approval=lambda request: True)
    assert asyncio.run(agent.resume_async()).text == "Written."
    assert (scene.workspace / "plan.txt").exists()


def test_a_suspended_run_is_denied_vetoed_or_cancelled(scene):
    options = scene.script(WRITE, says("Ok"), WRITE, says("Ok"), WRITE, tools=["write_file"])
    session, digest = suspend(options)
    scene.admin.deny(digest, "Not today.")
    seepient.Agent.from_session(session, options).resume()
    assert "Not today." in scene.model.tool_results()[0]
    session, digest = suspend(options)
    scene.admin.veto(digest)
    seepient.Agent.from_session(session, options, on_approval=lambda request: True).resume()
    seepient.Agent.from_session(suspend(options)[0], options).cancel_suspended()
    assert list(scene.admin.approvals()) == [] and not (scene.workspace / "plan.txt").exists()


def test_a_webhook_is_answered_at_once_or_after_a_suspension(scene):
    def receipt(exchange):
        exchange.reply(202, {})

    options = scene.script(*[calls(("ship", {})), receipt, says("Ok")] * 2)
    config = {"url": f"{scene.model.url}/hook", "async": True}
    ship = {"name": "ship", "executionType": "webhook", "executionConfig": config}
    options = seepient.Options(options, tools=[ship], consent_mode="autonomous")

    async def wait_for_sender(request):
        while len(scene.model.requests) < 2:  # noqa: ASYNC110
            await asyncio.sleep(0.001)
        return {"shipped": 1}

    seepient.ask("Go", options, on_webhook=wait_for_sender)
    assert json.loads(scene.model.tool_results()[0]) == {"shipped": 1}
    with pytest.raises(errors.SuspendedError) as raised:
        seepient.ask("Go", options, suspend_on_wait=True)
    report = scene.admin.deliver_webhook(raised.value.details["waits"][0]["requestId"], "Later.")
    seepient.Agent.from_session(report["sessionId"], options).resume()
    assert scene.model.tool_results() == ["Later."]


def test_the_audit_trail_is_paged_and_a_break_has_its_report(scene):
    options = scene.script(calls(*[("note", {})] * 150), says("Ok"))
    run_id = seepient.ask("Go", options, tools=[seepient.tool(lambda: None, name="note")]).run_id
    assert [row["sequence"] for row in scene.admin.audit(run_id)] == list(range(1, 301))
    assert scene.admin.verify_audit()["rows"] == 300
    with pytest.raises(errors.AuditBrokenError) as raised:
        scene.admin.verify_audit(f"301:{64 * '0'}")
    assert raised.value.details["valid"] is False


def test_stored_tools_are_managed_and_tried(scene):
    scene.script(says("Ok"))
    admin, definition = scene.admin, page_tool(scene)
    assert admin.create_tool(definition)["version"] == 1
    assert admin.update_tool(admin.get_tool("page") | {"description": "New."})["version"] == 2
    assert admin.set_tool_secret("page", "KEY", "k-1234") == ["page"]
    assert admin.tool_secrets() == [{"tool": "page", "name": "KEY", "stored": True}]
    assert admin.validate_tool("page", {})["resolvedUrl"].endswith("/page")
    assert "/v1/page" in str(admin.test_tool("page")["output"])
    assert admin.remove_tool_secret("page", "KEY") == ["page"]
    assert not admin.test_tool("page")["success"]
    assert admin.test_tool(definition=definition, secrets={"KEY": "k-5678"})["success"]
    api = {
        "openapi": "3.1.0",
        "info": {"title": "Shop", "version": "1"},
        "servers": [{"url": scene.model.url}],
        "paths": {"/pets": {"get": {"operationId": "pets"}}},
    }
    admin.import_openapi(api, prefix="shop")
    admin.import_openapi(api, prefix="other", dry_run=True)
    assert [tool["slug"] for tool in admin.tools()] == ["page", "shop-pets"]
    assert admin.delete_tools("shop-*") == ["shop-pets"]


def test_middleware_also_guards_the_test_of_a_tool(scene):
    class Guard(seepient.Middleware):
        def before_run(self, request):
            threads.append(threading.current_thread())
            request.deny("Closed for the night.")

    threads = []
    admin = seepient.Admin(scene.script(says("Ok")), middleware=[Guard()])
    try:
        outcome = admin.test_tool(definition=page_tool(scene), secrets={"KEY": "k-1234"})
    except errors.DeniedError as error:
        outcome = error
    assert "Closed for the night." in str(outcome) and threads == [threading.current_thread()]


def test_accounts_and_the_gate_are_looked_after(scene):
    options = scene.script(says("Ok"), tools=[seepient.tool(page_tool, risk="high")])
    admin = seepient.Admin(options, approval_broker=True)
    admin.set_credential("work", "k-1234")
    assert admin.credentials() == ["work"]
    admin.remove_credential("work")
    with pytest.raises(errors.NotFoundError):
        admin.remove_credential("work")
    admin.update_providers({"providers": {"spare": {"baseUrl": scene.model.url}}})
    assert "spare" in (scene.directory / "state/providers-overlay.json").read_text()
    assert admin.resolve_model()["model"] == "scripted"
    assert {model["provider"] for model in admin.models("anthropic")} == {"anthropic"}
    assert admin.explain("page_tool")["decision"] == "ask"
    assert admin.doctor()["checks"]
    admin.flush_telemetry()


SERVER = """
import json, sys
for request in map(json.loads, sys.stdin):
    result = {
        "initialize": {"protocolVersion": "2025-06-18", "capabilities": {"tools": {}},
                       "serverInfo": {"name": "echo", "version": "1"}},
        "tools/list": {"tools": [{"name": "echo", "inputSchema": {"type": "object"}}]},
        "tools/call": {"content": [{"type": "text", "text": json.dumps(request.get("params"))}]},
    }.get(request["method"])
    answer = {"result": result} if result else {"error": {"code": -32601, "message": "No."}}
    if "id" in request:
        print(json.dumps({"jsonrpc": "2.0", "id": request["id"]} | answer), flush=True)
"""


def test_an_mcp_server_is_listed_and_called(scene):
    (scene.workspace / "server.py").write_text(SERVER)
    servers = {"own": {"command": sys.executable, "args": [scene.workspace / "server.py"]}}
    admin = seepient.Admin(scene.document | {"mcpServers": servers})
    assert len(admin.mcp_servers()[0]["tools"]) == 1
    assert "Zebra" in admin.mcp_call("own__echo", {"word": "Zebra"})["output"]
    for call in (admin.mcp_login, admin.mcp_logout):
        with pytest.raises(errors.InvalidArgumentError, match="no signing in"):
            call("own")


def test_a_store_that_fails_stops_the_action_and_says_why(scene):
    class Broken(memory_stores.Audit):
        def append(self, records, durable):
            raise OSError("The disk is full.")

    options = scene.script(WRITE, says("Ok"), tools=["write_file"], consent_mode="autonomous")
    with pytest.raises(errors.StoreError, match="The disk is full."):
        seepient.ask("Go", options, stores=[Broken()])
    assert not (scene.workspace / "plan.txt").exists()


def test_the_conformance_suite_finds_a_store_that_breaks_a_rule():
    class Forgetful(memory_stores.Ledger):
        def consume(self, principal, key, expires_at):
            pass

    class Async(memory_stores.Ledger):
        async def consume(self, principal, key, expires_at):
            pass

    with pytest.raises(errors.StoreError):
        seepient.stores.check(Forgetful())
    with pytest.raises(errors.InvalidOptionError, match="Async.consume is async"):
        seepient.stores.check(Async())


def test_a_store_lives_just_as_long_as_something_uses_it(scene):
    store, gone = memory_stores.Sessions(), threading.Event()
    weakref.finalize(store, gone.set)
    agent = seepient.Agent(scene.script(says("Ok")), stores=[store], session_id="talk")
    del store
    agent.chat("Go")
    assert not gone.is_set()
    del agent
    assert gone.wait(PATIENCE)


def test_tenants_do_not_see_each_others_sessions(scene):
    scene.script(says("Ok"))
    model = {"base_url": scene.model.url, "model": "scripted"}
    with pytest.raises(errors.RuntimeRequiredError):
        seepient.Agent(principal_id="ann", **model)
    with seepient.Runtime(stores=memory_stores.six(), **model) as runtime:
        ann = seepient.Options(runtime=runtime, principal_id="ann", tools=[], **model)
        seepient.Agent(ann, session_id="talk").chat("Go")
        assert len(list(seepient.Admin(ann).sessions())) == 1
        assert list(seepient.Admin(ann, principal_id="eve").sessions()) == []


def test_the_images_of_a_refused_prompt_do_not_go_with_the_next(scene):
    agent = seepient.Agent(scene.script(says("Ok")))
    good, bad = seepient.Image(b"\x89PNG", "image/png"), seepient.Image(b"BM", "image/bmp")
    for prompt, images in ((" ", [good]), ("Look", [good, bad]), ("Look", [bad])):
        with pytest.raises(seepient.Error, match="prompt is empty|mediaType"):
            agent.chat(prompt, images=images)
    agent.chat("Hello")
    assert scene.model.sent("user") == ["Hello"]
    agent.chat("Look", images=[good, good])
    assert len(scene.model.sent("user")[1]) == 3

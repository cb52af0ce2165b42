package tests

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"testing"

	"seepient"
)

func TestAConversationIsExportedForkedAndCleared(t *testing.T) {
	ctx, client := t.Context(), newClient(t)
	agent := must(client.NewAgent(seepient.WithSession("talk")))
	must(agent.Chat(ctx, "One"))
	fork, chat := must(agent.Fork("branch")), must(client.NewChat())
	same(t, must(fork.Chat(ctx, "Two")).Text, "Re: Two")
	check(chat.Import(must(fork.Export())))
	same(t, must(chat.History()), must(fork.History()))
	fails(t, chat.Import(nil), seepient.ErrInvalidArgument)

	sessions := collect(client.Sessions(ctx))
	same(t, []any{len(sessions), sessions[0].ID, sessions[0].Messages, sessions[1].Title}, []any{2, "branch", 4, "One"})
	same(t, sessions[0].UpdatedAt.Time().Year() > 2020, true)
	check(agent.Clear())
	check(client.DeleteSession(ctx, "branch"))
	same(t, len(collect(client.Sessions(ctx))), 0)
	fails(t, errorOf(client.OpenSession(ctx, "talk")), seepient.ErrNotFound)
}

func TestAnAgentIsTunedAndSteered(t *testing.T) {
	var agent *seepient.Agent
	describe := model(func(_ context.Context, r *seepient.Request, s sent) error {
		if s.last().Content == "Wait" {
			check(agent.Steer("Steered"))
		}
		text := fmt.Sprintln(s.Model, s.SystemPrompt, len(s.Tools), len(s.last().Images), s.last().Content)
		return r.AnswerJSON(object{"text": text, "usage": object{"promptTokens": 2}})
	})
	agent = must(newClient(t, describe, seepient.WithTools(seepient.Builtin("read_file"), seepient.Builtin("write_file"))).NewAgent())
	check(agent.SwitchModel(object{"model": "other"}))
	check(agent.SetSystemPrompt("Terse"))
	check(agent.SelectTools("read_file"))
	check(agent.AddImage(seepient.Image{MediaType: "image/png", Data: []byte("x")}))
	same(t, must(agent.Chat(t.Context(), "Hi")).Text, "other Terse 1 1 Hi\n")
	check(agent.SelectTools())
	same(t, must(agent.Chat(t.Context(), "Wait")).Text, "other Terse 0 0 Steered\n")
	check(agent.SelectAllTools())
	same(t, must(agent.Chat(t.Context(), "Hi")).Text, "other Terse 2 0 Hi\n")
	fails(t, agent.Steer("Late"), seepient.ErrStale)
	same(t, must(agent.Usage()).PromptTokens, 8)
	check(agent.UpdateProviders(object{"providers": object{"spare": object{"provider": "host"}}}))
	contains(t, string(must(agent.Providers())), "spare")
}

func suspended(t *testing.T, client *seepient.Client) (seepient.Suspension, seepient.PendingApproval) {
	suspends := seepient.WithApprover(func(_ context.Context, a *seepient.Approval) error { return a.Suspend() })
	where, ok := fails(t, errorOf(client.Ask(t.Context(), "Go", suspends)), seepient.ErrSuspended).Suspension()
	pending := collect(client.Approvals(t.Context()))[0]
	same(t, []any{ok, pending.Suspension, pending.State, pending.Name}, []any{true, where, "waiting", "it"})
	return where, pending
}

func TestASuspendedRunIsAllowedDeniedRevokedOrCancelled(t *testing.T) {
	ctx, client := t.Context(), newClient(t, callsIt, gives("done", seepient.RequireApproval()))
	where, pending := suspended(t, client)
	agent := must(client.OpenSnapshot(ctx, must(client.Snapshot(ctx, where.SessionID))))
	fails(t, errorOf(agent.Resume(ctx)), seepient.ErrSuspended)
	same(t, must(client.Allow(ctx, pending.ActionDigest)), where)
	events := collect(agent.StreamResume(ctx))
	same(t, []string{events[0].RunID, events[len(events)-1].Result.Text}, []string{where.RunID, "done"})

	where, pending = suspended(t, client)
	must(client.Deny(ctx, pending.ActionDigest, "Never."))
	contains(t, must(must(client.OpenSession(ctx, where.SessionID)).Resume(ctx)).Text, "Never.")

	where, pending = suspended(t, client)
	check(client.RevokeApproval(ctx, pending.ActionDigest))
	same(t, must(must(client.OpenSession(ctx, where.SessionID, allows)).Resume(ctx)).ToolCalls()[0].Success, false)

	where, _ = suspended(t, client)
	check(must(client.OpenSession(ctx, where.SessionID)).CancelSuspended())
	same(t, len(collect(client.Approvals(ctx))), 0)
}

func TestAWebhookIsAnsweredNowOrAfterSuspending(t *testing.T) {
	origin, requests := serve(t)
	hook := seepient.Declared(object{"name": "it", "description": "A hook.", "executionType": "webhook",
		"executionConfig": object{"url": origin, "async": true}})
	ctx, client := t.Context(), newClient(t, callsIt, seepient.WithTools(hook), seepient.WithConsent(seepient.Autonomous))
	answers := seepient.WithHandler(seepient.RequestWebhook, func(_ context.Context, r *seepient.Request) error {
		contains(t, <-requests, fmt.Sprint(r.ID))
		return r.Answer("Now")
	})
	same(t, must(client.Ask(ctx, "Go", answers)).Text, "Now")

	fails(t, errorOf(client.Ask(ctx, "Go", seepient.With("suspendOnWait", true))), seepient.ErrSuspended)
	id := regexp.MustCompile(`"requestId":"?(\d+)`).FindStringSubmatch(<-requests)[1]
	where := must(client.DeliverWebhook(ctx, must(strconv.ParseUint(id, 10, 64)), "Later", false))
	same(t, must(must(client.OpenSession(ctx, where.SessionID)).Resume(ctx)).Text, "Later")
}

func TestGrantsAreAddedListedAndRevoked(t *testing.T) {
	ctx, client := t.Context(), newClient(t, callsIt, gives("done", seepient.RiskHigh))
	within := func(scope seepient.Scope) seepient.Option {
		return seepient.WithApprover(func(_ context.Context, a *seepient.Approval) error { return a.Allow(scope) })
	}
	agent := must(client.NewAgent(within(seepient.ForSession)))
	must(agent.Chat(ctx, "Go"))
	check(agent.RevokeGrant(must(agent.Grants())[0].ID))
	same(t, len(must(agent.Grants())), 0)

	must(client.Ask(ctx, "Go", within(seepient.ForProject)))
	grant := must(client.Grants(ctx))[0]
	same(t, []string{grant.Kind, grant.Target, must(client.Explain(ctx, "it", nil)).Decision}, []string{"tool", "it", "allow"})
	check(client.RevokeGrant(ctx, grant.ID))
	same(t, must(client.Explain(ctx, "it", nil)).Decision, "deny")
}

func TestTheAuditTrailIsReadPastOnePage(t *testing.T) {
	ctx, client := t.Context(), newClient(t, gives("done", seepient.RiskSafe))
	runID := must(client.Ask(ctx, "Go", callsIt)).RunID
	must(client.Ask(ctx, "Go", calls("it", slices.Repeat([]object{{}}, 110)...)))
	rows, report := collect(client.Audit(ctx, "")), must(client.VerifyAudit(ctx, ""))
	same(t, []any{len(rows), report.Rows, report.Valid, len(collect(client.Audit(ctx, runID)))}, []any{222, int64(222), true, 2})
	same(t, must(seepient.AuditLink(rows[0].Hash, 2, rows[1].Record)), rows[1].Hash)

	broken, err := newClient(t).VerifyAudit(ctx, report.Head)
	fails(t, err, seepient.ErrAuditBroken)
	same(t, broken.BrokenAt, 1)
}

func TestCredentialsAndAccounts(t *testing.T) {
	ctx := t.Context()
	client := must(seepient.New(seepient.WithStateDir(t.TempDir()), seepient.With("providerAccount", "mine"), seepient.WithModel("m")))
	check(client.UpdateProviders(ctx, object{"providers": object{"mine": object{"provider": "openai"}}}))
	fails(t, errorOf(client.ResolveModel(ctx)), seepient.ErrCredentialRequired)
	check(client.SetCredential(ctx, "openai", "a-made-up-key"))
	same(t, must(client.Credentials(ctx)), []string{"openai"})
	same(t, must(client.ResolveModel(ctx)).Provider, "openai")
	check(client.RemoveCredential(ctx, "openai"))
	fails(t, client.RemoveCredential(ctx, "openai"), seepient.ErrNotFound)
	same(t, must(client.Models(ctx, "anthropic"))[0].ContextWindow > 0, true)
	same(t, len(must(client.Models(ctx, ""))) > 10, true)
	fails(t, errorOf(client.NewAgent(seepient.WithPrincipal("tenant"))), seepient.ErrTenancyRuntimeRequired)
}

func TestTelemetryIsFlushed(t *testing.T) {
	origin, requests := serve(t)
	own := must(seepient.NewRuntime(seepient.With("stateDir", false), seepient.With("telemetry", object{"endpoint": origin})))
	defer own.Close()
	client := newClient(t, seepient.WithRuntime(own))
	must(client.Ask(t.Context(), "Hi"))
	check(client.FlushTelemetry(t.Context()))
	same(t, len(requests) > 0, true)
}

func TestStoredToolsAreManagedAndTried(t *testing.T) {
	origin, requests := serve(t)
	ctx, client := t.Context(), newClient(t)
	definition := must(json.Marshal(object{"name": "ping", "description": "Pings.", "executionType": "http", "secretsRequired": []string{"KEY"},
		"executionConfig": object{"url": origin + "/ping", "headers": object{"X-Key": "${secrets.KEY}"}}}))
	must(client.CreateTool(ctx, definition))
	must(client.UpdateTool(ctx, must(client.GetTool(ctx, "ping")), false))
	same(t, must(client.ListTools(ctx, "*"))[0].Version, 2)
	same(t, must(client.SetToolSecret(ctx, "ping", "KEY", "stored-secret")), []string{"ping"})
	same(t, must(client.ToolSecrets(ctx, "")), []seepient.ToolSecret{{Tool: "ping", Name: "KEY", Stored: true}})
	contains(t, string(must(client.ValidateTool(ctx, seepient.ToolTrial{Definition: definition}))), origin+"/ping")

	// A trial has no queue, and still goes through middleware that is written in Go.
	passed := make(chan none, 1)
	guarded := must(client.With(seepient.WithMiddleware(seepient.Middleware{Name: "guard",
		Before: func(context.Context, *seepient.Request) error { passed <- none{}; return nil }})))
	report := must(guarded.TestTool(ctx, seepient.ToolTrial{Slug: "ping", Secrets: map[string]string{"KEY": "passing-secret"}}))
	same(t, []any{report.Success, string(report.Output), len(passed)}, []any{true, `"served"`, 1})
	contains(t, <-requests, "passing-secret")

	same(t, must(client.RemoveToolSecret(ctx, "ping", "KEY")), []string{"ping"})
	same(t, must(client.DeleteTools(ctx, "p*")), []string{"ping"})
	imported := must(client.ImportOpenAPI(ctx, must(os.ReadFile("../../fixtures/shop.openapi.yaml")), object{"server": origin}))
	same(t, len(must(client.ListTools(ctx, imported.Pattern))), max(len(imported.Tools), 1))
}

func TestMCPServersAreListedCalledAndCancelled(t *testing.T) {
	server := object{"command": "python3", "args": []string{"-B", must(filepath.Abs("../../fixtures/mcp/unruly.py")), t.TempDir()}}
	client := newClient(t, seepient.With("mcpServers", object{"u": server}))
	listed := must(client.MCPServers(t.Context()))[0]
	same(t, []any{listed.Name, listed.Error, len(listed.Tools) > 0}, []any{"u", "", true})
	contains(t, string(must(client.CallMCP(t.Context(), "u__sh", object{"line": "echo hello"})).Output), "hello")
	fails(t, client.LoginMCP(t.Context(), "absent"), seepient.ErrNotFound)
	fails(t, client.LogoutMCP(t.Context(), "absent"), seepient.ErrNotFound)

	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	stuck := must(client.With(seepient.WithMiddleware(seepient.Middleware{Name: "stuck",
		Before: func(context.Context, *seepient.Request) error { cancel(); <-t.Context().Done(); return nil }})))
	fails(t, errorOf(stuck.CallMCP(ctx, "u__sh", object{"line": "true"})), context.Canceled)
}

#include "brokers/http_webhook.h"

#include "base/clock.h"
#include "base/encoding.h"
#include "base/redact.h"
#include "brokers/http_fill.h"

enum { SHORTEST_TOKEN = 16 };

static const char *base64_hmac(sp_arena *arena, const char *key, const char *message)
{
    sp_buf encoded = {0};
    sp_base64_encode(&encoded, sp_hmac(arena, key, sp_text_of(message)));
    return sp_arena_adopt(arena, &encoded).data;
}

static void add_query(sp_buf *url, const char *query)
{
    sp_buf_format(url, "%c%s", strchr(sp_buf_string(url), '?') ? '&' : '?', query);
}

static void sign_for_dingtalk(sp_arena *arena, const char *key, sp_buf *url)
{
    long long now = sp_clock_now();
    add_query(url, sp_arena_format(arena, "timestamp=%lld&sign=", now));
    const char *message = sp_arena_format(arena, "%lld\n%s", now, key);
    sp_percent_encode(url, sp_text_of(base64_hmac(arena, key, message)));
}

/* Feishu counts seconds, and signs nothing, with the time in the key. */
static void sign_for_feishu(sp_arena *arena, const char *key, sp_text *body)
{
    long long now = sp_clock_now() / 1000;
    const char *sign = base64_hmac(arena, sp_arena_format(arena, "%lld\n%s", now, key), "");
    *body = sp_text_of(sp_arena_format(arena, "{\"timestamp\":\"%lld\",\"sign\":\"%s\",%s", now,
                                       sign, body->data + 1));
}

sp_error *sp_webhook_fill(const sp_job *job, sp_arena *arena, sp_url *url, sp_text *body)
{
    const sp_fetch *fetch = &job->draft->fetch;
    const sp_webhook *webhook = fetch->webhook;
    const char *secret = NULL;
    const char *key = NULL;
    sp_error *error = sp_job_secret(job, webhook->url_ref, &secret);
    if (!error && webhook->key_ref)
        error = sp_job_secret(job, webhook->key_ref, &key);
    if (!error)
        error = sp_error_wrap(sp_url_parse(arena, secret, NULL, url), SEEPIENT_INVALID_OPTION,
                              "the secret %s", webhook->url_ref);
    if (error)
        return error;
    if (!sp_equal(url->origin, fetch->origin))
        return sp_error_new(SEEPIENT_DENIED,
                            "nothing was sent, because the secret %s is not a URL at %s; the host "
                            "can correct it, or set toolSettings.%s.%s.origin",
                            webhook->url_ref, fetch->origin, job->tool->name, webhook->channel);

    sp_buf whole = {0};
    sp_buf_add(&whole, url->url);
    if (webhook->query)
        add_query(&whole, webhook->query);
    if (key && webhook->signing == SP_SIGNING_DINGTALK)
        sign_for_dingtalk(arena, key, &whole);
    if (key && webhook->signing == SP_SIGNING_FEISHU)
        sign_for_feishu(arena, key, body);
    url->url = sp_arena_adopt_secret(arena, &whole).data;
    return sp_error_if_failed(arena->failed);
}

void sp_webhook_screen(const sp_url *url, sp_buf *response)
{
    sp_redactor tokens = {0};
    char *path = strdup(url->url + strlen(url->origin));
    char *rest = path;
    sp_error *error = sp_error_if_failed(!path);
    for (const char *part; !error && (part = strsep(&rest, "/?&="));)
        error = sp_redactor_add(&tokens, part, SHORTEST_TOKEN);
    sp_redact(&tokens, response);
    response->failed |= error != NULL;
    sp_error_free(error);
    sp_redactor_free(&tokens);
    free(path);
}

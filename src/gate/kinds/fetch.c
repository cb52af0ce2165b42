/* An HTTP request. */
#include "gate/kind.h"

static bool only_fetches(const sp_fetch *fetch)
{
    return fetch->is_query || sp_method_only_reads(fetch->method);
}

static sp_need fetch_need(const sp_fetch *fetch)
{
    sp_need need = {SP_EFFECT_NETWORK, fetch->origin,
                    only_fetches(fetch) ? SP_ACCESS_READ : SP_ACCESS_WRITE};
    if (!fetch->is_trusted && fetch->is_private)
        return sp_need_in(need, SP_ROW_SENSITIVE, "reaches a private address that the model chose");
    if (!fetch->is_trusted)
        return sp_need_in(need, SP_ROW_RISKY, "reaches an address that the model chose");
    if (!only_fetches(fetch))
        return sp_need_in(need, SP_ROW_RISKY, "sends a request that can change something");
    return sp_need_in(need, SP_ROW_HARMLESS, "reads from the tool's own origin");
}

static void need_secret(void *deriver, const char *secret_ref)
{
    sp_needs_add(deriver, (sp_need){SP_EFFECT_SECRET, secret_ref, .ceiling_only = true});
}

static void derive(sp_deriver *deriver, const sp_draft *draft)
{
    const sp_fetch *fetch = &draft->fetch;
    const sp_webhook *webhook = fetch->webhook;
    sp_need network = fetch_need(fetch);
    network.ceiling_only = webhook != NULL;
    sp_needs_add(deriver, network);
    if (webhook)
        sp_needs_add(deriver, (sp_need){SP_EFFECT_SEND, webhook->channel, SP_ACCESS_WRITE,
                                        SP_ROW_RISKY, "sends a notification"});
    sp_fetch_each_secret(fetch, need_secret, deriver);
}

/* The same bytes are another request if an argument only looks like a gap. */
static void digest_gaps(sp_hasher *hasher, sp_gaps gaps)
{
    sp_hasher_add_integer(hasher, (int64_t)gaps.count);
    for (const sp_gap *gap = gaps.items; gaps.count--; gap++) {
        sp_hasher_add_integer(hasher, (int64_t)gap->at);
        sp_hasher_add_integer(hasher, gap->escape);
        sp_hasher_add_string(hasher, gap->secret_ref);
    }
}

static void digest(sp_hasher *hasher, const sp_draft *draft)
{
    const sp_fetch *fetch = &draft->fetch;
    sp_hasher_add_string(hasher, fetch->method);
    sp_hasher_add_string(hasher, fetch->url);
    sp_hasher_add_integer(hasher, (int64_t)fetch->header_count);
    for (size_t i = 0; i < fetch->header_count; i++) {
        sp_hasher_add_string(hasher, fetch->headers[i].name);
        sp_hasher_add_string(hasher, fetch->headers[i].value);
        sp_hasher_add_string(hasher, fetch->headers[i].secret_ref);
        digest_gaps(hasher, fetch->headers[i].gaps);
    }
    sp_hasher_add_field(hasher, fetch->body);
    sp_hasher_add_integer(hasher, fetch->timeout_ms);
    sp_hasher_add_integer(hasher, fetch->stops_at_redirect);
    sp_hasher_add_integer(hasher, fetch->ignores_redirect);
    digest_gaps(hasher, fetch->url_gaps);
    digest_gaps(hasher, fetch->body_gaps);
    sp_hasher_add_string(hasher, fetch->signature.header);
    sp_hasher_add_string(hasher, fetch->signature.secret_ref);
    sp_hasher_add_integer(hasher, fetch->later.timeout_ms);
    if (fetch->webhook) {
        sp_hasher_add_string(hasher, fetch->webhook->url_ref);
        sp_hasher_add_string(hasher, fetch->webhook->query);
        sp_hasher_add_string(hasher, fetch->webhook->key_ref);
    }
}

static void show(sp_buf *out, const sp_description *description)
{
    const sp_fetch *fetch = &description->action->draft->fetch;
    if (fetch->webhook)
        sp_describe_line(out, description, "notify", sp_text_of(fetch->webhook->channel));
    sp_describe_line(out, description, fetch->method, sp_text_of(fetch->url));
    for (size_t i = 0; i < fetch->header_count; i++) {
        const sp_header *header = &fetch->headers[i];
        sp_buf line = {0};
        sp_buf_format(&line, "%s: %s", header->name, header->value ? header->value : "");
        if (header->secret_ref)
            sp_buf_format(&line, "<the secret %s>", header->secret_ref);
        sp_describe_made_line(out, description, "header", &line);
    }
    if (fetch->signature.header)
        sp_describe_line(out, description, "signed in", sp_text_of(fetch->signature.header));
    if (fetch->body.length)
        sp_describe_line(out, description, "body", fetch->body);
}

static bool only_reads(const sp_draft *draft)
{
    return draft->risk == SEEPIENT_RISK_SAFE && draft->fetch.is_trusted &&
           only_fetches(&draft->fetch);
}

const sp_kind sp_fetch_kind = {&sp_async_http_broker, derive, digest, show,
                               .only_reads = only_reads};

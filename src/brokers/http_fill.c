#include "brokers/http_fill.h"

#include "base/encoding.h"

#include <openssl/hmac.h>

/* The most bytes that escaping makes of one. */
enum { MOST_ESCAPED = 6 };

sp_error *sp_gaps_fill(const sp_job *job, sp_arena *arena, sp_gaps gaps, sp_text *text)
{
    const char *secret = NULL;
    size_t room = text->length;
    for (size_t i = 0; i < gaps.count; i++) {
        sp_error *error = sp_job_secret(job, gaps.items[i].secret_ref, &secret);
        if (error)
            return error;
        room += MOST_ESCAPED * strlen(secret);
    }
    if (!gaps.count)
        return NULL;

    /* All at once, since a buffer that grew would leave copies behind. */
    sp_buf filled = {0};
    size_t done = 0;
    sp_buf_reserve(&filled, room);
    for (const sp_gap *gap = gaps.items; gap < gaps.items + gaps.count; gap++) {
        sp_error_free(sp_job_secret(job, gap->secret_ref, &secret));
        sp_buf_append(&filled, text->data + done, gap->at - done);
        sp_add_escaped(&filled, gap->escape, sp_text_of(secret));
        done = gap->at + gap->length;
    }
    sp_buf_append(&filled, text->data + done, text->length - done);
    *text = sp_arena_adopt_secret(arena, &filled);
    return sp_error_if_failed(arena->failed);
}

sp_error *sp_url_fill(const sp_job *job, sp_arena *arena, sp_url *url)
{
    const sp_fetch *fetch = &job->draft->fetch;
    sp_text text = sp_text_of(fetch->url);
    sp_error *error = sp_gaps_fill(job, arena, fetch->url_gaps, &text);
    if (error || (error = sp_url_parse(arena, text.data, NULL, url)))
        return error;
    if (fetch->url_gaps.count && !sp_equal(url->origin, fetch->origin))
        return sp_error_new(SEEPIENT_DENIED, "a secret cannot be part of the origin %s",
                            fetch->origin);
    return NULL;
}

sp_text sp_hmac(sp_arena *arena, const char *key, sp_text message)
{
    uint8_t mac[SHA256_DIGEST_LENGTH] = {0};
    arena->failed |= !HMAC(EVP_sha256(), key, (int)strlen(key), (const uint8_t *)message.data,
                           message.length, mac, NULL);
    return sp_arena_text(arena, (sp_text){(const char *)mac, sizeof mac});
}

sp_error *sp_signature_line(const sp_job *job, sp_arena *arena, sp_text body, const char **line)
{
    const sp_signature *signature = &job->draft->fetch.signature;
    const char *key = NULL;
    char hex[2 * SHA256_DIGEST_LENGTH + 1];
    sp_error *error = sp_job_secret(job, signature->secret_ref, &key);
    if (error)
        return error;
    sp_text mac = sp_hmac(arena, key, body);
    if (arena->failed)
        return sp_error_no_memory();
    sp_hex_encode(mac.data, mac.length, hex);
    return sp_http_header(arena, signature->header, sp_arena_format(arena, "sha256=%s", hex), line);
}

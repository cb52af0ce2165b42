/* Puts secrets into a request as it is sent. What holds one is wiped with the arena. */
#ifndef SP_BROKERS_HTTP_FILL_H
#define SP_BROKERS_HTTP_FILL_H

#include "brokers/broker.h"

/* Replaces the text by a copy with its gaps filled, if it has any. */
sp_error *sp_gaps_fill(const sp_job *job, sp_arena *arena, sp_gaps gaps, sp_text *text);

/* The request's URL. One that has left the origin that was judged is DENIED. */
sp_error *sp_url_fill(const sp_job *job, sp_arena *arena, sp_url *url);

/* The bytes of an HMAC-SHA256. */
sp_text sp_hmac(sp_arena *arena, const char *key, sp_text message);

/* The header line that signs these bytes. */
sp_error *sp_signature_line(const sp_job *job, sp_arena *arena, sp_text body, const char **line);

#endif
